//! Triangle meshes, checked and cut into pieces that can be culled one by one.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::instance::WORLD_LIMIT;
use super::{Result, check};
use crate::space::{Aabb, Bvh};

/// The most triangles in a piece. Smaller pieces cull more tightly and take longer to cull.
const PIECE_TRIANGLES: usize = 256;

/// An indexed triangle list whose front faces wind counter-clockwise. Each attribute is either empty or as long
/// as `positions`.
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
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

/// A mesh that is ready to draw. Making one takes time in proportion to its triangles, on any thread.
#[derive(Clone, Debug)]
pub struct Mesh {
    data: MeshData,
    /// Its leaves are the pieces, as ranges of triangles.
    pub(crate) pieces: Bvh,
}

impl Mesh {
    /// Checks the data and reorders its triangles for culling.
    pub fn new(mut data: MeshData) -> Result<Self> {
        data.check()?;
        let corners =
            |triangle: &[u32]| Aabb::of_points(triangle.iter().map(|&at| data.positions[at as usize].as_dvec3()));
        let mut triangles: Vec<_> = (data.indices.as_chunks::<3>().0.iter())
            .map(|triangle| (*triangle, corners(triangle).centre().as_vec3()))
            .collect();
        let pieces = Bvh::build(&mut triangles, PIECE_TRIANGLES, |item| item.1.as_dvec3(), |item| corners(&item.0));
        data.indices = triangles.into_iter().flat_map(|(triangle, _)| triangle).collect();
        Ok(Self { data, pieces })
    }

    /// The vertices as given, and the triangles in another order.
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    /// The box around the triangles.
    pub fn bounds(&self) -> Aabb {
        self.pieces.bounds()
    }

    /// How many triangles there are.
    pub fn triangle_count(&self) -> usize {
        self.data.indices.len() / 3
    }

    /// Visits each run of triangles whose box `accept` passes, with what it returned. A small mesh is one run, so
    /// that its instances share a draw.
    pub(crate) fn visit_pieces<R>(
        &self,
        mut accept: impl FnMut(&Aabb) -> Option<R>,
        mut visit: impl FnMut(Range<usize>, R),
    ) {
        if self.triangle_count() > 4 * PIECE_TRIANGLES {
            self.pieces.leaves(accept, visit);
        } else if let Some(found) = accept(&self.bounds()) {
            visit(0..self.triangle_count(), found);
        }
    }
}

impl MeshData {
    fn check(&self) -> Result<()> {
        let count = self.positions.len();
        let lengths =
            [self.normals.len(), self.tangents.len(), self.uvs[0].len(), self.uvs[1].len(), self.colors.len()];
        let finite = self.normals.iter().all(|normal| normal.is_finite())
            && self.uvs.iter().flatten().all(|uv| uv.is_finite())
            && self.tangents.iter().chain(&self.colors).all(|value| value.is_finite());
        let bounded = |position: &Vec3| position.abs().cmple(Vec3::splat(WORLD_LIMIT as f32)).all();
        let rules = [
            (
                lengths.iter().all(|&length| length == 0 || length == count),
                "each attribute must have as many values as there are positions",
            ),
            (self.indices.len().is_multiple_of(3), "it needs three indices for each triangle"),
            (self.indices.len() < 1 << 30, "it must have fewer than 2³⁰ indices"),
            (self.indices.iter().all(|&index| (index as usize) < count), "an index is past the last vertex"),
            (self.positions.iter().all(bounded), "its positions must be finite and within 1e15 m"),
            (finite, "its normals, tangents, UVs and colours must be finite"),
        ];
        check("mesh", &self.name, &rules)
    }
}
