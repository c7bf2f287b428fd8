use glam::{DAffine3, DVec3, UVec2};

use super::*;
use crate::scene::{Camera, LightKind};

fn hall(lights: u32, instances: Option<u32>, moving_lights: bool) -> Demo {
    Demo::hall(Hall { lights, instances, moving_lights })
}

fn placings(demo: &Demo) -> (Vec<DAffine3>, Vec<DVec3>, Camera) {
    let instances = demo.scene.instances().map(|(_, instance)| instance.world_from_object).collect();
    (instances, demo.scene.lights().map(|(_, light)| light.position).collect(), *demo.scene.camera())
}

fn differences<T: PartialEq>(before: &[T], after: &[T]) -> usize {
    before.iter().zip(after).filter(|(before, after)| before != after).count()
}

#[test]
fn a_hall_has_exactly_what_was_asked_for() {
    for (lights, instances) in [(0, 0), (0, 9), (1, 3), (7, 20), (50, 333), (2560, 100_000)] {
        let scene = hall(lights, Some(instances), true).scene;
        assert_eq!((scene.lights().len(), scene.instances().len()), (lights as usize, instances as usize));
    }
    let scene = hall(64, None, false).scene;
    assert_eq!(scene.instances().len(), 64 * 12 + 6);
    assert_eq!(scene.lights().filter(|(_, light)| light.kind != LightKind::Point).count(), 16);
}

#[test]
fn a_hall_moves_a_tenth_of_its_props_and_its_lights_only_if_asked() {
    for moving_lights in [false, true] {
        let mut demo = hall(64, None, moving_lights);
        let before = placings(&demo);
        demo.pose(1.0 / 60.0);
        let after = placings(&demo);
        let props: usize = 64 * 12 - 64 * 5 - 49 * 2;
        assert_eq!(differences(&before.0, &after.0), props.div_ceil(10));
        assert_eq!(differences(&before.1, &after.1), if moving_lights { 64 } else { 0 });
        assert_ne!(before.2, after.2);
    }
}

#[test]
fn a_hall_keeps_its_lights_and_camera_indoors_and_clear_of_everything() {
    for lights in [1, 2, 11] {
        let mut demo = hall(lights, None, true);
        for step in 0..8 {
            demo.pose(f64::from(step) / 2.0);
            let (index, (_, lights, camera)) = (demo.scene.index(), placings(&demo));
            for point in lights.into_iter().chain([camera.position]) {
                assert_eq!(index.bounds().distance_squared(point), 0.0);
                assert!(index.all().iter().all(|placed| placed.bounds.distance_squared(point) > 0.25));
            }
        }
    }
}

#[test]
fn a_pose_depends_only_on_the_time() {
    for make in [Demo::lanterns, || hall(10, None, true)] {
        let (mut direct, mut winding) = (make(), make());
        let rest = placings(&direct);
        direct.pose(1.25);
        [7.0, -3.0, f64::MAX, 1.25, f64::NAN].into_iter().for_each(|seconds| winding.pose(seconds));
        assert_eq!(placings(&direct), placings(&winding));
        assert_ne!(placings(&direct), rest);
        direct.pose(0.0);
        assert_eq!(placings(&direct), rest);
    }
}

#[test]
fn a_pose_passes_over_what_was_removed() {
    let (mut whole, mut pruned) = (hall(4, None, true), hall(4, None, true));
    let (first, _) = pruned.scene.lights().next().unwrap();
    pruned.scene.remove_light(first).unwrap();
    whole.pose(1.0);
    pruned.pose(1.0);
    assert_eq!(placings(&pruned).1, placings(&whole).1[1..]);
}

#[test]
fn the_courtyard_is_light_to_draw_and_no_light_is_wasted() {
    let scene = Demo::lanterns().scene;
    let triangles = scene.instances().map(|(_, instance)| scene.mesh(instance.mesh).unwrap().triangle_count());
    assert!(triangles.sum::<usize>() < 100_000);
    assert!((8..=14).contains(&scene.lights().len()));
    let view = scene.camera().viewpoint(UVec2::new(16, 9)).frustum();
    for (_, light) in scene.lights() {
        let bright = crate::Aabb::around(light.position, DVec3::splat(f64::from(light.range_m) / 2.0));
        assert!(light.range_m.is_finite() && view.touches(&bright), "{}", light.name);
    }
}
