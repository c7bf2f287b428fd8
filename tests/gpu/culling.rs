//! The camera's culling and levels of detail leave the picture as it is, and a frame's work follows what is in it.

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec3, dvec3};
use antumbra::scene::{Camera, Instance, Light, Material, Mesh, Projection, Scene};
use antumbra::{FrameStats, demo, shapes};
use fastrand::Rng;

use crate::fixtures::*;

fn stats(rig: &mut Rig, scene: &Scene) -> FrameStats {
    rig.offscreen.render(scene, &rig.settings).unwrap()
}

/// Balls have no flat parts, so only the device can tell what they hide.
#[test]
fn what_was_hidden_appears_in_the_frame_that_uncovers_it() {
    let (mut rng, mut scene) = (Rng::with_seed(0), Scene::new());
    let screen = scene.put(shapes::sphere(2.0, 48), DVec3::ZERO);
    for _ in 0..60 {
        scene.put(shapes::sphere(0.2, 12), dvec3(rng.f64() * 8.0 - 4.0, rng.f64() * 6.0 - 3.0, -4.0 - rng.f64()));
    }
    scene.set_ambient(Vec3::ONE).unwrap();
    scene.add_light(Light { casts_shadow: false, ..Light::point(DVec3::Z * 6.0, 50.0) }).unwrap();
    scene.look(DVec3::Z * 5.0, DVec3::ZERO);
    let (mut rig, mut occluded) = (Rig::new(), 0);
    for step in 0..8 {
        let to = dvec3(rng.f64() * 3.0 - 1.5, rng.f64() - 0.5, 0.0);
        match step % 2 {
            0 => scene.edit_instance(screen, |screen| screen.world_from_object.translation = to).unwrap(),
            _ => scene.look(DVec3::Z * 5.0 + to, DVec3::ZERO),
        }
        occluded += stats(&mut rig, &scene).clusters.occluded;
        let found = rig.offscreen.luminance().unwrap().pixels;
        assert!(found.iter().map(|pixel| pixel.truncate()).eq(Rig::new().luminance(&scene)), "step {step}");
    }
    assert!(occluded > 20, "only {occluded} clusters were ever hidden");
}

#[test]
fn a_distant_ball_has_fewer_triangles_and_the_outline_of_a_true_sphere() {
    let (mut rig, mut scene, ball) = (Rig::new(), Scene::new(), shapes::sphere(1.0, 192));
    let all = ball.indices.len() as u64 / 3;
    scene.put(ball, DVec3::ZERO);
    for radius_pixels in [10.0, 40.0] {
        let projection = Projection::Orthographic { height_m: f64::from(SIZE.y) / radius_pixels };
        let camera = Camera { projection, far_m: 10.0, ..Camera::looking_at(DVec3::Z * 5.0, DVec3::ZERO) };
        scene.set_camera(camera).unwrap();
        assert!(stats(&mut rig, &scene).triangles < all / 2);
        for (pixel, at) in rig.offscreen.luminance().unwrap().pixels.iter().zip(0..) {
            let from_middle = UVec2::new(at % SIZE.x, at / SIZE.x).as_dvec2() + 0.5 - SIZE.as_dvec2() / 2.0;
            let inside = radius_pixels - from_middle.length();
            assert!(inside.abs() < 0.5 || (inside > 0.0) == (pixel.w > 0.0), "{from_middle} of {radius_pixels}");
        }
    }
}

#[test]
fn distinct_meshes_take_as_few_commands_as_instances_do() {
    let [shared, distinct] = [false, true].map(|is_distinct| {
        let mut scene = floor();
        let (material, mut mesh) = (scene.add_material(Material::default()).unwrap(), None);
        for at in 0..900 {
            let kept = mesh.filter(|_| !is_distinct);
            let id = *mesh.insert(kept.unwrap_or_else(|| scene.add_mesh(Mesh::new(cube(0.1)).unwrap())));
            let place = dvec3(f64::from(at % 30) * 0.2 - 3.0, 0.05, f64::from(at / 30) * 0.2 - 3.0);
            scene.add_instance(Instance::new(id, material, DAffine3::from_translation(place))).unwrap();
        }
        scene.add_light(Light::point(DVec3::Y * 2.0, 50.0)).unwrap();
        scene.look_down(DVec3::Y, 7.0);
        stats(&mut Rig::new(), &scene)
    });
    assert_eq!((shared.triangles, shared.shadows.triangles), (distinct.triangles, distinct.shadows.triangles));
    assert!(distinct.commands <= shared.commands + 10, "{} and {}", distinct.commands, shared.commands);
}

#[test]
fn hundreds_of_lights_without_a_range_fit_the_mask_and_match_ray_tracing() {
    let mut scene = demo::Demo::hall(demo::Hall { lights: 200, instances: Some(600), moving_lights: false }).scene;
    for id in Vec::from_iter(scene.lights().map(|(id, _)| id)) {
        scene.edit_light(id, |light| light.range_m = f32::INFINITY).unwrap();
    }
    let (size, mut limits) = (UVec2::new(160, 96), Limits::default());
    let mut rig = Rig::sized(size);
    rig.settings.shadows.budget_mib = None;
    let stats = rig.render(&scene);
    assert!(stats.tiles_overflowed == 0 && stats.tiles_graded > stats.tiles_filtered, "{stats:?}");
    // The picture is so small that a tile spans a whole prop, which is the worst case for a graded pair.
    limits.at_most("error", trace(&scene, size).score(&rig.last_mask(None)).error, 1.3);
}
