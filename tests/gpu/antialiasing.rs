//! Edges in the tone-mapped picture, against the area of each pixel that they cover.

use std::num::NonZeroU32;

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

const SIDE: u32 = 48;

/// White where the floor's z, turned by `angle`, is below 0. A pixel is a metre wide.
fn half_plane(angle: f64) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(None);
    let placed = DAffine3::from_rotation_y(angle) * DAffine3::from_translation(DVec3::NEG_Z * 100.0);
    scene.place(shapes::plane(Vec2::splat(200.0)), Material { unlit: true, ..Material::default() }, placed);
    scene.look_down(DVec3::Y, SIDE.into());
    scene
}

fn coverage(angle: f64) -> Vec<f32> {
    let across = DAffine3::from_rotation_y(angle).transform_vector3(DVec3::Z);
    let share = |centre: DVec3| {
        let offset = |at: u32| (DVec3::new((at % 32).into(), 0.0, (at / 32).into()) - 15.5).with_y(0.0) / 32.0;
        (0..1024).filter(|&at| (centre + offset(at)).dot(across) < 0.0).count() as f32 / 1024.0
    };
    ground_at(&half_plane(angle), UVec2::splat(SIDE)).map(share).collect()
}

fn light(rig: &mut Rig, angle: f64, antialias: bool, factor: u32) -> Vec<f32> {
    (rig.settings.antialias, rig.settings.size) = (antialias, UVec2::splat(SIDE * factor));
    rig.render(&half_plane(angle));
    let picture = rig.offscreen.display().unwrap().reduced(NonZeroU32::new(factor).unwrap());
    picture.pixels.iter().map(|pixel| linear_from_srgb(Vec3::splat(f32::from(pixel[1]) / 255.0)).x).collect()
}

#[test]
fn smoothing_and_supersampling_bring_a_slanted_edge_near_its_coverage() {
    let mut rig = Rig::new();
    for angle in [0.12, 0.3, 1.4, 2.9, -1.1] {
        let exact = coverage(angle);
        let [aliased, smoothed, supersampled] = [(false, 1), (true, 1), (false, 4)]
            .map(|(antialias, factor)| difference(&light(&mut rig, angle, antialias, factor), &exact));
        assert!(
            smoothed < 0.5 * aliased && supersampled < 0.25 * aliased,
            "{angle}: {aliased} {smoothed} {supersampled}"
        );
    }
}

#[test]
fn an_edge_between_rows_of_pixels_stays_sharp() {
    assert!(worst(&light(&mut Rig::new(), 0.0, true, 1), &coverage(0.0)) < 1.0);
}

#[test]
fn only_the_tone_mapped_picture_is_smoothed() {
    let (Base { scene, .. }, mut rig) = (Base::new(Kind::Point), Rig::new());
    let [off, on] = [false, true].map(|antialias| {
        rig.settings.antialias = antialias;
        ((rig.luminance(&scene), rig.last_mask(None)), rig.offscreen.display().unwrap())
    });
    assert!(off.0 == on.0 && off.1 != on.1);
}

#[test]
fn an_opaque_scene_runs_no_pass_of_a_feature_that_it_lacks() {
    let mut rig = Rig::new();
    rig.settings.antialias = false;
    let passes = rig.offscreen.render(&Base::new(Kind::Point).scene, &rig.settings).unwrap().passes;
    let names = Vec::from_iter(passes.iter().map(|pass| pass.name));
    assert!(names.ends_with(&["lighting", "tonemap"]) && !names.contains(&"pose"), "{names:?}");
}
