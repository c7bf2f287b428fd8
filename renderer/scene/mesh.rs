//! Meshes, checked and cut into pieces that can be culled one by one.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::instance::WORLD_LIMIT;
use super::pose::Reach;
use super::proxy::Proxy;
use super::reorder::Renumbered;
use super::{Influence, MorphTarget, Result, check};
use crate::space::{Aabb, Bvh};

/// The most primitives in a piece. Smaller pieces cull more tightly and take longer to cull.
const PIECE_PRIMITIVES: usize = 256;

/// What a mesh's indices list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// Triangles, whose front faces wind counter-clockwise.
    #[default]
    Triangles,
    /// Separate line segments.
    Lines,
    /// Points.
    Points,
}

impl Topology {
    /// How many indices make one primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// An indexed list of triangles, lines or points. Each attribute is either empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    /// Shown in errors and captures.
    pub name: String,
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Without them, each triangle is shaded flat.
    pub normals: Vec<Vec3>,
    /// The bitangent is `normal × xyz × w`. Without them, a normal texture follows each triangle's UVs.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with the origin at the image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear colour and alpha, used as they are: neither decoded nor clamped.
    pub colors: Vec<Vec4>,
    /// Three for each triangle, two for each line or one for each point.
    pub indices: Vec<u32>,
    /// Which of those it is.
    pub topology: Topology,
    /// The joints that move each vertex: none, or the same number for each, one vertex after another.
    pub influences: Vec<Influence>,
    /// The shapes that a [`Pose`](super::Pose) can blend in.
    pub morph_targets: Vec<MorphTarget>,
}

/// A mesh that is ready to draw. Making one takes time in proportion to its size, on any thread.
#[derive(Clone, Debug)]
pub struct Mesh {
    data: MeshData,
    /// Its leaves are the pieces, as ranges of primitives. Their boxes take no account of a pose.
    pub(crate) pieces: Bvh,
    pub(crate) proxy: Proxy,
    pub(super) reach: Reach,
}

/// What [`Scene::set_vertices`](super::Scene::set_vertices) replaces.
pub(super) struct Vertices {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

fn is_in_world(position: &Vec3) -> bool {
    position.abs().cmple(Vec3::splat(WORLD_LIMIT as f32)).all()
}

impl Mesh {
    /// Checks the data, scales each vertex's weights to a sum of 1, and reorders the primitives for culling.
    pub fn new(mut data: MeshData) -> Result<Self> {
        data.check()?;
        data.normalize_weights();
        let pieces = match data.topology {
            Topology::Triangles => data.cut::<3>(),
            Topology::Lines => data.cut::<2>(),
            Topology::Points => data.cut::<1>(),
        };
        let proxy = Proxy::new(&data, &pieces);
        Ok(Self { reach: Reach::new(&data), data, pieces, proxy })
    }

    pub(super) fn check_vertices(&self, Vertices { positions, normals }: &Vertices) -> Result<()> {
        let count = self.data.positions.len();
        let rules = [
            (positions.len() == count, "it must keep its number of vertices"),
            (normals.is_empty() || normals.len() == count, "it needs a normal for each vertex, or none"),
            (positions.iter().all(is_in_world), "its positions must be finite and within 1e15 m"),
            (normals.iter().all(|normal| normal.is_finite()), "its normals must be finite"),
        ];
        check("mesh", &self.data.name, &rules)
    }

    /// Swaps in vertices that have been checked. The pieces keep their primitives, and get new boxes.
    pub(super) fn exchange_vertices(&mut self, vertices: &mut Vertices) {
        std::mem::swap(&mut self.data.positions, &mut vertices.positions);
        std::mem::swap(&mut self.data.normals, &mut vertices.normals);
        let (MeshData { positions, indices, .. }, corners) = (&self.data, self.data.topology.corners());
        self.pieces.refit_leaves(|piece| {
            let points = indices[corners * piece.start..corners * piece.end].iter().map(|&at| positions[at as usize]);
            let grow = |(min, max): (Vec3A, Vec3A), point: Vec3| (min.min(point.into()), max.max(point.into()));
            let (min, max) = points.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), grow);
            Aabb { min: min.as_dvec3(), max: max.as_dvec3() }
        });
        // The proxy joined vertices that lay together, and simplified a shape that the mesh no longer has.
        (self.proxy, self.reach) = (Proxy::default(), Reach::new(&self.data));
    }

    /// The vertices as given, and the primitives in another order.
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    /// The box around the primitives, without a pose.
    pub fn bounds(&self) -> Aabb {
        self.pieces.bounds()
    }

    /// How many triangles, lines or points there are.
    pub fn primitive_count(&self) -> usize {
        self.data.indices.len() / self.data.topology.corners()
    }

    /// How many triangles there are: 0 in a mesh of lines or points.
    pub fn triangle_count(&self) -> usize {
        if self.data.topology == Topology::Triangles { self.primitive_count() } else { 0 }
    }

    /// The most primitives to cull as one for the camera, beyond a single piece. A small mesh is one run, so that its
    /// instances share a draw.
    pub(crate) fn run_length(&self) -> usize {
        if self.primitive_count() > 4 * PIECE_PRIMITIVES { 0 } else { self.primitive_count() }
    }
}

impl MeshData {
    /// The most influences for one vertex. With [`Self::MAX_MORPH_TARGETS`], it bounds a shader's work on a vertex.
    pub const MAX_INFLUENCES: usize = 32;

    /// The most morph targets.
    pub const MAX_MORPH_TARGETS: usize = 4096;

    /// How many influences each vertex has.
    pub fn influences_per_vertex(&self) -> usize {
        self.influences.len().checked_div(self.positions.len()).unwrap_or(0)
    }

    /// Orders primitives of `N` corners into pieces.
    fn cut<const N: usize>(&mut self) -> Bvh {
        let bounds = |corners: &[u32; N]| Aabb::of_points(corners.map(|at| self.positions[at as usize].as_dvec3()));
        let mut primitives: Vec<_> =
            self.indices.as_chunks().0.iter().map(|corners| (*corners, bounds(corners).centre().as_vec3())).collect();
        let pieces = Bvh::build(&mut primitives, PIECE_PRIMITIVES, |item| item.1.as_dvec3(), |item| bounds(&item.0));
        self.indices = primitives.into_iter().flat_map(|(corners, _)| corners).collect();
        if N == 3 {
            let reorder = |piece: Range<usize>, ()| {
                let indices = &mut self.indices[3 * piece.start..3 * piece.end];
                indices.copy_from_slice(&Renumbered::new(indices).in_cache_order());
            };
            pieces.leaves(|_| Some(()), reorder);
        }
        pieces
    }

    fn normalize_weights(&mut self) {
        let each = self.influences_per_vertex().max(1);
        for vertex in self.influences.chunks_mut(each) {
            let sum: f32 = vertex.iter().map(|influence| influence.weight).sum();
            vertex.iter_mut().for_each(|influence| influence.weight /= sum);
        }
    }

    fn check(&self) -> Result<()> {
        let count = self.positions.len();
        let lengths =
            [self.normals.len(), self.tangents.len(), self.uvs[0].len(), self.uvs[1].len(), self.colors.len()];
        let finite = self.normals.iter().all(|normal| normal.is_finite())
            && self.uvs.iter().flatten().all(|uv| uv.is_finite())
            && self.tangents.iter().chain(&self.colors).all(|value| value.is_finite());
        let each = self.influences_per_vertex();
        let weighted = |vertex: &[Influence]| {
            let weights = || vertex.iter().map(|influence| influence.weight);
            weights().all(|weight| weight >= 0.0) && weights().sum::<f32>().is_normal()
        };
        let deltas =
            || self.morph_targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        let rules = [
            (
                lengths.iter().all(|&length| length == 0 || length == count),
                "each attribute must have as many values as there are positions",
            ),
            (
                self.indices.len().is_multiple_of(self.topology.corners()),
                "it needs three indices for each triangle, or two for each line",
            ),
            (self.indices.len() < 1 << 30, "it must have fewer than 2³⁰ indices"),
            (self.indices.iter().all(|&index| (index as usize) < count), "an index is past the last vertex"),
            (self.positions.iter().all(is_in_world), "its positions must be finite and within 1e15 m"),
            (finite, "its normals, tangents, UVs and colours must be finite"),
            (each * count == self.influences.len(), "each vertex must have the same number of influences"),
            (each <= Self::MAX_INFLUENCES, "a vertex may have at most 32 influences"),
            (
                self.influences.chunks(each.max(1)).all(weighted),
                "a vertex's weights must be finite and not negative, with a sum above 0",
            ),
            (self.morph_targets.len() <= Self::MAX_MORPH_TARGETS, "it may have at most 4096 morph targets"),
            (
                deltas().all(|deltas| deltas.is_empty() || deltas.len() == count),
                "each attribute of a morph target must have as many values as there are positions",
            ),
            (deltas().flatten().all(is_in_world), "its morph targets must be finite and within 1e15 m"),
        ];
        check("mesh", &self.name, &rules)
    }
}
