//! Shadows hold still, and do not crawl, sparkle or pop in slow motion.

use antumbra::glam::{UVec2, dvec3};
use antumbra::scene::{Camera, Scene};

use crate::fixtures::*;

#[test]
fn the_frames_of_a_still_scene_are_identical() {
    let scene = hall(8, false).scene;
    for mut rig in [Rig::new(), Rig::uncached(SIZE)] {
        let first = rig.luminance(&scene);
        assert!((0..3).all(|_| rig.luminance(&scene) == first));
    }
}

/// Follows the mask less the reference over 30 steps, under a point light and a spot.
fn assert_steady(step: impl Fn(&mut Scene)) {
    let size = UVec2::new(384, 216);
    let (mut rig, mut limits, mut scene) = (Rig::sized(size), Limits::default(), Base::new(Kind::Point).scene);
    scene.add_light(Kind::Spot.light(dvec3(1.0, 3.0, -1.5), dvec3(-0.5, 0.0, 0.0), 0.05)).unwrap();
    let frames = [(); 31].map(|()| {
        step(&mut scene);
        (rig.mask(&scene), trace(&scene, size))
    });
    let changes = Vec::from_iter(frames.windows(2).map(|pair| {
        let scored = (0..pair[0].0.len()).filter(|&at| pair.iter().all(|(_, reference)| reference.scored[at]));
        let miss = |frame: usize, at: usize| pair[frame].0[at] - pair[frame].1.visibility[at];
        100.0 * mean(&Vec::from_iter(scored.map(|at| (miss(1, at) - miss(0, at)).abs()))) as f32
    }));
    limits.at_most("the mean change", mean(&changes), 0.2);
    limits.at_most("the greatest change", changes.iter().copied().fold(0.0, f32::max).into(), 2.0 * mean(&changes));
}

#[test]
fn shadows_are_steady_as_the_camera_creeps() {
    assert_steady(|scene| {
        let position = scene.camera().position + dvec3(0.004, -0.006, 0.001);
        scene.set_camera(Camera { position, ..*scene.camera() }).unwrap();
    });
}

#[test]
fn shadows_are_steady_as_the_lights_creep() {
    assert_steady(|scene| {
        for id in Vec::from_iter(scene.lights().map(|(id, _)| id)) {
            scene.edit_light(id, |light| light.position += dvec3(0.004, -0.002, 0.006)).unwrap();
        }
    });
}
