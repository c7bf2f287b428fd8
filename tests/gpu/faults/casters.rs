//! Casters that are near the light, out of view, cut out or mirrored.

use antumbra::glam::{Affine2, DAffine3, DVec3, Vec2, Vec4, dvec3};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

#[test]
fn a_plate_just_under_a_far_reaching_light_casts() {
    let mut rig = Rig::new();
    for kind in Kind::BOTH {
        for gap in [0.02, 0.1, 0.4] {
            let mut scene = floor();
            scene.put(shapes::plane(Vec2::splat(2.0 * gap as f32)), DVec3::Y * (3.0 - gap));
            scene.add_light(Light { range_m: 500.0, ..kind.light(DVec3::Y * 3.0, DVec3::ZERO, 0.01) }).unwrap();
            scene.look_down(DVec3::Y, 1.0);
            assert_eq!(mean(&rig.mask(&scene)), 0.0, "{kind:?}, {gap} m");
        }
    }
}

#[test]
fn a_bulb_that_is_excluded_or_inside_the_light_blocks_nothing() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let expected = rig.mask(&Base::new(kind).scene);
        for (radius_m, casts, blocks) in
            [(0.02, true, false), (0.049, true, false), (0.1, false, false), (0.1, true, true)]
        {
            let mut scene = Base::new(kind).scene;
            let bulb = scene.put(shapes::sphere(radius_m, 16), Base::LIGHT);
            scene.edit_instance(bulb, |bulb| bulb.casts_shadow = casts).unwrap();
            let (mask, what) = (rig.mask(&scene), format!("{kind:?}, a bulb of {radius_m} m"));
            if blocks { assert!(mean(&mask) < 0.2, "{what}") } else { limits.same(what, &mask, &expected) }
        }
    }
}

#[test]
fn a_surface_that_receives_nothing_stays_lit() {
    let mut rig = Rig::new();
    for kind in Kind::BOTH {
        let mut scene = Base::new(kind).scene;
        let (floor, _) = scene.instances().next().unwrap();
        scene.edit_instance(floor, |floor| floor.receives_shadow = false).unwrap();
        scene.look_down(dvec3(-1.5, 0.1, 0.0), 1.0);
        assert_eq!(mean(&rig.mask(&scene)), 1.0, "{kind:?}");
    }
}

#[test]
fn a_caster_out_of_view_casts_and_its_shadow_follows_it_into_another_face() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let mut base = Base::new(kind);
        for (shift, shadow_x) in [(0.0, -1.4), (5.0, 6.4)] {
            base.edit_light(|light| *light = kind.light(Base::LIGHT, DVec3::X * 2.5, 0.05));
            let (mut moved, id) = (cube(1.0), base.scene.instance(base.cube).unwrap().mesh);
            moved.positions.iter_mut().for_each(|position| position.x += shift);
            base.scene.replace_mesh(id, Mesh::new(moved).unwrap()).unwrap();
            base.scene.look_down(dvec3(shadow_x, 2.0, 0.5), 1.2);
            let reference = trace(&base.scene, SIZE);
            assert!(mean(&reference.visibility) < 0.9);
            limits.at_most(format!("{kind:?}, {shift} m"), reference.score(&rig.mask(&base.scene)).error, 1.0);
        }
    }
}

#[test]
fn a_shadow_has_the_holes_of_its_surface() {
    type Cut = fn(&mut Material, &mut MeshData);
    let cuts: [(&str, Cut); 5] = [
        ("texture", |_, _| ()),
        ("factor", |material, _| material.base_color.w = 0.9),
        ("vertices", |_, mesh| {
            mesh.colors = mesh.positions.iter().map(|at| Vec4::ONE.with_w(1.0 + at.x / 3.0)).collect()
        }),
        ("transform", |material, _| {
            let slot = material.base_color_texture.as_mut().unwrap();
            slot.transform = Affine2::from_scale_angle_translation(Vec2::new(1.3, 0.7), 0.4, Vec2::splat(-0.3));
            slot.sampler.wrap = [Wrap::Mirror, Wrap::Clamp];
        }),
        ("second UVs", |material, mesh| {
            mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| uv * 0.6).collect();
            let slot = material.base_color_texture.as_mut().unwrap();
            (slot.uv_set, slot.sampler.magnify) = (1, Filter::Nearest);
        }),
    ];
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        for (name, cut) in cuts {
            let (mut scene, mut mesh) = (floor(), shapes::plane(Vec2::splat(2.0)));
            let mut material =
                Material { alpha: AlphaMode::Mask { cutoff: 0.55 }, ..Material::linear([1.0, 0.0, 0.0].into()) };
            material.base_color_texture = Some(scene.add_texture(checker(4)).into());
            cut(&mut material, &mut mesh);
            scene.place(mesh, material, DAffine3::from_translation(DVec3::Y * 2.0));
            scene.add_light(kind.light(DVec3::Y * 4.0, DVec3::ZERO, 0.0)).unwrap();
            // From the light, the red surface fills the picture as its shadow, twice the size, does from below.
            let lens = Projection::Perspective { y_fov: 2.0 * 0.35f64.atan() };
            scene.set_camera(Camera { projection: lens, ..Camera::looking_at(DVec3::Y * 4.0, DVec3::ZERO) }).unwrap();
            let holes = Vec::from_iter(rig.luminance(&scene).iter().map(|at| f32::from(at.x <= at.y * 1.5)));
            scene.look_down(DVec3::Y, 2.8);
            let (what, reference) = (format!("{kind:?}, {name}"), trace(&scene, SIZE));
            assert!((0.2..0.95).contains(&mean(&holes)), "{what}");
            limits.at_most(format!("{what}, rays"), difference(&reference.visibility, &holes), 0.3);
            let wrong =
                rig.mask(&scene).into_iter().zip(holes).map(|(seen, hole)| f32::from((seen - hole).abs() > 0.9));
            limits.at_most(format!("{what}, % of pixels reversed"), 100.0 * mean(&Vec::from_iter(wrong)), 0.3);
        }
    }
}

#[test]
fn mirroring_a_caster_changes_no_shadow() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let mut base = Base::new(kind);
        let (expected, material) = (rig.mask(&base.scene), base.scene.instance(base.cube).unwrap().material);
        base.edit_cube(|cube| cube.world_from_object.matrix3.x_axis *= -1.0);
        for double_sided in [false, true] {
            base.scene.edit_material(material, |material| material.double_sided = double_sided).unwrap();
            limits.same(format!("{kind:?}, double-sided {double_sided}"), &rig.mask(&base.scene), &expected);
        }
    }
}

#[test]
fn a_closed_room_shuts_light_in_and_out_whichever_way_it_is_wound() {
    let mut rig = Rig::new();
    for (kind, inside_out) in Kind::BOTH.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        // The light is in the room and the eye outside, or the other way round.
        for (light, eye) in [(dvec3(0.5, 2.0, 0.0), dvec3(4.0, 0.5, 0.0)), (dvec3(0.5, 5.0, 0.0), dvec3(0.0, 0.5, 0.0))]
        {
            let (mut scene, mut room) = (floor(), cube(4.0));
            if inside_out {
                room.indices.reverse();
            }
            scene.put(room, DVec3::Y);
            scene.add_light(kind.light(light, eye.with_y(0.0), 0.05)).unwrap();
            scene.look_down(eye, 2.0);
            assert_eq!(mean(&rig.mask(&scene)), 0.0, "{kind:?} at {light}, inside out: {inside_out}");
        }
    }
}
