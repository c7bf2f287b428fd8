//! A mesh's stand-ins: its triangles in chunks, each at several levels of detail. Every level uses the mesh's own
//! vertices. The device knows a chunk as a shape.

use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::reorder::Renumbered;
use super::sheet::Sheet;
use super::{MeshData, Topology, solid};
use crate::space::Bvh;

/// The most triangles in a chunk. Borders are never simplified, so chunks at different levels meet without cracks.
pub(crate) const CHUNK_TRIANGLES: usize = 1024;
/// Drawing fewer triangles than this saves nothing.
const FEWEST_TRIANGLES: usize = 16;
/// A change of 1 in a normal or a vertex colour counts as a move by this share of the chunk's width. So in a chunk that
/// is 100 pixels wide, a tenth of a pixel allows a normal to turn by about 1°.
const SHADING_WEIGHT: f32 = 0.05;

/// What a level of detail keeps.
#[derive(Clone, Copy)]
pub(crate) enum Keeps {
    /// Only the shape, which is all that a solid caster needs. Vertices that lie together are joined.
    Shape,
    /// The normals, UVs and vertex colours too, for the camera and for casters with holes.
    Surface,
}

#[derive(Clone, Debug)]
pub(crate) struct Level {
    /// How far the surface has moved, in the mesh's units.
    pub error: f32,
    /// Counted on from the mesh's own triangles.
    pub triangles: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Proxy {
    /// On the device they follow the mesh's own.
    pub indices: Vec<u32>,
    /// For each chunk and each of [`Keeps`], the levels from the finest.
    chunks: Vec<[Vec<Level>; 2]>,
    /// Whether a light outside it sees only front faces.
    pub is_solid: bool,
    /// Few meshes are ever large enough in a view to be asked for them.
    sheets: OnceLock<Vec<Sheet>>,
}

/// Each level's error and indices.
type Made = Vec<(f32, Vec<u32>)>;

impl Proxy {
    /// A mesh that can be posed gets an empty one, since a pose may part or stretch any of its vertices.
    pub(super) fn new(data: &MeshData, pieces: &Bvh) -> Self {
        if data.topology != Topology::Triangles || !data.influences.is_empty() || !data.morph_targets.is_empty() {
            return Self::default();
        }
        let firsts = solid::weld(&data.positions);
        let welded = Vec::from_iter(data.indices.iter().map(|&at| firsts[at as usize]));
        let mut proxy = Self { is_solid: solid::is_solid(welded.as_chunks().0, &data.positions), ..Self::default() };
        let mut made = Vec::new();
        let add_chunk = |triangles: Range<usize>, ()| {
            let corners = 3 * triangles.start..3 * triangles.end;
            proxy.chunks.push(Default::default());
            made.push([shape_levels(&welded[corners.clone()], data), surface_levels(&data.indices[corners], data)]);
        };
        pieces.groups(CHUNK_TRIANGLES, |_| Some(()), add_chunk);
        // Level by level, so that neighbours at one level are one run.
        for keeps in 0..2 {
            for depth in 0..made.iter().map(|made| made[keeps].len()).max().unwrap_or(0) {
                for (chunk, made) in proxy.chunks.iter_mut().zip(&made) {
                    let Some((error, indices)) = made[keeps].get(depth) else { continue };
                    let first = (data.indices.len() + proxy.indices.len()) / 3;
                    proxy.indices.extend(indices);
                    chunk[keeps].push(Level { error: *error, triangles: first..first + indices.len() / 3 });
                }
            }
        }
        proxy
    }

    /// Those of a chunk, from the finest. An empty proxy has none.
    pub fn levels(&self, chunk: usize, keeps: Keeps) -> &[Level] {
        self.chunks.get(chunk).map_or(&[], |levels| &levels[keeps as usize])
    }

    /// The large flat parts of the mesh whose proxy it is. An empty proxy has none.
    pub(super) fn sheets(&self, data: &MeshData) -> &[Sheet] {
        self.sheets.get_or_init(|| if self.chunks.is_empty() { Vec::new() } else { Sheet::all_of(data) })
    }
}

/// The first level has every triangle, as joined vertices are quicker to draw.
fn shape_levels(welded: &[u32], data: &MeshData) -> Made {
    let local = Renumbered::new(welded);
    let points = Vec::from_iter(local.originals.iter().map(|&at| data.positions[at as usize]));
    [vec![(0.0, local.in_cache_order())], coarser_levels(local, &points, &[], &[])].concat()
}

/// A mesh without normals gets none, as each of its triangles shows.
fn surface_levels(indices: &[u32], data: &MeshData) -> Made {
    if data.normals.is_empty() || indices.len() < 2 * 3 * FEWEST_TRIANGLES {
        return Made::new();
    }
    let local = Renumbered::new(indices);
    let points = Vec::from_iter(local.originals.iter().map(|&at| data.positions[at as usize]));
    let width_m = meshopt::simplify_scale(&adapter(&points));
    let mut weights = vec![SHADING_WEIGHT; if data.colors.is_empty() { 3 } else { 7 }];
    let sets = Vec::from_iter(data.uvs.iter().filter(|set| !set.is_empty()));
    for set in &sets {
        // A texture that slides counts as the surface moving that far.
        let edges = indices
            .as_chunks::<3>()
            .0
            .iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c)])
            .map(|(a, b)| (a as usize, b as usize));
        let lengths =
            edges.map(|(a, b)| glam::vec2(data.positions[a].distance(data.positions[b]), set[a].distance(set[b])));
        let total: glam::Vec2 = lengths.sum();
        weights.extend([Some(total.x / (total.y * width_m)).filter(|weight| weight.is_finite()).unwrap_or(0.0); 2]);
    }
    let mut attributes = Vec::new();
    for at in local.originals.iter().map(|&at| at as usize) {
        attributes.extend(data.normals[at].normalize_or_zero().to_array());
        attributes.extend(data.colors.get(at).into_iter().flat_map(|color| color.to_array()));
        attributes.extend(sets.iter().flat_map(|set| set[at].to_array()));
    }
    coarser_levels(local, &points, &attributes, &weights)
}

fn adapter(points: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(points), size_of::<Vec3>(), 0).expect("they are packed")
}

/// Halves the triangles for as long as that works. Each vertex has an attribute for each of `weights`.
fn coarser_levels(mut local: Renumbered, points: &[Vec3], attributes: &[f32], weights: &[f32]) -> Made {
    let (unlocked, points) = (vec![false; points.len()], adapter(points));
    let (mut levels, mut error) = (Made::new(), 0.0);
    while local.indices.len() >= 2 * 3 * FEWEST_TRIANGLES {
        let (options, mut step) = (SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute, 0.0);
        let fewer = meshopt::simplify_with_attributes_and_locks(
            &local.indices,
            &points,
            attributes,
            weights,
            size_of_val(weights),
            &unlocked,
            local.indices.len() / 6 * 3,
            f32::MAX,
            options,
            Some(&mut step),
        );
        if fewer.is_empty() || 4 * fewer.len() > 3 * local.indices.len() || !step.is_finite() {
            break;
        }
        (local.indices, error) = (fewer, error + step);
        levels.push((error, local.in_cache_order()));
    }
    levels
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::scene::Mesh;
    use crate::shapes;

    #[test]
    fn chunks_at_any_mix_of_levels_stay_closed_and_near_the_sphere() {
        [Keeps::Shape, Keeps::Surface].into_iter().for_each(assert_closed_and_near);
    }

    fn assert_closed_and_near(keeps: Keeps) {
        let (mesh, mut rng) = (Mesh::new(shapes::sphere(1.0, 96)).unwrap(), fastrand::Rng::with_seed(1));
        let indices = [&mesh.data().indices[..], &mesh.proxy.indices].concat();
        let (mut edges, mut drawn) = (HashMap::new(), 0);
        let mut numbers = 0..;
        mesh.pieces.groups(
            CHUNK_TRIANGLES,
            |_| Some(()),
            |chunk, ()| {
                let error = 0.02 * rng.f32();
                let levels = mesh.proxy.levels(numbers.next().unwrap(), keeps);
                let simplified = levels.iter().rfind(|level| level.error <= error).map(|level| level.triangles.clone());
                for corners in &indices.as_chunks::<3>().0[simplified.unwrap_or(chunk)] {
                    let [a, b, c] = corners.map(|at| mesh.data().positions[at as usize]);
                    assert!(((a + b + c) / 3.0).length() > 1.0 - 2.0 * error - 0.002);
                    let [a, b, c] = [a, b, c].map(|point| (point * 1e4).round().as_ivec3().to_array());
                    for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                        *edges.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
                    }
                    drawn += 1;
                }
            },
        );
        assert!(edges.values().all(|&balance| balance == 0));
        assert!(drawn < mesh.triangle_count() / 2);
    }
}
