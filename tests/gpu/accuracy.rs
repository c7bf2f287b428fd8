//! Masks against ray tracing.

use antumbra::glam::{DVec3, UVec2, Vec2, dvec3};
use antumbra::shadow::Quality;
use antumbra::shapes;

use crate::fixtures::*;

const WIDE: UVec2 = UVec2::new(256, 144);

#[test]
fn shadows_match_ray_tracing_and_each_preset_beats_the_one_before() {
    let (mut rig, mut limits) = (Rig::sized(WIDE), Limits::default());
    let mut leaks = Vec::new();
    let presets = [Quality::Hard, Quality::Fast, Quality::Balanced, Quality::High];
    let mut errors = [0.0; 4];
    for (name, make) in GALLERY {
        let scene = make();
        let reference = trace(&scene, WIDE);
        for (quality, error) in presets.into_iter().zip(&mut errors) {
            rig.settings.shadows.quality = quality;
            let score = reference.score(&rig.mask(&scene));
            *error += score.error / GALLERY.len() as f64;
            if quality == Quality::Balanced {
                limits.at_most(format!("{name}, error"), score.error, 0.6);
                limits.at_most(format!("{name}, acne"), score.acne, 0.03);
                leaks.push(score.leak);
            }
        }
    }
    limits.at_most("mean leak", leaks.iter().sum::<f64>() / leaks.len() as f64, 0.3);
    for at in 1..4 {
        limits.at_most(format!("{:?}, mean error", presets[at]), errors[at], errors[at - 1]);
    }
}

#[test]
fn no_light_leaks_along_a_crease() {
    let (mut rig, mut limits) = (Rig::sized(WIDE), Limits::default());
    for kind in Kind::BOTH {
        for (radius_m, position) in
            [(0.0, dvec3(4.0, 4.0, 3.0)), (0.1, dvec3(4.0, 4.0, 3.0)), (0.05, dvec3(2.1, 1.0, 1.0))]
        {
            let (mut scene, corner) = (room(), dvec3(2.0, 0.0, 2.0));
            scene.add_light(kind.light(position, corner, radius_m)).unwrap();
            scene.look(dvec3(0.8, 0.9, 0.6), corner);
            let (reference, mask) = (trace(&scene, WIDE), rig.mask(&scene));
            // Only the pixels that a score leaves out.
            let dark =
                reference.visibility.iter().zip(&reference.scored).map(|(&seen, &scored)| !scored && seen == 0.0);
            let leaks = dark.zip(mask).filter(|&(dark, _)| dark).map(|(_, seen)| f32::from(seen > 0.05));
            let what = format!("{kind:?} of radius {radius_m} at {position}, % of crease pixels");
            limits.at_most(what, 100.0 * mean(&Vec::from_iter(leaks)), 0.3);
        }
    }
}

#[test]
fn a_smooth_shaded_low_polygon_sphere_has_no_faceted_terminator() {
    let (size, mut limits) = (UVec2::splat(128), Limits::default());
    let mut rig = Rig::sized(size);
    for kind in Kind::BOTH {
        for radius_m in [0.0, 0.1] {
            let mut scene = floor();
            let ball = scene.put(shapes::sphere(1.0, 12), DVec3::Y);
            scene.add_light(kind.light(dvec3(5.0, 2.0, 1.3), DVec3::Y, radius_m)).unwrap();
            scene.look_down(DVec3::Y * 3.0, 1.2);
            let [shadowed, smooth] = [true, false].map(|receives| {
                scene.edit_instance(ball, |ball| ball.receives_shadow = receives).unwrap();
                let picture = rig.luminance(&scene);
                let steps = |at: usize| Vec2::new(picture[at + 1].y, picture[at + 128].y) - picture[at].y;
                (0..127 * 128).filter(|at| at % 128 < 127).map(|at| steps(at).length()).fold(0.0, f32::max)
            });
            let what = format!("{kind:?} of radius {radius_m}, the steepest step over that with no shadow");
            limits.at_most(what, (shadowed / smooth).into(), 3.0);
        }
    }
}
