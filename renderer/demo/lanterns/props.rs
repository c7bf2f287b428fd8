//! What stands and hangs in the courtyard. Each rests on the origin unless it says otherwise.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};

use super::model::{Model, at, turns};
use crate::demo::random::Random;
use crate::scene::MeshData;
use crate::shapes;

/// From a cage's light to the top of its ring, and down to its feet.
pub(super) const CAGE_TOP_M: f32 = 0.62;
pub(super) const CAGE_FOOT_M: f32 = 0.5;
/// The height of a pedestal.
pub(super) const PEDESTAL_M: f32 = 0.8;

/// A domed cage of flat bars around a light at the origin. It is open below, so that its shadow is a wheel.
pub(super) fn cage() -> MeshData {
    #[rustfmt::skip]
    const RIB: [[f32; 2]; 10] = [
        [0.13, -CAGE_FOOT_M], [0.2, -0.44], [0.27, -0.33], [0.3, -0.2], [0.3, 0.16], [0.28, 0.25], [0.23, 0.33],
        [0.16, 0.39], [0.08, 0.43], [0.02, 0.45],
    ];
    let mut cage = Model::new("cage");
    for turn in turns(14) {
        for edge in RIB.windows(2) {
            let [low, high] = [edge[0], edge[1]].map(glam::Vec2::from);
            let inward = (high - low).normalize().perp() * 0.008;
            cage.prism(&[low, high, high + inward, low + inward], 0.018, turn);
        }
    }
    for [radius, y] in [RIB[0], RIB[3], RIB[4]] {
        cage.add(&shapes::torus(radius, 0.026, 28), at(0.0, y, 0.0));
    }
    let cap = [[0.0, 0.39], [0.17, 0.39], [0.17, 0.39], [0.1, 0.45], [0.03, 0.48], [0.02, 0.53], [0.0, 0.53]];
    cage.turned(&cap, 14, Affine3A::IDENTITY);
    cage.add(&shapes::torus(0.045, 0.016, 12), at(0.0, CAGE_TOP_M - 0.05, 0.0) * Affine3A::from_rotation_x(FRAC_PI_2));
    cage.rod(Vec3::Y * 0.07, Vec3::Y * 0.4, 0.009);
    cage.mesh()
}

/// Hangs from the origin.
pub(super) fn chain(length_m: f32) -> MeshData {
    let (mut chain, link) = (Model::new("chain"), shapes::torus(0.028, 0.011, 8));
    let count = (length_m / 0.045).ceil() as u32;
    for number in 0..count {
        let turn = Quat::from_rotation_y(FRAC_PI_2 * number as f32) * Quat::from_rotation_x(FRAC_PI_2);
        let centre = Vec3::NEG_Y * length_m * (number as f32 + 0.5) / count as f32;
        chain.add(&link, Affine3A::from_rotation_translation(turn, centre));
    }
    chain.mesh()
}

/// Reaches along +X from a wall at the origin.
pub(super) fn bracket(reach_m: f32) -> MeshData {
    let mut bracket = Model::new("bracket");
    bracket.block([0.0, -0.6, -0.04], [0.02, 0.1, 0.04]);
    bracket.rod(Vec3::ZERO, Vec3::X * (reach_m + 0.08), 0.018);
    bracket.rod(Vec3::NEG_Y * 0.52, Vec3::X * reach_m * 0.7, 0.014);
    bracket.add(&shapes::torus(0.15, 0.02, 20), at(0.18, -0.175, 0.0) * Affine3A::from_rotation_x(FRAC_PI_2));
    bracket.mesh()
}

/// A post with a crook, whose hook is at `reach_m` along +X and `hook_m` up.
pub(super) fn crook(reach_m: f32, hook_m: f32) -> MeshData {
    let mut post = Model::new("crook");
    let foot = [[0.15, 0.0], [0.15, 0.05], [0.15, 0.05], [0.07, 0.12], [0.05, 0.45], [0.065, 0.5], [0.02, 0.56]];
    post.turned(&foot, 16, Affine3A::IDENTITY);
    post.rod(Vec3::ZERO, Vec3::Y * hook_m, 0.026);
    let bend = |step: u32| {
        let (sin, cos) = (TAU * step as f32 / 24.0).sin_cos();
        vec3(1.0 - cos, sin, 0.0) * reach_m / 2.0 + Vec3::Y * hook_m
    };
    (0..12).for_each(|step| post.rod(bend(step), bend(step + 1), 0.026 - 0.001 * step as f32));
    post.mesh()
}

pub(super) fn pedestal() -> MeshData {
    #[rustfmt::skip]
    const PROFILE: [[f32; 2]; 15] = [
        [0.36, 0.0], [0.36, 0.1], [0.36, 0.1], [0.28, 0.12], [0.19, 0.2], [0.21, 0.32], [0.16, 0.52], [0.15, 0.62],
        [0.21, 0.69], [0.3, 0.73], [0.3, 0.73], [0.3, PEDESTAL_M], [0.3, PEDESTAL_M], [0.1, PEDESTAL_M],
        [0.0, PEDESTAL_M],
    ];
    let mut pedestal = Model::new("pedestal");
    pedestal.turned(&PROFILE, 32, Affine3A::IDENTITY);
    pedestal.box_mapped()
}

/// An armillary sphere: rings around a ball.
pub(super) fn armillary() -> MeshData {
    let mut sphere = Model::new("armillary");
    sphere.turned(&[[0.16, 0.0], [0.14, 0.03], [0.05, 0.06], [0.03, 0.16]], 24, Affine3A::IDENTITY);
    let centre = at(0.0, 0.7, 0.0);
    let tilted = centre * Affine3A::from_rotation_z(0.6);
    let upright = Affine3A::from_rotation_x(FRAC_PI_2);
    sphere.add(&shapes::torus(0.55, 0.055, 48), centre * upright);
    sphere.add(&shapes::torus(0.55, 0.055, 48), centre);
    sphere.add(&shapes::torus(0.49, 0.045, 40), tilted);
    sphere.add(&shapes::torus(0.49, 0.045, 40), tilted * Affine3A::from_rotation_z(FRAC_PI_2));
    sphere.add(&shapes::sphere(0.13, 24), centre);
    sphere.rod(tilted.transform_point3(Vec3::NEG_Y * 0.68), tilted.transform_point3(Vec3::Y * 0.74), 0.014);
    sphere.mesh()
}

/// 0.9 m tall, and hollow at the mouth.
pub(super) fn urn() -> MeshData {
    #[rustfmt::skip]
    const PROFILE: [[f32; 2]; 19] = [
        [0.17, 0.0], [0.17, 0.04], [0.14, 0.06], [0.14, 0.06], [0.2, 0.15], [0.27, 0.28], [0.315, 0.42],
        [0.325, 0.52], [0.305, 0.61], [0.25, 0.69], [0.17, 0.75], [0.135, 0.79], [0.135, 0.83], [0.17, 0.87],
        [0.2, 0.885], [0.19, 0.9], [0.14, 0.88], [0.11, 0.8], [0.0, 0.78],
    ];
    let mut urn = Model::new("urn");
    urn.turned(&PROFILE, 36, Affine3A::IDENTITY);
    urn.mesh()
}

/// A slatted bench, facing +Z.
pub(super) fn bench() -> MeshData {
    let mut bench = Model::new("bench");
    for z in [-0.2, -0.08, 0.04, 0.16] {
        bench.block([-0.85, 0.42, z], [0.85, 0.45, z + 0.08]);
    }
    for slat in -5..=5 {
        let x = slat as f32 * 0.14;
        bench.block([x - 0.03, 0.45, -0.25], [x + 0.03, 0.86, -0.23]);
    }
    bench.block([-0.88, 0.86, -0.27], [0.88, 0.93, -0.21]);
    bench.block([-0.85, 0.38, -0.26], [0.85, 0.45, -0.22]);
    for x in [-0.88, 0.82] {
        bench.block([x, 0.0, -0.27], [x + 0.06, 0.86, -0.21]);
        bench.block([x, 0.0, 0.18], [x + 0.06, 0.62, 0.24]);
        bench.block([x - 0.005, 0.62, -0.21], [x + 0.065, 0.66, 0.28]);
    }
    bench.mesh()
}

/// The wood and the leaves of a small tree. The leaves have one side.
pub(super) fn tree() -> [MeshData; 2] {
    let (mut wood, mut leaves, mut random) = (Model::new("tree"), Model::new("leaves"), Random(3));
    let fork = vec3(0.03, 1.5, 0.0);
    wood.rod(Vec3::Y * 0.7, fork, 0.035);
    for turn in turns(13) {
        let tip = fork + turn.transform_vector3(vec3(random.within(0.15..0.6), random.within(0.25..1.1), 0.0));
        wood.rod(fork, tip, 0.012);
        for _ in 0..70 {
            let centre = tip + random.vector(-1.0..1.0).clamp_length_max(1.0) * 0.28;
            let placing = Affine3A::from_rotation_translation(Quat::from_scaled_axis(random.vector(-2.0..2.0)), centre);
            leaves.polygon(vec![Vec3::X * 0.075, Vec3::Z * -0.035, Vec3::X * -0.075, Vec3::Z * 0.035], placing);
        }
    }
    [wood.mesh(), leaves.mesh()]
}
