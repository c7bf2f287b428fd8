//! Lights and the BRDF, in physical units.

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, dvec3, vec3};
use antumbra::scene::{Light, LightKind, Material, Scene, SpotFalloff};
use antumbra::shapes;

use crate::fixtures::*;

const ODD: UVec2 = UVec2::splat(33);

/// The luminance of a level surface, seen from above, under a point light with no range.
fn expected(material: &Material, ground: DVec3, light: DVec3, candela: f32) -> Vec3 {
    let (to_light, distance) = (light - ground).as_vec3().normalize_and_length();
    reflected(material, Vec3::Y, Vec3::Y, to_light) * candela / distance.powi(2)
}

fn lit_floor(light: Light) -> Scene {
    let mut scene = floor();
    scene.add_light(light).unwrap();
    scene.look_down(DVec3::Y * 0.1, 4.0);
    scene
}

#[test]
fn luminance_follows_the_inverse_square_and_the_cosine() {
    let mut rig = Rig::sized(ODD);
    for (height, candela) in [(1.0, 1.0), (2.0, 100.0), (4.0, 100.0), (0.3, 54_000.0)] {
        let scene = lit_floor(Light::point(DVec3::Y * height, candela));
        for (found, ground) in rig.luminance(&scene).into_iter().zip(ground_at(&scene, ODD)) {
            assert_near(found, expected(&Material::default(), ground, DVec3::Y * height, candela));
        }
    }
}

#[test]
fn a_range_fades_the_light_as_gltf_recommends() {
    let (mut rig, color) = (Rig::sized(ODD), vec3(1.0, 0.5, 0.25));
    let scene = lit_floor(Light { range_m: 2.0, color, ..Light::point(DVec3::Y, 10.0) });
    for (found, ground) in rig.luminance(&scene).into_iter().zip(ground_at(&scene, ODD)) {
        let window = (1.0 - (ground.distance(DVec3::Y) as f32 / 2.0).powi(4)).max(0.0);
        assert_near(found, expected(&Material::default(), ground, DVec3::Y, 10.0) * color * window);
    }
}

#[test]
fn the_brdf_is_gltfs() {
    let mut rig = Rig::sized(ODD);
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.3), (1.0, 0.3), (1.0, 0.7), (0.5, 0.5)] {
        let material = Material { metallic, roughness, ..Material::linear(vec3(0.9, 0.5, 0.1)) };
        for (eye, light) in [
            ((0.0, 2.0, 1.0), (1.0, 2.0, 0.0)),
            ((2.0, 2.0, 0.0), (-2.0, 2.0, 0.0)),
            ((3.0, 0.6, 0.0), (-3.0, 0.8, 0.4)),
        ] {
            let (eye, light) = (Vec3::from(eye), Vec3::from(light));
            let mut scene = Scene::new();
            scene.place(shapes::plane(Vec2::splat(4.0)), material.clone(), DAffine3::IDENTITY);
            scene.add_light(Light::point(light.into(), light.length_squared())).unwrap();
            scene.look(eye.into(), DVec3::ZERO);
            assert_near(
                centre(&rig.luminance(&scene)),
                reflected(&material, Vec3::Y, eye.normalize(), light.normalize()),
            );
        }
    }
}

#[test]
fn a_cone_fades_linearly_or_squared_or_has_a_hard_rim() {
    let (mut rig, position, outer_angle) = (Rig::sized(ODD), DVec3::Y * 2.0, 0.7f32);
    for (falloff, power, inner_angle) in
        [(SpotFalloff::Linear, 1, 0.3f32), (SpotFalloff::Squared, 2, 0.3), (SpotFalloff::Squared, 2, outer_angle)]
    {
        let kind = LightKind::Spot { direction: Vec3::NEG_Y, inner_angle, outer_angle, falloff };
        let scene = lit_floor(Light { kind, ..Light::point(position, 10.0) });
        for (found, ground) in rig.luminance(&scene).into_iter().zip(ground_at(&scene, ODD)) {
            let cosine = (position - ground).normalize().y as f32;
            let t = ((cosine - outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos())).clamp(0.0, 1.0);
            assert_near(found, expected(&Material::default(), ground, position, 10.0) * t.powi(power));
        }
    }
}

#[test]
fn three_hundred_lights_on_one_pixel_each_keep_their_shadow() {
    let mut scene = floor();
    // It hides the lights of positive x from the origin.
    scene.put(shapes::plane(Vec2::splat(4.0)), dvec3(2.0, 1.0, 0.0));
    scene.look_down(DVec3::Y * 0.1, 0.1);
    let mut sum = Vec3::ZERO;
    for at in 0..300 {
        let side = if at % 3 == 0 { 1.0 } else { -1.0 };
        let position = dvec3(side * (0.5 + f64::from(at % 7) * 0.1), 2.0, f64::from(at) / 150.0 - 1.0);
        scene.add_light(Kind::BOTH[at as usize % 2].light(position, DVec3::ZERO, 0.03)).unwrap();
        sum += expected(&Material::default(), DVec3::ZERO, position, 100.0) * f32::from(side < 0.0);
    }
    let found = centre(&Rig::sized(UVec2::splat(9)).luminance(&scene));
    assert!(found.abs_diff_eq(sum, sum.x / 1000.0), "{found}, not {sum}: one light is a 200th");
}

#[test]
fn the_default_exposure_makes_any_intensity_readable() {
    let mut rig = Rig::new();
    for kind in Kind::BOTH {
        let pictures = [1.0, 100.0, 54_000.0].map(|candela| {
            let mut base = Base::new(kind);
            base.edit_light(|light| light.color = Vec3::splat(candela / 100.0));
            rig.render(&base.scene);
            Vec::from_iter(rig.offscreen.display().unwrap().pixels.iter().map(|pixel| f32::from(pixel[1]) / 255.0))
        });
        for picture in &pictures {
            assert!((0.2..0.7).contains(&mean(picture)) && worst(picture, &pictures[0]) < 1.0, "{}", mean(picture));
        }
    }
}

#[test]
fn lights_without_a_range_lose_under_a_hundredth_of_any_pixel() {
    let (mut rig, mut scene) = (Rig::new(), floor());
    for at in 0..120 {
        let position = DVec3::new(f64::from(at) * 1.5, 0.5 + f64::from(at), 0.0);
        scene.add_light(Light { casts_shadow: false, ..Light::point(position, 10.0) }).unwrap();
    }
    scene.look_down(DVec3::Y * 0.3, 1.0);
    let (pairs, found) = (rig.render(&scene).tiles_lit, rig.luminance(&scene));
    for id in Vec::from_iter(scene.lights().map(|(id, _)| id)) {
        scene.edit_light(id, |light| light.range_m = 1e6).unwrap();
    }
    assert!(pairs < rig.render(&scene).tiles_lit / 2);
    assert!(found.iter().zip(rig.luminance(&scene)).all(|(found, all)| (0.99..=1.0001).contains(&(found.y / all.y))));
}
