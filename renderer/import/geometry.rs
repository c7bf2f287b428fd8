//! Primitives to meshes.

use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::document::{Document, valid};
use super::error::{Locate, Result, Warnings, require};
use super::source::Source;
use crate::scene::{Mesh, MeshData};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    /// `None` for points and lines.
    pub fn of(primitive: &Primitive, warnings: &mut Warnings) -> Result<Option<Self>> {
        if primitive.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            warnings.add("morph targets are ignored");
        }
        Ok(match valid(primitive.mode, "mode")? {
            Mode::Triangles => Some(Self::List),
            Mode::TriangleStrip => Some(Self::Strip),
            Mode::TriangleFan => Some(Self::Fan),
            mode => {
                warnings.add(if mode == Mode::Points { "points are not drawn" } else { "lines are not drawn" });
                None
            }
        })
    }
}

/// The accessors that make a mesh. Primitives with equal keys share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GeometryKey {
    topology: Topology,
    indices: Option<usize>,
    positions: usize,
    normals: Option<usize>,
    tangents: Option<usize>,
    uvs: [Option<usize>; 2],
    colors: Option<usize>,
}

impl GeometryKey {
    /// `None` for a primitive without positions, which glTF has skipped. `uv_sets` are the file's sets that become
    /// the mesh's two.
    pub fn new(primitive: &Primitive, topology: Topology, uv_sets: [u32; 2]) -> Option<Self> {
        let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).map(|index| index.value());
        let normals = attribute(Semantic::Normals);
        attribute(Semantic::Positions).map(|positions| Self {
            topology,
            indices: primitive.indices.map(|index| index.value()),
            positions,
            normals,
            // glTF has tangents ignored where normals are missing.
            tangents: normals.and(attribute(Semantic::Tangents)),
            uvs: uv_sets.map(|set| attribute(Semantic::TexCoords(set))),
            colors: attribute(Semantic::Colors(0)),
        })
    }
}

/// A mesh that is yet to be decoded.
pub(super) struct Geometry {
    name: String,
    element: String,
    topology: Topology,
    indices: Option<Accessor>,
    positions: Accessor,
    normals: Option<Accessor>,
    tangents: Option<Accessor>,
    uvs: [Option<Accessor>; 2],
    colors: Option<Accessor>,
}

impl Geometry {
    /// `element` is the first primitive with this key, for errors in decoding.
    pub fn open(
        document: &Document,
        source: &mut Source,
        key: GeometryKey,
        name: String,
        element: String,
    ) -> Result<Self> {
        let indices = key.indices.map(|index| Accessor::open_indices(document, source, index)).transpose()?;
        let positions = Accessor::open(document, source, key.positions, &[Type::Vec3])?;
        let mut vertex_bytes = 12;
        let mut attribute = |index: Option<usize>, types: &[Type]| -> Result<_> {
            let Some(index) = index else { return Ok(None) };
            let accessor = Accessor::open(document, source, index, types)?;
            require(accessor.count == positions.count, "its count differs from POSITION's").at("accessors", index)?;
            vertex_bytes += 4 * types[0].multiplicity() as u64;
            Ok(Some(accessor))
        };
        let normals = attribute(key.normals, &[Type::Vec3])?;
        let tangents = attribute(key.tangents, &[Type::Vec4])?;
        let uvs = [attribute(key.uvs[0], &[Type::Vec2])?, attribute(key.uvs[1], &[Type::Vec2])?];
        let mut colors = attribute(key.colors, &[Type::Vec4, Type::Vec3])?;
        if let Some(colors) = &mut colors {
            // Integer colours are always fractions, though some exporters forget to say so.
            colors.normalized = true;
        }
        let corners = indices.as_ref().unwrap_or(&positions).count as u64;
        let index_bytes = if key.topology == Topology::List { 4 } else { 12 };
        source.reserve_accessor_bytes(corners * index_bytes + corners.min(positions.count as u64) * vertex_bytes)?;
        Ok(Self { name, element, topology: key.topology, indices, positions, normals, tangents, uvs, colors })
    }

    pub fn decode(&self) -> Result<Mesh> {
        self.mesh().within(&self.element)
    }

    fn mesh(&self) -> Result<Mesh> {
        let mut corners: Vec<_> = match &self.indices {
            Some(indices) => indices.rows().map(|row| indices.index(row)).collect(),
            None => self.positions.rows().collect(),
        };
        require(
            corners.iter().all(|corner| self.positions.rows().contains(corner)),
            "an index is past the last vertex",
        )?;
        // Primitives may each draw a small part of one great vertex array.
        let rows =
            if corners.len() < self.positions.count { compact(&mut corners) } else { self.positions.rows().collect() };
        let mut data = MeshData {
            name: self.name.clone(),
            positions: gather(Some(&self.positions), &rows),
            normals: gather(self.normals.as_ref(), &rows),
            tangents: gather(self.tangents.as_ref(), &rows),
            uvs: self.uvs.each_ref().map(|uvs| gather(uvs.as_ref(), &rows)),
            colors: gather(self.colors.as_ref(), &rows),
            indices: triangles(self.topology, corners),
            ..MeshData::default()
        };
        // Exporters write NaN tangents where UVs collapse, and a mesh can do without them.
        if !data.tangents.iter().all(|tangent| tangent.is_finite()) {
            data.tangents = Vec::new();
        }
        Ok(Mesh::new(data)?)
    }
}

fn gather<const N: usize, T: From<[f32; N]>>(accessor: Option<&Accessor>, rows: &[u32]) -> Vec<T> {
    accessor.map_or_else(Vec::new, |accessor| rows.iter().map(|&row| accessor.floats(row).into()).collect())
}

/// Returns the vertices that `corners` use, and renumbers `corners` to match.
fn compact(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    for corner in corners {
        *corner = used.partition_point(|row| row < corner) as u32;
    }
    used
}

/// A triangle list with the same winding. Corners left over at the end are dropped, as a GPU would.
fn triangles(topology: Topology, mut corners: Vec<u32>) -> Vec<u32> {
    if topology == Topology::List {
        corners.truncate(corners.len() / 3 * 3);
        return corners;
    }
    let triangle = |at: usize| match topology {
        Topology::Fan => [at + 1, at + 2, 0],
        _ => [at, at + 1 + at % 2, at + 2 - at % 2],
    };
    (0..corners.len().saturating_sub(2))
        .map(|at| triangle(at).map(|corner| corners[corner]))
        // Strips are joined by repeating a vertex.
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .flatten()
        .collect()
}
