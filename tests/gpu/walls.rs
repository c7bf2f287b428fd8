//! What walls hide costs next to nothing, and a wall never takes away light that should arrive.

use antumbra::glam::{DAffine3, DQuat, DVec3, UVec2, Vec3, dvec3, vec3};
use antumbra::reference::Reference;
use antumbra::scene::{Camera, InstanceId, Light, Scene};
use antumbra::shapes;
use fastrand::Rng;

use crate::fixtures::*;

const PICTURE: UVec2 = UVec2::new(192, 128);
const STOREY_M: f64 = 3.0;

/// Closed storeys of 12 m by 12 m, each with props and two lamps without a range. The camera is on storey 0.
fn building(storeys: std::ops::RangeInclusive<i32>) -> Scene {
    let mut scene = Scene::new();
    for storey in *storeys.start()..=storeys.end() + 1 {
        let at = |x, y, z| dvec3(x, f64::from(storey) * STOREY_M + y, z);
        scene.put(shapes::cuboid(vec3(12.0, 0.3, 12.0)), at(0.0, -0.15, 0.0));
        if !storeys.contains(&storey) {
            continue;
        }
        let mut rng = Rng::with_seed(storey.unsigned_abs().into());
        for side in [-6.0, 6.0] {
            scene.put(shapes::cuboid(vec3(0.2, 3.0, 12.0)), at(side, 1.5, 0.0));
            scene.put(shapes::cuboid(vec3(12.0, 3.0, 0.2)), at(0.0, 1.5, side));
            scene.add_light(Light { radius_m: 0.05, ..Light::point(at(side / 2.0, 2.2, -1.0), 50.0) }).unwrap();
        }
        for _ in 0..40 {
            scene.put(cube(0.5), at(rng.f64() * 10.0 - 5.0, 0.25, rng.f64() * 8.0 - 5.0));
        }
    }
    scene.set_camera(Camera::looking_at(dvec3(0.5, 1.6, 5.0), dvec3(0.0, 1.2, 0.0))).unwrap();
    scene
}

fn brightness(rig: &mut Rig, scene: &Scene) -> Vec<f32> {
    rig.luminance(scene).iter().map(|pixel| pixel.y).collect()
}

#[test]
fn other_storeys_change_no_pixel_and_get_no_faces() {
    let [(alone, expected), (among, found)] = [0..=0, -3..=3].map(|storeys| {
        let (mut rig, scene) = (Rig::sized(PICTURE), building(storeys));
        (rig.render(&scene), brightness(&mut rig, &scene))
    });
    assert_eq!((among.walled_off_lights, among.shadowed_lights), (12, 2));
    assert_eq!((alone.walled_off_lights, alone.shadowed_lights), (0, 2));
    assert!(among.texels_drawn <= 2 * alone.texels_drawn, "{among:?}, {alone:?}");
    let miss = mean(&Vec::from_iter(found.iter().zip(&expected).map(|(a, b)| (a - b).abs()))) / mean(&expected);
    assert!(miss < 0.01, "the pictures differ by {miss} of their mean");
}

#[test]
fn the_shadow_view_counts_lamps_that_are_walled_off() {
    let (scene, mut limits) = (building(-1..=1), Limits::default());
    limits.at_most("error", trace(&scene, PICTURE).score(&Rig::sized(PICTURE).mask(&scene)).error, 0.6);
}

#[test]
fn a_lamp_that_is_walled_off_still_lights_what_receives_no_shadows() {
    let (mut rig, mut scene) = (Rig::sized(PICTURE), building(0..=1));
    let lamps = Vec::from_iter(scene.lights().map(|(id, _)| id));
    lamps[..2].iter().for_each(|&id| _ = scene.remove_light(id).unwrap());
    assert_eq!(mean(&brightness(&mut rig, &scene)), 0.0);
    let (floor, _) = scene.instances().next().unwrap();
    scene.edit_instance(floor, |floor| floor.receives_shadow = false).unwrap();
    assert_eq!(rig.render(&scene).walled_off_lights, 2);
    assert!(brightness(&mut rig, &scene).last().is_some_and(|&floor| floor > 0.1));
}

/// A storey that a partition with a door divides. Both lamps are on the far side from the camera.
fn two_rooms() -> (Scene, InstanceId) {
    let mut scene = building(0..=0);
    let door = scene.put(shapes::cuboid(vec3(12.0, 3.0, 0.1)), dvec3(0.0, 1.5, 1.0));
    (scene, door)
}

#[test]
fn the_first_frame_after_a_door_opens_or_a_cut_has_every_shadow() {
    let ((mut scene, door), mut limits) = (two_rooms(), Limits::default());
    let mut rig = Rig::sized(PICTURE);
    let slide = |scene: &mut Scene, x| scene.edit_instance(door, |door| door.world_from_object.translation.x = x);
    let far_room = Camera::looking_at(dvec3(-4.0, 2.0, -5.0), dvec3(1.0, 0.5, 0.0));
    for step in ["open", "shut", "cut", "open"] {
        // Several frames are in flight or done, so that all that the renderer remembers is of the old picture.
        (0..3).for_each(|_| _ = rig.offscreen.submit(&scene, &rig.settings).unwrap());
        match step {
            "open" => slide(&mut scene, 7.0),
            "shut" => slide(&mut scene, 0.0),
            _ => scene.set_camera(far_room),
        }
        .unwrap();
        assert_eq!(rig.render(&scene).walled_off_lights, if step == "shut" { 2 } else { 0 }, "{step}");
        limits.at_most(step, trace(&scene, PICTURE).score(&rig.last_mask(None)).error, 0.7);
    }
}

/// Slabs stand at random around the camera, so some lamps are walled off and many nearly are.
#[test]
fn no_lamp_that_rays_find_is_walled_off() {
    let (size, mut walled_off) = (UVec2::new(96, 64), 0);
    let mut rig = Rig::sized(size);
    for seed in 0..100 {
        let (mut rng, mut scene) = (Rng::with_seed(seed), Scene::new());
        let mut within = |reach: f64| dvec3(rng.f64() - 0.5, rng.f64() - 0.5, rng.f64() - 0.5) * 2.0 * reach;
        for out in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let size = Vec3::select(out.cmpeq(Vec3::ZERO), Vec3::splat(7.5), Vec3::splat(0.2));
            scene.put(shapes::cuboid(size), out.as_dvec3() * 3.0 + within(1.0));
        }
        scene.put(cube(0.8), within(2.0));
        scene.add_light(Light { radius_m: 0.1, ..Light::point(within(7.0), 50.0) }).unwrap();
        scene.set_camera(Camera::looking_at(within(1.0), within(1.0) + DVec3::X * 3.0)).unwrap();
        scene.transform(DAffine3::from_quat(DQuat::from_scaled_axis(within(0.2) * (seed % 2) as f64)));
        if rig.render(&scene).walled_off_lights == 1 {
            walled_off += 1;
            let Reference { visibility, scored, .. } = Reference::trace(&scene, size, |_| ());
            let misses = visibility.iter().zip(rig.last_mask(None)).map(|(rays, ours)| rays - ours);
            assert!(misses.zip(scored).all(|(miss, scored)| !scored || miss == 0.0), "seed {seed}");
        }
    }
    assert!(walled_off >= 5, "only {walled_off} scenes tried anything");
}
