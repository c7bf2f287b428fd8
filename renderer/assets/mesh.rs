//! Meshes on the device, and the vertex streams that draw them.

use std::mem::offset_of;

use ash::vk::{Format, VertexInputRate};
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

use super::poses::Deformers;
use crate::error::Result;
use crate::gpu::{Buffer, Frame, Span, Stream};
use crate::scene::{Mesh, MeshData, Stamp};
use crate::shaders::PoseParams;

/// All of a vertex but its position, which has a stream to itself for the sake of casters.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Attributes {
    uvs: [Vec2; 2],
    color: [f32; 4],
    /// Zero where the mesh has none.
    normal: Vec3,
    /// Zero where the mesh has none.
    tangent: [f32; 4],
}

/// One instance, as one draw sees it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Placement {
    rows: [[f32; 4]; 3],
    receives: f32,
}

impl Placement {
    pub fn new(transform: Affine3A, receives: bool) -> Self {
        let matrix = Mat4::from(transform);
        Self { rows: [0, 1, 2].map(|row| matrix.row(row).to_array()), receives: f32::from(receives) }
    }
}

pub(crate) struct GpuMesh {
    pub(super) stamp: Stamp,
    pub(super) buffer: Buffer,
    pub(super) deformers: Option<Deformers>,
    /// Of the attributes, the indices and the proxy's indices. Positions come first.
    offsets: [u64; 3],
}

const VEC3: Format = Format::R32G32B32_SFLOAT;
const VEC4: Format = Format::R32G32B32A32_SFLOAT;
const PLACEMENT: [(u32, Format, usize); 4] =
    [(1, VEC4, 0), (2, VEC4, 16), (3, VEC4, 32), (8, Format::R32_SFLOAT, offset_of!(Placement, receives))];
const ATTRIBUTES: [(u32, Format, usize); 4] = [
    (4, VEC4, offset_of!(Attributes, uvs)),
    (5, VEC4, offset_of!(Attributes, color)),
    (6, VEC3, offset_of!(Attributes, normal)),
    (7, VEC4, offset_of!(Attributes, tangent)),
];

const fn layout(placement: usize, attributes: usize) -> [Stream<'static>; 3] {
    [
        Stream { stride: size_of::<Vec3>(), rate: VertexInputRate::VERTEX, attributes: &[(0, VEC3, 0)] },
        Stream {
            stride: size_of::<Placement>(),
            rate: VertexInputRate::INSTANCE,
            attributes: PLACEMENT.split_at(placement).0,
        },
        Stream {
            stride: size_of::<Attributes>(),
            rate: VertexInputRate::VERTEX,
            attributes: ATTRIBUTES.split_at(attributes).0,
        },
    ]
}

impl GpuMesh {
    /// What each kind of pipeline reads of [`GpuMesh::streams`].
    pub const SURFACE: &[Stream<'static>] = &layout(4, 4);
    pub const CUTOUT: &[Stream<'static>] = &layout(3, 2);
    pub const SOLID: &[Stream<'static>] = layout(3, 0).split_at(2).0;

    pub(super) fn new(frame: &mut Frame, mesh: &Mesh, stamp: Stamp) -> Result<Self> {
        let data = mesh.data();
        let attributes = Vec::from_iter((0..data.positions.len()).map(|vertex| attributes(data, vertex)));
        let mut bytes = cast_slice(&data.positions).to_vec();
        let offsets = [cast_slice(&attributes), cast_slice(&data.indices), cast_slice(&mesh.proxy.indices)].map(
            |part: &[u8]| {
                bytes.extend_from_slice(part);
                (bytes.len() - part.len()) as u64
            },
        );
        let buffer = Buffer::new::<u8>(frame.gpu, &format!("mesh {}", data.name), bytes.len())?;
        frame.fill_geometry(&buffer, &bytes)?;
        Ok(Self { stamp, buffer, deformers: Deformers::new(frame, data)?, offsets })
    }

    pub(super) fn is_uploaded(&self) -> bool {
        self.buffer.is_sealed()
    }

    /// `posed` replaces the mesh's own vertices.
    pub(super) fn streams(&self, posed: Option<&Buffer>, placements: Span) -> [Span; 3] {
        let vertices = posed.unwrap_or(&self.buffer).geometry();
        [vertices, placements, vertices.from(self.offsets[0])]
    }

    /// The size of the positions and the attributes together.
    pub(super) fn vertex_bytes(&self) -> u64 {
        self.offsets[1]
    }

    pub(super) fn vertex_layout(&self) -> PoseParams {
        let bytes = [
            self.offsets[0] as usize,
            size_of::<Attributes>(),
            offset_of!(Attributes, normal),
            offset_of!(Attributes, tangent),
        ];
        let [attributes, stride, normal, tangent] = bytes.map(|bytes| (bytes / size_of::<f32>()) as u32);
        PoseParams { attributes, stride, normal, tangent, ..PoseParams::default() }
    }

    pub fn indices(&self) -> Span {
        self.buffer.geometry().from(self.offsets[1])
    }

    /// Those of the mesh's proxy, for solid casters.
    pub fn proxy_indices(&self) -> Span {
        self.buffer.geometry().from(self.offsets[2])
    }
}

fn attributes(data: &MeshData, vertex: usize) -> Attributes {
    Attributes {
        uvs: [0, 1].map(|set| data.uvs[set].get(vertex).copied().unwrap_or_default()),
        color: data.colors.get(vertex).unwrap_or(&Vec4::ONE).to_array(),
        normal: data.normals.get(vertex).copied().unwrap_or_default(),
        tangent: data.tangents.get(vertex).unwrap_or(&Vec4::ZERO).to_array(),
    }
}
