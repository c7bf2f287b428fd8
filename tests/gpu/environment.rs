//! Light from the surroundings, and the camera and lights for a scene that has none.

use std::sync::Arc;

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, dvec3, vec3};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

const ODD: UVec2 = UVec2::splat(15);

fn surrounded(width: u32, height: u32, texels: Vec<Vec3>) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(Some(Arc::new(Environment::new(width, height, texels).unwrap())));
    scene
}

#[test]
fn anything_white_or_clear_vanishes_in_even_surroundings() {
    let (mut rig, sky) = (Rig::sized(ODD), vec3(1e15, 5e14, 2e14));
    let mut scene = surrounded(1, 1, vec![sky]);
    scene.look(DVec3::Z * 3.0, DVec3::ZERO);
    for (metallic, roughness, transmission) in
        [(0.0, 1.0, 0.0), (0.0, 0.1, 0.0), (1.0, 0.0, 0.0), (1.0, 0.7, 0.0), (0.0, 0.2, 1.0)]
    {
        let material = Material { metallic, roughness, transmission, ..Material::default() };
        let id = scene.place(shapes::sphere(1.0, 24), material, DAffine3::IDENTITY);
        rig.luminance(&scene).into_iter().for_each(|pixel| assert_near(pixel, sky));
        scene.remove_instance(id).unwrap();
    }
}

#[test]
fn the_background_and_a_mirror_show_each_direction_where_the_image_has_it() {
    // Eight columns from +Z round by -X, -Z and +X, of which two meet in each of those directions.
    let colors = [Vec3::ONE, Vec3::X, Vec3::Y, Vec3::Z];
    let texels = (0..8usize).map(|column| colors[column.div_ceil(2) % 4]).collect();
    let (mut scene, mut rig) = (surrounded(8, 1, texels), Rig::sized(ODD));
    for (direction, color) in [DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z, DVec3::X].into_iter().zip(colors) {
        scene.look(DVec3::ZERO, direction);
        assert_near(centre(&rig.luminance(&scene)), color);
        let mirror = Material { metallic: 1.0, roughness: 0.0, ..Material::default() };
        let id = scene.place(cube(1.0), mirror, DAffine3::IDENTITY);
        scene.look(direction * 3.0, DVec3::ZERO);
        assert_near(centre(&rig.luminance(&scene)), color);
        scene.remove_instance(id).unwrap();
    }
}

#[test]
fn a_sky_lights_a_floor_fully_and_a_wall_by_half() {
    let (mut scene, mut rig) = (surrounded(1, 2, vec![Vec3::splat(100.0), Vec3::ZERO]), Rig::sized(ODD));
    scene.put(cube(1.0), DVec3::ZERO);
    for (eye, expected) in [(DVec3::Y, 100.0), (DVec3::X, 50.0), (DVec3::NEG_Y, 0.0)] {
        scene.look(eye * 3.0, DVec3::ZERO);
        let found = centre(&rig.luminance(&scene)).y;
        // Nine harmonics cannot hold a sharp horizon exactly.
        assert!((found - expected).abs() < 8.0, "{found} from {eye}");
    }
    scene.set_environment(None);
    assert!(rig.luminance(&scene).iter().all(|&pixel| pixel == Vec3::ZERO));
}

#[test]
fn against_surroundings_white_is_shown_light_and_black_dark() {
    let mut rig = Rig::sized(ODD);
    let mut shown = |albedo| {
        let mut scene = Scene::new();
        scene.place(shapes::sphere(1.0, 24), Material::linear(Vec3::splat(albedo)), DAffine3::IDENTITY);
        scene.look(DVec3::Z * 5.0, DVec3::ZERO);
        rig.render(&scene);
        centre(&rig.offscreen.display().unwrap().pixels)[1]
    };
    let (white, black) = (shown(0.9), shown(0.02));
    assert!((140..250).contains(&white) && black < 50, "{white} {black}");
}

#[test]
fn the_rig_and_the_framing_give_one_picture_at_any_scale() {
    let mut rig = Rig::new();
    let mut picture = |scale: f64| {
        let mut scene = Scene::new();
        scene.put(shapes::plane(Vec2::splat(3.0)), DVec3::ZERO);
        scene.put(shapes::sphere(0.5, 24), DVec3::Y * 0.7);
        scene.transform(
            DAffine3::from_translation(dvec3(900.0, 0.0, 70.0) * scale) * DAffine3::from_scale(DVec3::splat(scale)),
        );
        scene.set_camera(Camera::framing_scene(&scene, 4.0 / 3.0)).unwrap();
        assert_eq!((scene.add_light_rig().unwrap().len(), scene.environment().is_some()), (2, true));
        assert!(rig.mask(&scene).iter().filter(|&&visible| visible < 0.5).count() > 100, "the ball casts a shadow");

        let pixels = rig.offscreen.luminance().unwrap().pixels;
        let covered =
            (0..).zip(&pixels).filter(|(_, pixel)| pixel.w > 0.0).map(|(at, _)| UVec2::new(at % SIZE.x, at / SIZE.x));
        let (low, high) = covered.fold((SIZE, UVec2::ZERO), |(low, high), at| (low.min(at), high.max(at)));
        assert!(low.min_element() > 0 && high.cmplt(SIZE - 1).all(), "nothing is cut off");
        assert!(((high - low).as_vec2() / SIZE.as_vec2()).max_element() > 0.85, "it fills the picture");
        Vec::from_iter(pixels.iter().map(|pixel| pixel.y))
    };
    let metres = picture(1.0);
    for scale in [1e-3, 1e3] {
        assert!(difference(&picture(scale), &metres) < 0.5, "at {scale}");
    }
}
