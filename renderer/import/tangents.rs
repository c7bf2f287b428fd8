//! MikkTSpace tangents, which normal textures are baked against [Mikkelsen 2008, "Simulation of Wrinkled Surfaces
//! Revisited"].

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

/// How many times its vertices a mesh may have once they are split. Further splits are not made.
pub(super) const GROWTH: usize = 2;

/// A tangent depends only on the triangles around its vertex, so a mesh is shared out by vertices.
const JOB_VERTICES: usize = 8192;

/// The method's time grows with the square of the triangles around a vertex, and its stack with their number.
const GREATEST_VALENCE: u64 = 1024;
/// The most that those squares may add up to for each corner, beyond a few vertices of the greatest valence.
const WORK_PER_CORNER: u64 = 32;

/// For a vertex that only triangles without area use.
const ANY_TANGENT: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

/// What tangents are made from. The slices are equally long.
#[derive(Clone, Copy)]
pub(super) struct Vertices<'a> {
    pub positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub uvs: &'a [Vec2],
}

/// A tangent for each vertex, or none for a mesh that would take too long or is not finite. A vertex that needs
/// several is split: its item of `rows` is repeated at the end, and `indices` are changed to match.
pub(super) fn generate(vertices: Vertices, indices: &mut [u32], rows: &mut Vec<u32>) -> Vec<Vec4> {
    let Some(corners) = corner_tangents(vertices, indices.as_chunks().0) else { return Vec::new() };
    let most = rows.len() * GROWTH;
    let mut tangents = vec![None; rows.len()];
    let mut splits = HashMap::new();
    for (corner, tangent) in corners {
        let vertex = indices[corner] as usize;
        if *tangents[vertex].get_or_insert(tangent) != tangent && rows.len() < most {
            indices[corner] = *splits.entry((vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                rows.push(rows[vertex]);
                tangents.push(Some(tangent));
                rows.len() as u32 - 1
            });
        }
    }
    tangents.into_iter().map(|tangent| tangent.unwrap_or(ANY_TANGENT)).collect()
}

/// Places in the index list, with their tangents.
fn corner_tangents(vertices: Vertices, triangles: &[[u32; 3]]) -> Option<Vec<(usize, Vec4)>> {
    let welded = weld(vertices, triangles)?;
    let job_of = |vertex: u32| welded[vertex as usize] / JOB_VERTICES;
    let mut jobs = vec![Vec::new(); welded.len().div_ceil(JOB_VERTICES)];
    let mut valences = vec![0u64; welded.len()];
    for (at, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(|vertex| vertices.positions[vertex as usize]);
        for &vertex in triangle.iter().filter(|_| a != b && b != c && c != a) {
            valences[welded[vertex as usize]] += 1;
            let job = &mut jobs[job_of(vertex)];
            if job.last() != Some(&at) {
                job.push(at);
            }
        }
    }
    let allowed = 4 * GREATEST_VALENCE.pow(2) + WORK_PER_CORNER * 3 * triangles.len() as u64;
    if valences.iter().any(|&valence| valence > GREATEST_VALENCE)
        || valences.iter().map(|valence| valence * valence).sum::<u64>() > allowed
    {
        return None;
    }
    let run = |(job, chosen): (usize, &Vec<usize>)| {
        let mut patch = Patch { vertices, triangles, chosen, tangents: Vec::new() };
        bevy_mikktspace::generate_tangents(&mut patch).expect("its error type has no values");
        patch.tangents.into_iter().filter(move |&(corner, _)| job_of(triangles.as_flattened()[corner]) == job)
    };
    Some(jobs.par_iter().enumerate().filter(|(_, chosen)| !chosen.is_empty()).flat_map_iter(run).collect())
}

/// A number for each used vertex, which equal ones share. Numbers follow the triangles, so that few span two jobs.
fn weld(Vertices { positions, normals, uvs }: Vertices, triangles: &[[u32; 3]]) -> Option<Vec<usize>> {
    let mut numbers = HashMap::with_capacity(positions.len());
    let mut welded = vec![usize::MAX; positions.len()];
    for at in triangles.as_flattened().iter().map(|&vertex| vertex as usize) {
        if welded[at] == usize::MAX {
            let (position, normal, uv) = (positions[at], normals[at], uvs[at]);
            let values = [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y];
            values.iter().all(|value| value.is_finite()).then_some(())?;
            let next = numbers.len();
            // Adding 0 makes −0 and 0 the same bits.
            welded[at] = *numbers.entry(values.map(|value| (value + 0.0).to_bits())).or_insert(next);
        }
    }
    Some(welded)
}

/// One job's triangles.
struct Patch<'a> {
    vertices: Vertices<'a>,
    triangles: &'a [[u32; 3]],
    chosen: &'a [usize],
    tangents: Vec<(usize, Vec4)>,
}

impl Patch<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.triangles[self.chosen[face]][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Patch<'_> {
    fn num_faces(&self) -> usize {
        self.chosen.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        // Quantized normals are not quite of unit length.
        self.vertices.normals[self.vertex(face, corner)].normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // A normal texture's green points up, and glTF's v points down.
        let uv = self.vertices.uvs[self.vertex(face, corner)];
        [uv.x, -uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded())).filter(|tangent| tangent.is_finite());
        self.tangents.extend(tangent.map(|tangent| (3 * self.chosen[face] + corner, tangent)));
    }
}
