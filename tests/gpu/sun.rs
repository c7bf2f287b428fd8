//! Directional lights and their cascades.

use std::f32::consts::PI;

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, dvec3};
use antumbra::scene::{Camera, Light, LightKind, Material, Scene};
use antumbra::shapes;

use crate::fixtures::*;

const WIDE: UVec2 = UVec2::new(320, 180);

fn sun(direction: Vec3, angular_radius: f32) -> Light {
    Light { kind: LightKind::Directional { direction, angular_radius }, ..Light::directional(direction, 1000.0) }
}

/// Posts from arm's length to 100 m away.
fn avenue(angular_radius: f32) -> Scene {
    let mut scene = Scene::new();
    scene.put(shapes::plane(Vec2::splat(240.0)), DVec3::ZERO);
    for step in 0..12 {
        let away = 1.5f64.powi(step);
        scene.put(
            shapes::cuboid(Vec3::new(0.15, 0.8, 0.15) * away.sqrt() as f32),
            dvec3(0.3 * away, 0.4 * away.sqrt(), -away),
        );
        scene.put(shapes::sphere(0.1 * away as f32, 24), dvec3(-0.3 * away, 0.15 * away, -away));
    }
    scene.add_light(sun(Vec3::new(-1.0, -1.0, 0.4), angular_radius)).unwrap();
    scene.look(dvec3(0.0, 1.2, 0.8), dvec3(0.0, 0.0, -3.0));
    scene
}

#[test]
fn its_illuminance_is_its_lux_times_the_cosine() {
    let (mut rig, mut scene) = (Rig::sized(UVec2::splat(33)), floor());
    let to_light = Vec3::new(0.6, 0.8, 0.0);
    scene.add_light(sun(-to_light, 0.01)).unwrap();
    scene.look_down(DVec3::Y, 1.0);
    assert_near(centre(&rig.luminance(&scene)), 1000.0 * reflected(&Material::default(), Vec3::Y, Vec3::Y, to_light));
}

#[test]
fn its_cascades_match_ray_tracing_at_any_scale_and_place() {
    let (mut rig, mut limits) = (Rig::sized(WIDE), Limits::default());
    rig.settings.shadows.budget_mib = Some(320);
    for angular_radius in [0.0, Light::SUN_ANGULAR_RADIUS, 0.05] {
        let reference = trace(&avenue(angular_radius), WIDE);
        for (scale, shift) in [(1.0, 0.0), (0.001, 0.0), (1000.0, 1e7)] {
            let mut scene = avenue(angular_radius);
            scene
                .transform(DAffine3::from_translation(DVec3::splat(shift)) * DAffine3::from_scale(DVec3::splat(scale)));
            let (score, what) = (reference.score(&rig.mask(&scene)), format!("{angular_radius} rad at scale {scale}"));
            limits.at_most(format!("{what}, error"), score.error, 0.6);
            limits.at_most(format!("{what}, acne"), score.acne, 0.03);
            limits.at_most(format!("{what}, leak"), score.leak, 0.3);
        }
    }
    assert!(rig.render(&avenue(0.0)).faces_drawn > 1, "one face cannot serve both ends");
}

#[test]
fn its_penumbra_is_as_wide_as_its_angle_says() {
    let (size, angular_radius, height_m) = (UVec2::new(128, 32), 0.04f32, 2.0);
    let (mut rig, mut scene) = (Rig::sized(size), floor());
    scene.put(shapes::plane(Vec2::splat(4.0)), dvec3(2.0, height_m, 0.0));
    scene.add_light(sun(Vec3::NEG_Y, angular_radius)).unwrap();
    scene.look_down(DVec3::Y, 0.06);
    // The part of a disc that lies beyond a chord.
    let seen = |ground: DVec3| {
        let chord = (ground.x as f32 / (height_m as f32 * angular_radius.tan())).clamp(-1.0, 1.0);
        (chord.acos() - chord * (1.0 - chord * chord).sqrt()) / PI
    };
    let expected = Vec::from_iter(ground_at(&scene, size).map(seen));
    assert!(worst(&profile(&rig.mask(&scene), size), &profile(&expected, size)) < 4.0);
}

#[test]
fn a_creeping_camera_seldom_redraws_a_cascade() {
    let (mut rig, mut scene) = (Rig::sized(WIDE), avenue(Light::SUN_ANGULAR_RADIUS));
    let faces = rig.render(&scene).faces_drawn;
    let redrawn = (0..30).map(|_| {
        scene
            .set_camera(Camera { position: scene.camera().position + dvec3(0.003, 0.0, -0.002), ..*scene.camera() })
            .unwrap();
        rig.render(&scene).faces_drawn
    });
    assert!(redrawn.sum::<u64>() <= faces);
}

#[test]
fn a_cube_on_ten_kilometres_of_ground_keeps_a_sharp_shadow() {
    let (mut rig, mut scene) = (Rig::sized(WIDE), Scene::new());
    scene.put(shapes::plane(Vec2::splat(10_000.0)), DVec3::ZERO);
    scene.put(cube(2.0), DVec3::Y);
    scene.add_light(sun(Vec3::new(-1.0, -1.0, 0.4), Light::SUN_ANGULAR_RADIUS)).unwrap();
    scene.look(dvec3(-2.0, 7.0, 5.0), dvec3(-1.0, 0.0, 0.0));
    Limits::default().at_most("error", trace(&scene, WIDE).score(&rig.mask(&scene)).error, 0.25);
}
