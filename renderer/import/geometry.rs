//! Primitives to meshes.

use std::collections::BTreeMap;

use glam::Vec3;
use gltf::json::accessor::Type;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::assembly::Assembly;
use super::document::{Document, Primitive, valid};
use super::draco::{self, Stream, StreamKey};
use super::error::{Locate, Problem, Result, require};
use super::limits::Cost;
use super::material::Surface;
use super::source::Source;
use super::tangents::{self, Vertices};
use crate::scene::{Influence, Mesh, MeshData, MorphTarget, Topology};

/// Joints and weights come four to a set.
pub(super) const INFLUENCE_SETS: u32 = MeshData::MAX_INFLUENCES as u32 / 4;

/// The accessors that make a mesh. Primitives with equal keys share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct GeometryKey {
    assembly: Assembly,
    indices: Option<usize>,
    /// Only those that are used. Positions are among them.
    attributes: BTreeMap<Semantic, usize>,
    /// Each one's positions, normals and tangents.
    targets: Vec<[Option<usize>; 3]>,
    /// The file's sets that become the mesh's two.
    uv_sets: [u32; 2],
    /// The file's UV set that tangents are to be made from.
    tangent_set: Option<u32>,
    draco: Option<StreamKey>,
}

impl GeometryKey {
    /// `None` for a primitive without positions, which glTF has skipped.
    pub fn new(primitive: &Primitive, surface: &Surface) -> Result<Option<Self>> {
        use Semantic::{Colors, Joints, Normals, Positions, Tangents, TexCoords, Weights};
        let assembly = Assembly::from(valid(primitive.mode, "mode")?);
        let find = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let has = |semantic| find(semantic).is_some();
        let (uv_sets, mut used) = (surface.uv_sets, vec![Positions, Normals, Colors(0)]);
        used.extend(uv_sets.map(TexCoords));
        // glTF has tangents ignored where normals are missing.
        used.extend(has(Normals).then_some(Tangents));
        let sets = (0..INFLUENCE_SETS).take_while(|&set| has(Joints(set)) && has(Weights(set)));
        used.extend(sets.flat_map(|set| [Joints(set), Weights(set)]));
        let attributes: BTreeMap<_, _> =
            used.into_iter().filter_map(|semantic| Some((semantic.clone(), find(semantic)?))).collect();

        let targets = primitive.targets.as_deref().unwrap_or_default();
        if targets.len() > MeshData::MAX_MORPH_TARGETS {
            let problem =
                format!("it has {} morph targets; the limit is {}", targets.len(), MeshData::MAX_MORPH_TARGETS);
            return Err(Problem::TooLarge(problem).into());
        }
        let targets = targets.iter().map(|target| {
            let normals = target.normal.filter(|_| has(Normals));
            let tangents = target.tangent.filter(|_| attributes.contains_key(&Tangents));
            [target.position, normals, tangents]
        });
        let lacks_tangents = assembly.topology() == Topology::Triangles && has(Normals) && !has(Tangents);
        let key = Self {
            assembly,
            indices: primitive.indices,
            targets: targets.collect(),
            attributes,
            uv_sets,
            tangent_set: surface.normal_uv_set().filter(|&set| lacks_tangents && has(TexCoords(set))),
            draco: StreamKey::of(primitive)?,
        };
        Ok(has(Positions).then_some(key))
    }
}

/// A mesh that is yet to be decoded.
pub(super) struct Geometry {
    name: String,
    element: String,
    key: GeometryKey,
    indices: Option<Accessor>,
    attributes: BTreeMap<Semantic, Accessor>,
    targets: Vec<[Option<Accessor>; 3]>,
    draco: Option<Stream>,
    /// As the file states it.
    pub vertex_count: u64,
    /// The most triangles, lines or points that it may have.
    pub primitive_count: u64,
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
        let count = Accessor::open(document, source, key.attributes[&Semantic::Positions], &[Type::Vec3])?.count;
        let mut vertex_bytes = 0;
        let mut open = |index: usize, types: &[Type]| -> Result<_> {
            let accessor = Accessor::open(document, source, index, types)?;
            require(accessor.count == count, "its count differs from POSITION's").at("accessors", index)?;
            vertex_bytes += 4 * types[0].multiplicity() as u64;
            Ok(accessor)
        };
        let mut attributes = BTreeMap::new();
        for (semantic, &index) in &key.attributes {
            let types: &[_] = match semantic {
                Semantic::Positions | Semantic::Normals => &[Type::Vec3],
                Semantic::TexCoords(_) => &[Type::Vec2],
                Semantic::Colors(_) => &[Type::Vec4, Type::Vec3],
                _ => &[Type::Vec4],
            };
            let mut accessor = open(index, types)?;
            // Integer colours are always fractions, though some exporters forget to say so.
            accessor.normalized |= matches!(semantic, Semantic::Colors(_));
            attributes.insert(semantic.clone(), accessor);
        }
        let mut targets = Vec::new();
        for (at, target) in key.targets.iter().enumerate() {
            let [positions, normals, tangents] =
                target.map(|index| index.map(|index| open(index, &[Type::Vec3])).transpose().at("targets", at));
            targets.push([positions?, normals?, tangents?]);
        }
        if key.tangent_set.is_some() {
            vertex_bytes = (vertex_bytes + 16) * tangents::GROWTH as u64;
        }
        let corners = indices.as_ref().map_or(count, |indices| indices.count) as u64;
        let (length, vertex_count) = (key.assembly.list_length(corners), corners.min(count as u64));
        source.reserve_accessor_bytes(length * 4 + vertex_count * vertex_bytes)?;
        let is_deformed = !targets.is_empty() || attributes.contains_key(&Semantic::Joints(0));
        source.reserve(Cost::of_mesh(
            vertex_count,
            length,
            if is_deformed { vertex_count * vertex_bytes } else { 0 },
        ))?;
        let primitive_count = length / key.assembly.topology().corners() as u64;
        let triangles = if indices.is_some() { length / 3 } else { count as u64 };
        let draco = key.draco.as_ref().map(|key| Stream::open(document, source, key, count as u64, triangles));
        let draco = draco.transpose()?;
        Ok(Self { name, element, indices, attributes, targets, draco, key, vertex_count, primitive_count })
    }

    pub fn is_skinned(&self) -> bool {
        self.attributes.contains_key(&Semantic::Joints(0))
    }

    pub fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// The quick half of making a mesh, which finds a file's usual faults.
    pub fn decode(&self) -> Result<MeshData> {
        self.data().within(&self.element)
    }

    /// The slow half, from what [`Self::decode`] gave.
    pub fn prepare(&self, data: MeshData) -> Result<Mesh> {
        Mesh::new(data).within(&self.element)
    }

    fn data(&self) -> Result<MeshData> {
        let mut attributes = self.attributes.clone();
        let (assembly, corners) = match (&self.draco, &self.indices) {
            (Some(stream), _) => {
                (Assembly::List(Topology::Triangles), stream.decode(&mut attributes).within(draco::EXTENSION)?)
            }
            (None, Some(indices)) => (self.key.assembly, indices.rows().map(|row| indices.index(row)).collect()),
            (None, None) => (self.key.assembly, attributes[&Semantic::Positions].rows().collect()),
        };
        let all = attributes[&Semantic::Positions].rows();
        let mut others = attributes.values().chain(self.targets.iter().flatten().flatten());
        require(others.all(|other| other.rows() == all), "its compressed and plain attributes differ in count")?;
        require(corners.iter().all(|corner| all.contains(corner)), "an index is past the last vertex")?;
        // Primitives may each draw a small part of one great vertex array.
        let partial = corners.len() < all.len();
        let mut indices = assembly.list(corners);
        let mut rows = if partial { compact(&mut indices) } else { all.collect() };

        let attribute = |semantic| attributes.get(&semantic);
        let mut tangents = match self.key.tangent_set {
            Some(set) => {
                let vertices = Vertices {
                    positions: &gather(attribute(Semantic::Positions), &rows),
                    normals: &gather(attribute(Semantic::Normals), &rows),
                    uvs: &gather(attribute(Semantic::TexCoords(set)), &rows),
                };
                tangents::generate(vertices, &mut indices, &mut rows)
            }
            None => gather(attribute(Semantic::Tangents), &rows),
        };
        // Exporters write NaN tangents where UVs collapse, and a mesh can do without them.
        if !tangents.iter().all(|tangent| tangent.is_finite()) {
            tangents = Vec::new();
        }
        let positions: Vec<Vec3> = gather(attribute(Semantic::Positions), &rows);
        require(positions.iter().all(|position| position.is_finite()), "its positions must be finite")?;
        let target = |[positions, normals, deltas]: &[Option<Accessor>; 3]| MorphTarget {
            positions: gather(positions.as_ref(), &rows),
            normals: gather(normals.as_ref(), &rows),
            tangents: gather(deltas.as_ref().filter(|_| !tangents.is_empty()), &rows),
        };
        Ok(MeshData {
            name: self.name.clone(),
            positions,
            normals: gather_finite(attribute(Semantic::Normals), &rows),
            uvs: self.key.uv_sets.map(|set| gather_finite(attribute(Semantic::TexCoords(set)), &rows)),
            colors: gather(attribute(Semantic::Colors(0)), &rows),
            influences: influences(&attributes, &rows),
            morph_targets: self.targets.iter().map(target).collect(),
            tangents,
            indices,
            topology: assembly.topology(),
        })
    }
}

fn gather<const N: usize, T: From<[f32; N]>>(accessor: Option<&Accessor>, rows: &[u32]) -> Vec<T> {
    accessor.map_or_else(Vec::new, |accessor| rows.iter().map(|&row| accessor.floats(row).into()).collect())
}

/// With zero for a value that is not finite, as exporters write for the normals and UVs of faces without area.
fn gather_finite<const N: usize, T: From<[f32; N]>>(accessor: Option<&Accessor>, rows: &[u32]) -> Vec<T> {
    let finite = |floats: [f32; N]| if floats.iter().all(|float| float.is_finite()) { floats } else { [0.0; N] };
    accessor.map_or_else(Vec::new, |accessor| rows.iter().map(|&row| finite(accessor.floats(row)).into()).collect())
}

/// Every set's joints and weights, vertex by vertex.
fn influences(attributes: &BTreeMap<Semantic, Accessor>, rows: &[u32]) -> Vec<Influence> {
    let set = |set| attributes.get(&Semantic::Joints(set)).zip(attributes.get(&Semantic::Weights(set)));
    let sets: Vec<_> = (0..).map_while(set).collect();
    let mut influences = Vec::with_capacity(rows.len() * sets.len() * 4);
    for &row in rows {
        let first = influences.len();
        for (joints, weights) in &sets {
            // A joint without weight is padding, and may be any number.
            influences.extend(joints.floats::<4>(row).into_iter().zip(weights.floats::<4>(row)).map(
                |(joint, weight)| {
                    if weight <= 0.0 { Influence::default() } else { Influence { joint: joint as u32, weight } }
                },
            ));
        }
        // A vertex that nobody painted follows the first joint.
        if !sets.is_empty() && influences[first..].iter().all(|influence| influence.weight == 0.0) {
            influences[first].weight = 1.0;
        }
    }
    influences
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
