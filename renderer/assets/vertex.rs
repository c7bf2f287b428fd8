//! The vertex streams that draw a mesh: its positions, a placement for each copy, and its other attributes.

use std::mem::offset_of;

use ash::vk::{Format, VertexInputRate};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

use crate::gpu::Stream;
use crate::scene::MeshData;
use crate::shaders::{CasterPlacement, Placement, PoseParams};

pub(super) const POSITION_BYTES: u64 = size_of::<Vec3>() as u64;
pub(super) const ATTRIBUTE_BYTES: u64 = size_of::<Attributes>() as u64;

/// All of a vertex but its position, which has a stream to itself for the sake of casters.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Attributes {
    uvs: [Vec2; 2],
    color: [f32; 4],
    /// Zero where the mesh has none.
    normal: Vec3,
    /// Zero where the mesh has none.
    tangent: [f32; 4],
}

impl Attributes {
    pub fn of(data: &MeshData, vertex: usize) -> Self {
        Self {
            uvs: [0, 1].map(|set| data.uvs[set].get(vertex).copied().unwrap_or_default()),
            color: data.colors.get(vertex).unwrap_or(&Vec4::ONE).to_array(),
            normal: data.normals.get(vertex).copied().unwrap_or_default(),
            tangent: data.tangents.get(vertex).unwrap_or(&Vec4::ZERO).to_array(),
        }
    }

    /// Tells `pose.comp` where things are in a page that holds this many vertices.
    pub fn pose_params(vertices: u32) -> PoseParams {
        let [stride, normal, tangent] = [size_of::<Self>(), offset_of!(Self, normal), offset_of!(Self, tangent)]
            .map(|bytes| (bytes / size_of::<f32>()) as u32);
        PoseParams { vertices, attributes: 3 * vertices, stride, normal, tangent, ..PoseParams::default() }
    }
}

impl Placement {
    pub const STREAMS: &[Stream<'static>] = &streams::<Self>(
        &[(1, VEC4, 0), (2, VEC4, 16), (3, VEC4, 32), (8, Format::R32_SFLOAT, offset_of!(Self, receives))],
        &ATTRIBUTES,
    );

    pub fn new(relative_from_object: Affine3A, receives: bool) -> Self {
        let transposed = Mat4::from(relative_from_object).transpose();
        let rows = [transposed.x_axis, transposed.y_axis, transposed.z_axis].map(Vec4::into);
        Self { rows, receives: f32::from(receives) }
    }
}

impl CasterPlacement {
    const ATTRIBUTES: [Attribute; 6] = [
        (1, VEC4, 0),
        (2, VEC4, 16),
        (3, VEC4, 32),
        (8, Format::R16G16B16A16_UINT, offset_of!(Self, region)),
        (9, Format::R32_SFLOAT, offset_of!(Self, near_m)),
        (10, Format::R32_UINT, offset_of!(Self, face)),
    ];
    pub const SOLID_STREAMS: &[Stream<'static>] = streams::<Self>(Self::ATTRIBUTES.split_at(5).0, &[]).split_at(2).0;
    pub const CUTOUT_STREAMS: &[Stream<'static>] = &streams::<Self>(&Self::ATTRIBUTES, ATTRIBUTES.split_at(2).0);
}

/// A location, a format and an offset.
type Attribute = (u32, Format, usize);

const VEC3: Format = Format::R32G32B32_SFLOAT;
const VEC4: Format = Format::R32G32B32A32_SFLOAT;
const ATTRIBUTES: [Attribute; 4] = [
    (4, VEC4, offset_of!(Attributes, uvs)),
    (5, VEC4, offset_of!(Attributes, color)),
    (6, VEC3, offset_of!(Attributes, normal)),
    (7, VEC4, offset_of!(Attributes, tangent)),
];

const fn streams<P>(placement: &'static [Attribute], attributes: &'static [Attribute]) -> [Stream<'static>; 3] {
    [
        Stream { stride: size_of::<Vec3>(), rate: VertexInputRate::VERTEX, attributes: &[(0, VEC3, 0)] },
        Stream { stride: size_of::<P>(), rate: VertexInputRate::INSTANCE, attributes: placement },
        Stream { stride: size_of::<Attributes>(), rate: VertexInputRate::VERTEX, attributes },
    ]
}
