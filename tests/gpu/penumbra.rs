//! The shadow of a straight edge against its closed form, and the settings that shape it.

use antumbra::glam::{DAffine3, DQuat, DVec3, UVec2, dvec3};
use antumbra::scene::{Light, Scene};
use antumbra::shadow::Quality;

use crate::fixtures::*;

const STRIP: UVec2 = UVec2::new(128, 64);

/// In pixels, by ∫ v(1 − v), which for a disc is 64 / 45π² of the width.
fn width(mask: &[f32]) -> f64 {
    let overlap: f32 = profile(mask, STRIP).iter().map(|v| v * (1.0 - v)).sum();
    f64::from(overlap) * 45.0 * std::f64::consts::PI.powi(2) / 64.0
}

/// 64 pixels to the penumbra, before the edit.
fn halfway(kind: Kind, edit: impl FnOnce(&mut Light)) -> Scene {
    let mut scene = Edge::HALFWAY.scene(kind, 0.2);
    let (id, _) = scene.lights().next().unwrap();
    scene.edit_light(id, edit).unwrap();
    scene
}

#[test]
fn a_penumbra_has_its_width_in_metres_and_the_profile_of_a_disc() {
    let (mut rig, mut limits) = (Rig::sized(STRIP), Limits::default());
    for kind in Kind::BOTH {
        for (plate_y, width_m) in [(0.1, 0.005), (1.0, 0.067), (2.0, 0.2)] {
            let edge = Edge { plate_y, ..Edge::HALFWAY };
            assert!((edge.width_m() - width_m).abs() < 5e-4);
            let scene = edge.scene(kind, edge.width_m());
            let (mask, expected) = (rig.mask(&scene), edge.mask(&scene, STRIP));
            let what = format!("{kind:?}, {width_m} m");
            limits.at_most(format!("{what}, width off by %"), 100.0 * (width(&mask) / 64.0 - 1.0).abs(), 10.0);
            limits.at_most(format!("{what}, profile"), worst(&profile(&mask, STRIP), &profile(&expected, STRIP)), 5.0);
        }
    }
}

#[test]
fn the_radius_sets_the_width_and_the_limits_bound_it() {
    let (mut rig, mut limits) = (Rig::sized(STRIP), Limits::default());
    for kind in Kind::BOTH {
        for (radius_m, least, most, pixels) in [
            (0.05, 0.0, 1.0, 32.0),
            (0.15, 0.0, 1.0, 96.0),
            (0.1, 0.0, 0.1, 32.0),
            (0.1, 0.3, 1.0, 96.0),
            (0.0, 0.1, 1.0, 32.0),
        ] {
            let edit = |light: &mut Light| {
                (light.radius_m, light.min_penumbra_m, light.max_penumbra_m) = (radius_m, least, most)
            };
            let off = 100.0 * (width(&rig.mask(&halfway(kind, edit))) / pixels - 1.0).abs();
            limits.at_most(format!("{kind:?}, radius {radius_m} within {least} to {most}, width off by %"), off, 10.0);
        }
    }
}

#[test]
fn strength_is_the_share_that_a_full_shadow_removes() {
    let mut rig = Rig::sized(STRIP);
    for kind in Kind::BOTH {
        let open = rig.luminance(&halfway(kind, |light| light.casts_shadow = false));
        for strength in [0.0, 0.3, 1.0] {
            let picture = rig.luminance(&halfway(kind, |light| light.shadow_strength = strength));
            assert_near(picture[0], open[0]);
            assert_near(picture[127], open[127] * (1.0 - strength));
        }
    }
}

#[test]
fn no_radius_or_the_hard_preset_gives_a_step() {
    let mut rig = Rig::sized(STRIP);
    for kind in Kind::BOTH {
        for (quality, radius_m) in [(Quality::Balanced, 0.0), (Quality::Hard, 0.1)] {
            rig.settings.shadows.quality = quality;
            let row = profile(&rig.mask(&halfway(kind, |light| light.radius_m = radius_m)), STRIP);
            let is_step = worst(&row[..62], &[1.0; 62]).max(worst(&row[66..], &[0.0; 62])) < 1.0;
            assert!(is_step, "{kind:?}, {quality:?}: {row:?}");
        }
    }
}

#[test]
fn no_edge_or_corner_of_the_cube_has_a_seam() {
    let (mut rig, mut limits) = (Rig::sized(STRIP), Limits::default());
    let signs = (0..27).map(|at| dvec3(f64::from(at % 3), f64::from(at / 3 % 3), f64::from(at / 9)) - 1.0);
    for toward in signs.filter(|signs| signs.length_squared() >= 2.0) {
        let mut scene = halfway(Kind::Point, |_| ());
        let expected = Edge::HALFWAY.mask(&scene, STRIP);
        // The twist lays the shadow's edge across the seam.
        let turn = DQuat::from_rotation_arc(DVec3::NEG_Y, toward.normalize()) * DQuat::from_rotation_y(0.5);
        scene.transform(DAffine3::from_quat(turn));
        let mask = rig.mask(&scene);
        limits.at_most(format!("{toward}, mean"), difference(&mask, &expected), 1.0);
        limits.at_most(format!("{toward}, worst"), worst(&mask, &expected), 8.0);
    }
}

#[test]
fn a_penumbra_is_smooth_across_a_seam_even_with_small_faces() {
    let (mut rig, mut limits) = (Rig::sized(STRIP), Limits::default());
    let edge = Edge { light_y: 2.0, radius_m: 0.2, plate_x: 1.02, plate_y: 1.0 };
    let scene = edge.scene(Kind::Point, 0.8);
    for budget_mib in [48, 1] {
        rig.settings.shadows.budget_mib = Some(budget_mib);
        let (found, expected) = (profile(&rig.mask(&scene), STRIP), profile(&edge.mask(&scene, STRIP), STRIP));
        let slopes = |row: &[f32]| Vec::from_iter(row.windows(2).map(|pair| pair[1] - pair[0]));
        limits.at_most(format!("{budget_mib} MiB, profile"), worst(&found, &expected), 8.0);
        limits.at_most(format!("{budget_mib} MiB, step"), worst(&slopes(&found), &slopes(&expected)), 2.0);

        let mut bare = floor();
        bare.add_light(Kind::Point.light(DVec3::Y * 2.0, DVec3::ZERO, 0.2)).unwrap();
        bare.look_down(DVec3::Y, 6.0);
        limits.at_most(format!("{budget_mib} MiB, bare floor"), worst(&rig.mask(&bare), &[1.0; 128 * 64]), 0.4);
    }
}
