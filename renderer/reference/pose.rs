//! A mesh's vertices after morphing and skinning [glTF 2.0, 3.7.2.2 and 3.7.3].

use glam::{Mat4, Vec3};

use crate::scene::{MeshData, Pose};

/// The positions, and the normals if the mesh has them.
pub(super) fn posed(mesh: &MeshData, pose: &Pose) -> (Vec<Vec3>, Vec<Vec3>) {
    let normal = |(at, rest): (usize, &Vec3)| {
        let turn = pose.skin(mesh, at).try_inverse().unwrap_or(Mat4::IDENTITY).transpose();
        (turn * (rest + pose.displacement(mesh, at, |by| &by.normals)).extend(0.0)).truncate().normalize_or_zero()
    };
    let positions = (0..mesh.positions.len()).map(|at| pose.position(mesh, at));
    (positions.collect(), mesh.normals.iter().enumerate().map(normal).collect())
}
