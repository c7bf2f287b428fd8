//! Changes that must not matter.

use antumbra::glam::{DAffine3, DQuat, DVec3, dvec3};
use antumbra::shapes;

use crate::fixtures::*;

/// The base scene's mask after each transform of the whole of it.
fn assert_unmoved(transforms: &[(String, DAffine3)], limit: f64) {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let expected = rig.mask(&Base::new(kind).scene);
        assert!(mean(&expected) < 0.95);
        for (name, transform) in transforms {
            let mut scene = Base::new(kind).scene;
            scene.transform(*transform);
            limits.at_most(format!("{kind:?}, {name}"), difference(&rig.mask(&scene), &expected), limit);
        }
    }
}

#[test]
fn range_changes_no_shadow() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let mut base = Base::new(kind);
        let expected = rig.mask(&base.scene);
        for range_m in [300.0, 4096.0, f32::INFINITY, 20.0] {
            base.edit_light(|light| light.range_m = range_m);
            limits.same(format!("{kind:?}, {range_m} m"), &rig.mask(&base.scene), &expected);
        }
    }
}

#[test]
fn scale_changes_no_shadow() {
    assert_unmoved(&[0.01, 1000.0].map(|scale| (format!("×{scale}"), DAffine3::from_scale(DVec3::splat(scale)))), SAME);
}

#[test]
fn distance_from_the_origin_changes_no_shadow() {
    let moved = |metres: f64| (format!("{metres} m away"), DAffine3::from_translation(dvec3(0.6, 0.1, -0.8) * metres));
    assert_unmoved(&[1e3, 1e4, 1e4 + 0.001, 1e7].map(moved), SAME);
}

#[test]
fn orientation_changes_a_shadow_only_by_sampling_error() {
    let turn = |degrees: u32| DQuat::from_axis_angle(dvec3(0.48, 0.6, 0.64), f64::from(degrees).to_radians());
    let turns = (15..360).step_by(15).map(|degrees| (format!("{degrees}°"), DAffine3::from_quat(turn(degrees))));
    // Two masks, each within 0.25 of the truth, whose errors are independent.
    assert_unmoved(&Vec::from_iter(turns), 0.35);
}

#[test]
fn the_depth_in_neighbouring_regions_changes_no_shadow() {
    let (mut rig, mut limits) = (Rig::uncached(SIZE), Limits::default());
    for kind in Kind::BOTH {
        let mut base = Base::new(kind);
        base.edit_light(|light| light.radius_m = 0.4);
        // Far above the first light, so that their housings are nothing to it.
        let housings = [0, 1, 2, 3, 4].map(|at| {
            let position = dvec3(f64::from(at) - 2.0, 8.0, 1.0);
            base.scene.add_light(kind.light(position, DVec3::ZERO, 0.05)).unwrap();
            base.scene.put(shapes::sphere(0.1, 8), position)
        });
        let [near, far] = [true, false].map(|visible| {
            housings.iter().for_each(|&id| base.scene.edit_instance(id, |housing| housing.visible = visible).unwrap());
            rig.render(&base.scene);
            rig.last_mask(Some(base.light))
        });
        limits.same(format!("{kind:?}"), &near, &far);
    }
}
