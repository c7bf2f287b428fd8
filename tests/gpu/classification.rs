//! Skipping the filter, and running out of mask, change no shadow.

use antumbra::glam::{DVec3, UVec2, Vec2, Vec3, dvec3};
use antumbra::scene::{Light, Scene};
use antumbra::shadow::ShadowStats;
use antumbra::shapes;

use crate::fixtures::*;

#[test]
fn classification_changes_no_pixel() {
    let size = UVec2::new(256, 144);
    let (mut rig, mut every_tile, mut limits) = (Rig::sized(size), Rig::sized(size), Limits::default());
    every_tile.settings.shadows.shortcuts.classification = false;
    for (name, scene) in GALLERY.map(|(name, make)| (name, make())).into_iter().chain([("hall", hall(8, false).scene)])
    {
        let (skipping, filtering) = (rig.render(&scene), every_tile.render(&scene));
        assert!(skipping.tiles_filtered < filtering.tiles_filtered && filtering.tiles_overflowed == 0, "{name}");
        limits.at_most(name, worst(&rig.last_mask(None), &every_tile.last_mask(None)), 100.0 / 255.0);
    }
}

#[test]
fn a_bare_floor_seen_and_lit_at_a_slant_skips_the_filter() {
    let (mut rig, mut limits) = (Rig::sized(UVec2::new(1280, 720)), Limits::default());
    for kind in Kind::BOTH {
        let mut scene = floor();
        scene.add_light(kind.light(dvec3(4.0, 1.5, -1.0), DVec3::ZERO, 0.1)).unwrap();
        scene.look(dvec3(-1.0, 2.0, 5.0), DVec3::ZERO);
        let stats = rig.render(&scene);
        let share = stats.tiles_filtered as f64 / (stats.tiles_lit + stats.tiles_filtered) as f64;
        limits.at_most(format!("{kind:?}, % filtered"), 100.0 * share, 5.0);
    }
}

#[test]
fn a_mask_that_overflows_loses_no_light_or_shadow() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    let mut scene = Base::new(Kind::Point).scene;
    for at in 1..8 {
        let (sin, cos) = (0.3 * at as f64 - 1.2).sin_cos();
        scene.add_light(Kind::BOTH[at % 2].light(dvec3(2.0 * cos, 2.5, 2.0 * sin), DVec3::ZERO, 0.2)).unwrap();
    }
    let mut draw = |mask_share| {
        rig.settings.shadows.mask_share = mask_share;
        let brightness = Vec::from_iter(rig.luminance(&scene).iter().map(|pixel| pixel.y));
        (rig.render(&scene), brightness, Vec::from_iter(scene.lights().map(|(id, _)| rig.last_mask(Some(id)))))
    };
    let (ample, brightness, masks) = draw(None);
    assert_eq!(ample.tiles_overflowed, 0);
    for (full, share, lists_fit) in [("blocks", 0.0025, true), ("lists", 0.0, false)] {
        let (stats, found, found_masks) = draw(Some(share));
        assert!(
            stats.tiles_overflowed > 0 && (stats.tiles_lit > ample.tiles_lit / 4) == lists_fit,
            "{full}: {stats:?}"
        );
        limits.at_most(format!("{full}, luminance"), difference(&found, &brightness) / mean(&brightness), 1.0);
        for (light, (found, expected)) in found_masks.iter().zip(&masks).enumerate() {
            // The mask filters each of eight lights more coarsely than it would one alone.
            limits.at_most(format!("{full}, light {light}"), difference(found, expected), 2.0);
        }
    }
}

#[test]
fn a_mask_that_overflows_gives_the_same_picture_in_every_run() {
    let (size, scene) = (UVec2::new(320, 180), hall(16, false).scene);
    // From too few blocks to too few pairs.
    for share in [0.02, 0.01, 0.006] {
        let draw = || {
            let mut rig = Rig::sized(size);
            rig.settings.shadows.mask_share = Some(share);
            (rig.render(&scene), rig.offscreen.luminance().unwrap())
        };
        let first = draw();
        assert!(first.0.tiles_overflowed > 0 && first.0.tiles_filtered > 0, "{share}: {:?}", first.0);
        assert!((0..2).all(|_| draw() == first), "{share}");
    }
}

#[test]
fn a_light_in_the_gap_behind_an_edge_is_not_listed() {
    let (mut rig, mut scene) = (Rig::new(), Scene::new());
    // Every tile shows a near slat and the far wall.
    for slat in -16..16 {
        scene.put(shapes::cuboid(Vec3::new(0.1, 0.01, 8.0)), dvec3(0.25 * f64::from(slat) + 0.125, 20.0, 0.0));
    }
    scene.put(shapes::plane(Vec2::splat(20.0)), DVec3::ZERO);
    scene.look_down(21.0 * DVec3::Y, 3.0);
    let light = scene.add_light(Light { range_m: 5.0, ..Light::point(10.0 * DVec3::Y, 1.0) }).unwrap();
    let pairs = |stats: ShadowStats| stats.tiles_lit + stats.tiles_dark + stats.tiles_filtered;
    assert_eq!(pairs(rig.render(&scene)), 0);
    scene.edit_light(light, |light| light.range_m = 15.0).unwrap();
    assert_eq!(pairs(rig.render(&scene)), u64::from((SIZE / 8).element_product()));
}

#[test]
fn many_lights_without_a_range_fit_the_mask() {
    let (mut rig, mut scene) = (Rig::sized(UVec2::new(448, 256)), hall(48, false).scene);
    for id in Vec::from_iter(scene.lights().map(|(id, _)| id)) {
        scene.edit_light(id, |light| light.range_m = f32::INFINITY).unwrap();
    }
    assert_eq!(rig.render(&scene).tiles_overflowed, 0);
}
