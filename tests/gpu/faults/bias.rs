//! What a depth bias gets wrong elsewhere: acne, gaps, leaks and darkening.

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, dvec3, vec3};
use antumbra::scene::Material;
use antumbra::shapes;

use crate::fixtures::*;

#[test]
fn a_light_just_above_the_floor_gives_no_acne() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        for radius_m in [0.0, 0.02, 0.05] {
            let mut scene = floor();
            scene.add_light(kind.light(dvec3(2.0, 0.05, 0.0), DVec3::ZERO, radius_m)).unwrap();
            scene.look(dvec3(-2.0, 3.0, 4.0), DVec3::ZERO);
            let acne = Vec::from_iter(rig.mask(&scene).into_iter().map(|seen| f32::from(seen < 0.95)));
            limits.at_most(format!("{kind:?} of radius {radius_m}"), 100.0 * mean(&acne), 0.03);
        }
    }
}

#[test]
fn a_cards_shadow_starts_at_its_foot() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        for distance in [2.0, 10.0, 50.0] {
            let mut scene = floor();
            scene.put(shapes::cuboid(vec3(0.02, 0.5, 1.0)), dvec3(0.01, 0.25, 0.0));
            scene.add_light(kind.light(dvec3(0.8, 0.6, 0.0) * distance, DVec3::ZERO, 0.05)).unwrap();
            // 2 mm to a pixel. The card's foot is at the middle, and the shadow to its left.
            scene.look_down(DVec3::Y, 0.192);
            let gap = profile(&rig.mask(&scene), SIZE)[..64].iter().filter(|&&seen| seen > 0.05).count();
            limits.at_most(format!("{kind:?} from {distance} m, the gap in pixels"), gap as f64, 1.0);
        }
    }
}

#[test]
fn a_closed_room_lets_no_light_out() {
    // Texels follow pixels, so the walls must be thicker than a pixel.
    let (mut rig, mut limits) = (Rig::sized(UVec2::new(800, 600)), Limits::default());
    for kind in Kind::BOTH {
        for eye in [dvec3(6.0, 4.0, 5.0), dvec3(2.8, 0.6, 0.8)] {
            let (mut scene, foot) = (room(), dvec3(2.0, 0.0, 0.0));
            let id = scene.add_light(kind.light(dvec3(1.89, 1.0, 0.0), foot + DVec3::X, 0.05)).unwrap();
            scene.look(eye, foot);
            assert!(trace(&scene, SIZE).coded().iter().all(|&code| code <= 1), "rays find light outside");
            let [found, open] = [true, false].map(|casts| {
                scene.edit_light(id, |light| light.casts_shadow = casts).unwrap();
                rig.luminance(&scene).iter().map(|pixel| pixel.y).fold(0.0, f32::max)
            });
            limits.at_most(
                format!("{kind:?} from {eye}, % of the unshadowed peak"),
                (100.0 * found / open).into(),
                1.0,
            );
        }
    }
}

#[test]
fn a_one_sided_wall_blocks_light_from_either_side() {
    let mut rig = Rig::new();
    for kind in Kind::BOTH {
        for scale in [DVec3::ONE, dvec3(-1.0, -1.0, 1.0), dvec3(-1.0, 1.0, 1.0), dvec3(1.0, -1.0, 1.0)] {
            let mut scene = floor();
            let transform = DAffine3::from_translation(DVec3::Y) * DAffine3::from_scale(scale);
            scene.place(shapes::plane(Vec2::splat(4.0)), Material::default(), transform);
            scene.add_light(kind.light(DVec3::Y * 2.0, DVec3::ZERO, 0.05)).unwrap();
            scene.look_down(DVec3::Y * 0.5, 2.0);
            assert_eq!(mean(&rig.mask(&scene)), 0.0, "{kind:?}, scaled by {scale}");
        }
    }
}

#[test]
fn a_wide_light_darkens_nothing_that_rays_find_fully_lit() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let mut ball = floor();
        ball.put(shapes::sphere(0.6, 48), dvec3(-1.0, 0.6, -1.0));
        for (name, mut scene) in [("floor", floor()), ("sphere", ball), ("corner", room())] {
            let id = scene.add_light(kind.light(dvec3(0.5, 2.0, 0.0), dvec3(-1.5, 0.5, -1.5), 0.0)).unwrap();
            scene.look(dvec3(0.8, 1.6, 1.0), dvec3(-1.5, 0.4, -1.5));
            for radius_m in [0.0, 0.1, 0.5] {
                scene.edit_light(id, |light| light.radius_m = radius_m).unwrap();
                let acne = trace(&scene, SIZE).score(&rig.mask(&scene)).acne;
                limits.at_most(format!("{kind:?} of radius {radius_m}, {name}"), acne, 0.03);
            }
        }
    }
}
