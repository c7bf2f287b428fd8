//! A mesh as shadow faces see it: positions only, in chunks, each at several levels of detail.

use std::ops::Range;

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::reorder::Renumbered;
use super::{MeshData, Topology, solid};
use crate::space::Bvh;

/// The most triangles in a chunk. Borders are never simplified, so chunks at different levels meet without cracks.
pub(crate) const CHUNK_TRIANGLES: usize = 1024;
/// Drawing fewer triangles than this saves nothing.
const FEWEST_TRIANGLES: usize = 16;

#[derive(Clone, Debug)]
struct Level {
    /// How far the surface has moved, in the mesh's units.
    error: f32,
    triangles: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Proxy {
    /// Into the mesh's vertices. The first level of each chunk is where the mesh's own indices have that chunk.
    pub indices: Vec<u32>,
    /// Each from its finest level.
    chunks: Vec<Vec<Level>>,
    /// Whether a light outside it sees only front faces.
    pub is_solid: bool,
}

impl Proxy {
    /// A mesh that can be posed gets an empty one, since a pose may part or stretch any of its vertices.
    pub(super) fn new(data: &MeshData, pieces: &Bvh) -> Self {
        if data.topology != Topology::Triangles || !data.influences.is_empty() || !data.morph_targets.is_empty() {
            return Self::default();
        }
        let firsts = solid::weld(&data.positions);
        let welded = Vec::from_iter(data.indices.iter().map(|&at| firsts[at as usize]));
        let mut chunks = Vec::new();
        pieces.groups(
            CHUNK_TRIANGLES,
            |_| Some(()),
            |triangles, ()| {
                let indices = &welded[3 * triangles.start..3 * triangles.end];
                chunks.push(levels_of(indices, &data.positions));
            },
        );
        // Level by level, so that neighbours at one level are one run.
        let is_solid = solid::is_solid(welded.as_chunks().0, &data.positions);
        let mut proxy = Self { indices: Vec::new(), chunks: vec![Vec::new(); chunks.len()], is_solid };
        for depth in 0..chunks.iter().map(Vec::len).max().unwrap_or(0) {
            for (levels, made) in proxy.chunks.iter_mut().zip(&chunks) {
                let Some((error, indices)) = made.get(depth) else { continue };
                let first = proxy.indices.len() / 3;
                proxy.indices.extend(indices);
                levels.push(Level { error: *error, triangles: first..first + indices.len() / 3 });
            }
        }
        proxy
    }

    /// The fewest triangles that stand for a chunk within `error`, unless the proxy is empty.
    pub fn simplified(&self, chunk: &Range<usize>, error: f32) -> Option<Range<usize>> {
        let levels = self.chunks.get(self.chunks.partition_point(|levels| levels[0].triangles.start < chunk.start))?;
        Some(levels[levels.partition_point(|level| level.error <= error).max(1) - 1].triangles.clone())
    }
}

/// Each level's error and indices, ordered for the vertex cache.
fn levels_of(indices: &[u32], positions: &[Vec3]) -> Vec<(f32, Vec<u32>)> {
    let mut local = Renumbered::new(indices);
    let points = Vec::from_iter(local.originals.iter().map(|&at| positions[at as usize]));
    let points = VertexDataAdapter::new(bytemuck::cast_slice(&points), size_of::<Vec3>(), 0).expect("they are packed");

    let (mut levels, mut error) = (Vec::new(), 0.0);
    loop {
        levels.push((error, local.in_cache_order()));
        if local.indices.len() < 2 * 3 * FEWEST_TRIANGLES {
            return levels;
        }
        let (options, mut step) = (SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute, 0.0);
        let fewer =
            meshopt::simplify(&local.indices, &points, local.indices.len() / 6 * 3, f32::MAX, options, Some(&mut step));
        if fewer.is_empty() || 4 * fewer.len() > 3 * local.indices.len() {
            return levels;
        }
        (local.indices, error) = (fewer, error + step);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::scene::Mesh;
    use crate::shapes;

    #[test]
    fn chunks_at_any_mix_of_levels_stay_closed_and_near_the_sphere() {
        let (mesh, mut rng) = (Mesh::new(shapes::sphere(1.0, 96)).unwrap(), fastrand::Rng::with_seed(1));
        let (mut edges, mut drawn) = (HashMap::new(), 0);
        mesh.pieces.groups(
            CHUNK_TRIANGLES,
            |_| Some(()),
            |chunk, ()| {
                let error = 0.02 * rng.f32();
                for corners in &mesh.proxy.indices.as_chunks::<3>().0[mesh.proxy.simplified(&chunk, error).unwrap()] {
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
