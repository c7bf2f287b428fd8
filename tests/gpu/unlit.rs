//! Unlit materials, points and lines.

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, vec3};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

const ODD: UVec2 = UVec2::splat(9);
const CODES: [u8; 3] = [255, 128, 20];

fn authored() -> Material {
    Material::srgb(Vec3::from(CODES.map(f32::from)) / 255.0)
}

fn stage() -> Scene {
    let mut scene = Scene::new();
    scene.add_light(Light::point(DVec3::Y * 10.0, 100.0)).unwrap();
    scene.look_down(DVec3::Y * 3.0, 9.0);
    scene
}

fn shown(rig: &mut Rig, scene: &Scene) -> Vec<[u8; 3]> {
    rig.render(scene);
    rig.offscreen.display().unwrap().pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect()
}

#[test]
fn an_unlit_colour_is_as_authored_at_any_exposure() {
    let mut rig = Rig::sized(ODD);
    for alpha in [AlphaMode::Opaque, AlphaMode::Blend] {
        let mut scene = stage();
        scene.place(shapes::plane(Vec2::splat(5.0)), Material { unlit: true, alpha, ..authored() }, DAffine3::IDENTITY);
        scene.put(shapes::plane(Vec2::splat(9.0)), DVec3::NEG_Y);
        for exposure in [None, Some(1e-6), Some(1e6)] {
            rig.settings.exposure = exposure;
            assert_eq!(centre(&shown(&mut rig, &scene)), CODES, "{alpha:?} at {exposure:?}");
        }
    }
}

#[test]
fn a_veil_dims_an_unlit_surface_behind_it() {
    let mut scene = stage();
    scene.place(shapes::plane(Vec2::splat(5.0)), Material { unlit: true, ..Material::default() }, DAffine3::IDENTITY);
    let veil =
        Material { base_color: Vec3::X.extend(0.5), alpha: AlphaMode::Blend, unlit: true, ..Material::default() };
    scene.place(shapes::plane(Vec2::splat(5.0)), veil, DAffine3::from_translation(DVec3::Y));
    // Half of white is the sRGB code 187.5.
    let [red, green, blue] = centre(&shown(&mut Rig::sized(ODD), &scene));
    assert!(red == 255 && (187..=188).contains(&green) && blue == green, "{red} {green} {blue}");
}

#[test]
fn points_and_lines_are_a_pixel_wide_and_unlit_without_normals() {
    let mut rig = Rig::sized(ODD);
    rig.settings.antialias = false;
    for alpha in [AlphaMode::Opaque, AlphaMode::Blend] {
        for (topology, reach_m, pixels) in
            [(Topology::Points, 2.0, vec![38, 42]), (Topology::Lines, 9.0, (36..45).collect())]
        {
            let (mut scene, positions) = (stage(), vec![Vec3::NEG_X * reach_m, Vec3::X * reach_m]);
            let mesh = MeshData { positions, indices: vec![0, 1], topology, ..MeshData::default() };
            scene.place(mesh, Material { alpha, ..authored() }, DAffine3::IDENTITY);
            let expected = Vec::from_iter((0..81).map(|at| if pixels.contains(&at) { CODES } else { [0; 3] }));
            assert_eq!(shown(&mut rig, &scene), expected, "{topology:?}, {alpha:?}");
        }
    }
}

#[test]
fn a_line_with_normals_is_lit_and_can_be_hidden() {
    let (mut scene, mut rig, normal) = (stage(), Rig::sized(ODD), vec3(0.0, 0.8, 0.6));
    let (positions, normals) = (vec![Vec3::NEG_X * 9.0, Vec3::X * 9.0], vec![normal; 2]);
    let line = MeshData { positions, normals, indices: vec![0, 1], topology: Topology::Lines, ..MeshData::default() };
    scene.place(line, authored(), DAffine3::IDENTITY);
    assert_near(centre(&rig.luminance(&scene)), reflected(&authored(), normal, Vec3::Y, Vec3::Y));
    let cover = Material { unlit: true, ..Material::linear(Vec3::Z) };
    scene.place(shapes::plane(Vec2::ONE), cover, DAffine3::from_translation(DVec3::Y));
    assert_near(centre(&rig.luminance(&scene)), Vec3::Z);
}
