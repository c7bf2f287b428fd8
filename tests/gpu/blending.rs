//! Surfaces that can be seen through: what they let by, how they are lit, and what they cast.

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, dvec3, vec3};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

const ODD: UVec2 = UVec2::splat(9);

fn veil(alpha: f32) -> Material {
    Material { base_color: Vec3::ONE.extend(alpha), alpha: AlphaMode::Blend, ..Material::default() }
}

fn glass(transmission: f32) -> Material {
    Material { transmission, roughness: 0.3, ..Material::default() }
}

fn sheet(scene: &mut Scene, side_m: f32, material: Material, height_m: f64) -> InstanceId {
    scene.place(shapes::plane(Vec2::splat(side_m)), material, DAffine3::from_translation(DVec3::Y * height_m))
}

fn dark() -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(None);
    scene.look_down(DVec3::Y * 5.0, 1.0);
    scene
}

#[test]
fn layers_cover_one_another_from_back_to_front_and_beyond_half_floats() {
    let mut scene = dark();
    // The last is behind the opaque one.
    for (height_m, alpha, emissive) in
        [(2.0, 0.25, Vec3::X), (1.0, 0.5, Vec3::Y), (3.0, 0.2, Vec3::Z), (-1.0, 0.9, Vec3::ONE)]
    {
        sheet(&mut scene, 2.0, Material { emissive: emissive * 1e6, ..veil(alpha) }, height_m);
    }
    sheet(&mut scene, 2.0, Material { emissive: Vec3::splat(1e6), ..Material::default() }, 0.0);
    let expected = Vec3::ONE.lerp(Vec3::Y, 0.5).lerp(Vec3::X, 0.25).lerp(Vec3::Z, 0.2) * 1e6;
    assert_near(centre(&Rig::sized(ODD).luminance(&scene)), expected);
}

#[test]
fn the_far_side_of_a_double_sided_shape_is_behind_its_near_side() {
    let mut scene = dark();
    let shape = cube(2.0);
    let colors = shape.positions.iter().map(|at| if at.y > 0.0 { Vec3::X } else { Vec3::Y }.extend(1.0)).collect();
    let material = Material { emissive: Vec3::ONE, double_sided: true, ..veil(0.5) };
    scene.place(MeshData { colors, ..shape }, material, DAffine3::IDENTITY);
    assert_near(centre(&Rig::sized(ODD).luminance(&scene)), vec3(0.5, 0.25, 0.0));
}

#[test]
fn glass_tints_what_is_behind_it_and_keeps_its_highlight() {
    let (mut scene, mut rig, tint) = (dark(), Rig::sized(ODD), vec3(1.0, 0.5, 0.25));
    let pane = Material { base_color: tint.extend(1.0), ..glass(1.0) };
    sheet(&mut scene, 2.0, pane.clone(), 0.0);
    let behind = sheet(&mut scene, 2.0, Material { emissive: Vec3::ONE, ..Material::default() }, -1.0);
    // 4% is mirrored at normal incidence.
    assert_near(centre(&rig.luminance(&scene)), tint * 0.96);

    scene.remove_instance(behind).unwrap();
    scene.add_light(Light::point(DVec3::Y * 10.0, 100.0)).unwrap();
    let black = Material { base_color: Vec3::ZERO.extend(1.0), ..pane };
    assert_near(centre(&rig.luminance(&scene)), reflected(&black, Vec3::Y, Vec3::Y, Vec3::Y));
}

#[test]
fn a_blended_floor_has_the_light_and_the_soft_shadow_of_an_opaque_one() {
    let [point, spot] = Kind::BOTH.map(|kind| kind.light(dvec3(0.3, 6.0, 0.0), DVec3::ZERO, 0.3));
    let kind = LightKind::Directional { direction: vec3(0.05, -1.0, 0.0), angular_radius: 0.1 };
    for light in [point, spot, Light { kind, ..Light::directional(Vec3::NEG_Y, 2.7) }] {
        let kind = light.kind;
        let picture = |material| {
            let mut scene = Scene::new();
            sheet(&mut scene, 20.0, material, 0.0);
            scene.put(cube(1.0), DVec3::Y * 3.0);
            // More than one word of light bits, all but the last out of reach.
            for _ in 0..40 {
                scene.add_light(Light { range_m: 0.5, ..Light::point(DVec3::Y, 1.0) }).unwrap();
            }
            scene.add_light(light.clone()).unwrap();
            scene.look_down(DVec3::Y * 2.0, 4.0);
            Vec::from_iter(Rig::new().luminance(&scene).iter().map(|pixel| pixel.y))
        };
        let (opaque, blended) = (picture(Material::default()), picture(veil(0.25)));
        let blended = Vec::from_iter(blended.iter().map(|value| value / 0.25));
        assert!(opaque.iter().filter(|value| (0.2..0.6).contains(*value)).count() > 300, "there is a penumbra");
        assert!(difference(&blended, &opaque) < 1.0, "{kind:?}: {}", difference(&blended, &opaque));
    }
}

#[test]
fn a_surface_casts_where_it_stops_half_of_the_light() {
    let (mut scene, mut rig) = (floor(), Rig::sized(ODD));
    let id = sheet(&mut scene, 2.0, Material::default(), 1.0);
    let id = scene.instance(id).unwrap().material;
    scene.add_light(Light::point(DVec3::Y * 3.0, 100.0)).unwrap();
    scene.look_down(DVec3::Y * 0.5, 1.0);
    let faint = scene.add_texture(Texture::new("alpha 0.6", 1, 1, vec![153; 4]).unwrap());
    let textured = |alpha| Material { base_color_texture: Some(faint.into()), ..veil(alpha) };
    for (material, casts) in [
        (veil(0.55), true),
        (veil(0.45), false),
        (glass(0.45), true),
        (glass(1.0), false),
        (Material { transmission: 0.2, ..veil(0.7) }, true),
        (Material { transmission: 0.4, ..veil(0.7) }, false),
        (textured(0.9), true),
        (textured(0.8), false),
    ] {
        scene.edit_material(id, |edited| *edited = material.clone()).unwrap();
        assert_eq!(centre(&rig.mask(&scene)), f32::from(!casts), "{material:?}");
    }
}

#[test]
fn the_shadow_view_looks_through_blended_surfaces() {
    let (Base { mut scene, .. }, mut rig) = (Base::new(Kind::Point), Rig::new());
    let without = rig.mask(&scene);
    let id = sheet(&mut scene, 20.0, veil(0.4), 1.5);
    scene.edit_instance(id, |instance| instance.receives_shadow = false).unwrap();
    assert!(difference(&rig.mask(&scene), &without) < SAME);
}
