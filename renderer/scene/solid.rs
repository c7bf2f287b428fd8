//! Telling whether a mesh is the skin of a solid, whose back faces cannot be seen from outside.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{DVec3, Vec3};

/// For each vertex, the first one at the same position. Rounding may have parted the two sides of a seam.
pub(super) fn weld(positions: &[Vec3]) -> Vec<u32> {
    let step = positions.iter().fold(f32::MIN_POSITIVE, |most, position| most.max(position.abs().max_element()))
        * (4.0 * f32::EPSILON);
    let cells = Vec::from_iter(positions.iter().map(|&position| (position / step).round().as_ivec3()));
    let (count, numbers) = meshopt::generate_vertex_remap(&cells, None);
    let mut firsts = vec![None; count];
    (0..).zip(numbers).map(|(vertex, number)| *firsts[number as usize].get_or_insert(vertex)).collect()
}

/// Whether every edge is walked as often one way as the other, and every connected shell faces outwards. The
/// triangles' vertices have been welded.
pub(super) fn is_solid(triangles: &[[u32; 3]], positions: &[Vec3]) -> bool {
    let edges = || triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    // Balanced edges cancel in this sum, and others do so by a chance of 2⁻⁶⁴.
    let hash = |edge: (u32, u32)| BuildHasherDefault::<DefaultHasher>::new().hash_one(edge);
    if edges().fold(0u64, |sum, (a, b)| sum.wrapping_add(hash((a, b))).wrapping_sub(hash((b, a)))) != 0 {
        return false;
    }
    let mut shells = Shells(Vec::from_iter(0..positions.len() as u32));
    edges().for_each(|(a, b)| shells.join(a, b));
    let mut volumes = vec![0.0; positions.len()];
    for corners in triangles {
        let shell = shells.find(corners[0]) as usize;
        let [a, b, c]: [DVec3; 3] = corners.map(|at| positions[at as usize].as_dvec3() - positions[shell].as_dvec3());
        volumes[shell] += a.cross(b).dot(c);
    }
    volumes.into_iter().all(|volume| volume >= 0.0)
}

/// Disjoint sets of vertices, each as its parent.
struct Shells(Vec<u32>);

impl Shells {
    fn find(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            self.0[vertex as usize] = self.0[self.0[vertex as usize] as usize];
            vertex = self.0[vertex as usize];
        }
        vertex
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

#[cfg(test)]
mod tests {
    use crate::scene::{Mesh, MeshData};
    use crate::shapes;

    fn is_solid(data: MeshData) -> bool {
        Mesh::new(data).unwrap().proxy.is_solid
    }

    #[test]
    fn only_closed_shells_that_all_face_outwards_are_solid() {
        let cube = || shapes::cuboid(glam::Vec3::ONE);
        for closed in [cube(), shapes::sphere(0.3, 17), shapes::torus(900.0, 2.0, 23), shapes::cylinder(1e-3, 1.0, 9)] {
            let (mut open, mut inside_out) = (closed.clone(), closed.clone());
            open.indices.drain(..closed.indices.len() / 6 * 3);
            inside_out.indices.reverse();
            assert_eq!([closed, open, inside_out].map(is_solid), [true, false, false]);
        }
        // A small room beside a large block: their volumes add up to more than 0.
        let (mut both, room) =
            (MeshData { positions: cube().positions, indices: cube().indices, ..MeshData::default() }, cube());
        both.indices.extend(room.indices.iter().rev().map(|at| at + room.positions.len() as u32));
        both.positions.extend(room.positions.iter().map(|position| position * 0.5 + 3.0));
        assert!(!is_solid(both));
    }
}
