//! Node animation.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::DVec3;
use serde_json::json;

use super::file::{File, first_instance};

/// Where the first instance's point (1, 0, 0) is at each of `times`.
fn path<const N: usize>(file: &File, times: [f64; N]) -> [DVec3; N] {
    let (mut scene, model) = file.load();
    times.map(|seconds| {
        model.pose(&mut scene, seconds).unwrap();
        first_instance(&scene).world_from_object.transform_point3(DVec3::X)
    })
}

fn heights<const N: usize>(file: &File, times: [f64; N]) -> [f64; N] {
    path(file, times).map(|point| point.y)
}

fn rising(interpolation: &str, times: &[f32], heights: &[f32]) -> File {
    let mut file = File::triangle();
    file.animate(0, "translation", interpolation, times, &heights.iter().map(|&y| [0.0, y, 0.0]).collect::<Vec<_>>());
    file
}

#[test]
fn linear_keys_hold_before_the_first_and_loop_after_the_last() {
    let file = rising("LINEAR", &[1.0, 3.0], &[4.0, 8.0]);
    assert_eq!(first_instance(&file.load().0).world_from_object.translation.y, 4.0);
    assert_eq!(heights(&file, [-1.0, 0.5, 1.5, 3.0, 3.5, 5.0, f64::NAN]), [4.0, 4.0, 5.0, 8.0, 4.0, 6.0, 4.0]);
}

#[test]
fn steps_change_exactly_at_their_keys() {
    assert_eq!(
        heights(&rising("STEP", &[0.0, 0.1, 0.7], &[1.0, 2.0, 3.0]), [0.099, 0.1, 0.6, 0.7]),
        [1.0, 2.0, 2.0, 3.0]
    );
}

#[test]
fn a_cubic_spline_reproduces_a_cubic() {
    // y = t³, with slope 3t². The outer tangents are never used.
    let file = rising("CUBICSPLINE", &[1.0, 3.0], &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]);
    assert_eq!(heights(&file, [1.0, 1.5, 2.0, 2.5, 3.0]), [1.0, 3.375, 8.0, 15.625, 27.0]);
}

#[test]
fn rotations_take_the_short_way_at_a_steady_rate() {
    let mut file = File::triangle();
    file.animate(
        0,
        "rotation",
        "LINEAR",
        &[0.0, 9.0],
        &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]],
    );
    let [point] = path(&file, [3.0]);
    assert!(point.abs_diff_eq(DVec3::new(0.75f64.sqrt(), 0.5, 0.0), 1e-6), "{point}");
}

#[test]
fn each_animation_loops_over_its_longest_channel() {
    let mut file = rising("LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    file.animate(0, "scale", "LINEAR", &[0.0, 4.0], &[[1.0; 3], [5.0; 3]]);
    assert_eq!(path(&file, [2.5]), [DVec3::new(3.5, 0.5, 0.0)]);

    let [short, long] = [0, 1].map(|index| file.json["animations"][index].clone());
    file.json["animations"] = json!([{
        "samplers": [short["samplers"][0], long["samplers"][0]],
        "channels": [short["channels"][0], {"sampler": 1, "target": {"path": "pointer"}}],
    }]);
    assert_eq!(heights(&file, [2.5, 4.5]), [1.0, 0.5]);
}

#[test]
fn animations_of_one_property_are_averaged() {
    let mut file = rising("STEP", &[0.0], &[1.0]);
    for y in [3.0, 8.0] {
        file.animate(0, "translation", "STEP", &[0.0], &[[0.0, y, 0.0]]);
    }
    assert!((heights(&file, [5.0])[0] - 4.0).abs() < 1e-12);
}

#[test]
fn lights_and_cameras_follow_animated_ancestors() {
    let (mut scene, model) = File::furnished().load();
    let instance = scene.instances().next().unwrap().0;
    scene.remove_instance(instance).unwrap();
    model.pose(&mut scene, 1.0).unwrap();
    let (light, camera) = (scene.light(model.lights()[0]).unwrap(), model.camera(0, 1.0).unwrap());
    assert_eq!(light.position, DVec3::new(0.5, 1.5, 0.5));
    assert!(camera.position.abs_diff_eq(DVec3::new(5.5, 1.5, 0.5), 1e-6), "{camera:?}");
    assert!((camera.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_X, 1e-6), "{camera:?}");
}

#[test]
fn only_animated_nodes_that_carry_something_are_posed() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0, "children": [1, 3]}, {"children": [2]}, {"mesh": 0}, {}]);
    for node in [1, 3] {
        file.animate(node, "scale", "STEP", &[0.0], &[[2.0; 3]]);
    }
    let (_, model) = file.load();
    assert_eq!((model.rig.poses(0.0).len(), model.moving_figures.len()), (2, 1));
}
