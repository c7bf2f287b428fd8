//! Cones that are wide, or that lie along an axis.

use antumbra::glam::{DAffine3, DQuat, DVec3, UVec2, Vec3, dvec3};
use antumbra::scene::{Light, LightKind};
use antumbra::shapes;

use crate::fixtures::*;

#[test]
fn inside_its_cone_a_wide_spot_has_a_point_lights_shadows() {
    // The two have different texels and tap patterns, which differ most at edges, so edges must be few.
    let (mut rig, mut limits) = (Rig::sized(UVec2::new(640, 480)), Limits::default());
    let position = DVec3::Y * 3.0;
    for (degrees, post_x) in
        [(45f32, 0.5), (80.0, 0.5), (80.0, 8.0), (89.0, 0.5), (89.0, 8.0), (90.0, 0.5), (90.0, 8.0)]
    {
        let spot = Light::spot(position, Vec3::NEG_Y, 100.0, 0.0, degrees.to_radians());
        let [found, expected] = [spot, Light::point(position, 100.0)].map(|light| {
            let mut scene = floor();
            scene.put(shapes::cuboid(Vec3::new(0.3, 1.0, 0.3)), dvec3(post_x, 0.5, 0.0));
            scene.add_light(light).unwrap();
            scene.look_down(dvec3(post_x + 0.4, 1.5, 0.0), 1.5);
            rig.mask(&scene)
        });
        limits.same(format!("{degrees}°, a post at {post_x} m"), &found, &expected);
    }
}

#[test]
fn a_spot_along_an_axis_or_next_to_one_casts() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        for aim in [axis, axis + axis.any_orthonormal_vector() * 1e-7] {
            let mut scene = Edge::HALFWAY.scene(Kind::Spot, 1.0);
            let (expected, (id, _)) = (Edge::HALFWAY.mask(&scene, SIZE), scene.lights().next().unwrap());
            scene.transform(DAffine3::from_quat(DQuat::from_rotation_arc(DVec3::NEG_Y, axis.into())));
            let edit = |light: &mut Light| {
                let LightKind::Spot { direction, .. } = &mut light.kind else { unreachable!() };
                *direction = aim;
            };
            scene.edit_light(id, edit).unwrap();
            limits.at_most(aim, difference(&rig.mask(&scene), &expected), 0.6);
        }
    }
}

#[test]
fn a_narrow_spot_takes_one_face_even_with_a_caster_beside_it() {
    let (size, mut limits) = (UVec2::new(256, 192), Limits::default());
    let mut rig = Rig::sized(size);
    for gap_m in [0.1, 0.2, 0.4] {
        let (mut scene, position) = (floor(), DVec3::Y * 2.0);
        // It stands just outside the cone, so only its penumbra falls inside.
        scene.put(shapes::cuboid(Vec3::new(0.02, 0.1, 2.0)), position + dvec3(gap_m, -0.9 * gap_m + 0.05, 0.0));
        scene.put(cube(0.4), dvec3(-0.3, 0.5, 0.0));
        let spot = Light::spot(position, Vec3::NEG_Y, 100.0, 0.5, 42f32.to_radians());
        scene.add_light(Light { radius_m: 0.05, ..spot }).unwrap();
        scene.look_down(DVec3::Y * 0.2, 3.0);
        assert_eq!(rig.render(&scene).faces_drawn, 1, "{gap_m} m");
        limits.at_most(format!("{gap_m} m, error"), trace(&scene, size).score(&rig.last_mask(None)).error, 0.6);
    }
}
