//! A mesh's vertices after morphing and skinning [glTF 2.0, 3.7.2.2 and 3.7.3].

use glam::{Mat4, Vec3};

use crate::scene::{Influence, MeshData, MorphTarget, Pose};

/// The positions, and the normals if the mesh has them.
pub(super) fn posed(mesh: &MeshData, pose: &Pose) -> (Vec<Vec3>, Vec<Vec3>) {
    let morph = |at: usize, deltas: fn(&MorphTarget) -> &[Vec3]| -> Vec3 {
        let targets = mesh.morph_targets.iter().zip(&pose.morph_weights);
        targets.filter_map(|(target, weight)| Some(deltas(target).get(at)? * weight)).sum()
    };
    let each = mesh.influences_per_vertex();
    let skin = |at: usize| {
        let pull = |by: &Influence| Mat4::from(pose.joints[by.joint as usize]) * by.weight;
        if pose.joints.is_empty() {
            Mat4::IDENTITY
        } else {
            mesh.influences[at * each..][..each].iter().map(pull).sum()
        }
    };
    let position = |(at, rest): (usize, &Vec3)| skin(at).transform_point3(rest + morph(at, |by| &by.positions));
    let normal = |(at, rest): (usize, &Vec3)| {
        let turn = skin(at).try_inverse().unwrap_or(Mat4::IDENTITY).transpose();
        (turn * (rest + morph(at, |by| &by.normals)).extend(0.0)).truncate().normalize_or_zero()
    };
    (mesh.positions.iter().enumerate().map(position).collect(), mesh.normals.iter().enumerate().map(normal).collect())
}
