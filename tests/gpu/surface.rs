//! Each clause of the one surface, on a 2 m square seen from above.

use antumbra::glam::{Affine2, DAffine3, DVec3, UVec2, Vec2, Vec3, Vec4, dvec3, vec3, vec4};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

const ODD: UVec2 = UVec2::splat(9);
/// Off every axis, so that any wrong normal shows.
const TO_LIGHT: Vec3 = vec3(0.48, 0.8, 0.36);
/// The sRGB codes 188, 137 and 255, decoded.
const DECODED: Vec3 = vec3(0.5029, 0.2502, 1.0);

fn square() -> MeshData {
    shapes::plane(Vec2::splat(2.0))
}

fn colored(color: Vec4) -> MeshData {
    MeshData { colors: vec![color; 4], ..square() }
}

/// 1 lux arrives at the origin, along [`TO_LIGHT`].
fn stage() -> Scene {
    let mut scene = Scene::new();
    scene.add_light(Light::point(TO_LIGHT.as_dvec3() * 10.0, 100.0)).unwrap();
    scene.look_down(DVec3::Y * 3.0, 2.0);
    scene
}

fn lit(material: &Material, normal: Vec3) -> Vec3 {
    reflected(material, normal.normalize(), Vec3::Y, TO_LIGHT)
}

fn texel(scene: &mut Scene, rgba: [u8; 4]) -> Option<TextureRef> {
    Some(scene.add_texture(Texture::new("texel", 1, 1, rgba.into()).unwrap()).into())
}

fn shown(rig: &mut Rig, scene: &mut Scene, mesh: MeshData, material: Material, transform: DAffine3) -> Vec<Vec3> {
    let id = scene.place(mesh, material, transform);
    let picture = rig.luminance(scene);
    scene.remove_instance(id).unwrap();
    picture
}

/// The middle row of a square that emits a texture, in the dark.
fn emitted(rig: &mut Rig, texture: Texture, sampler: Sampler, transform: Affine2) -> Vec<f32> {
    let mut scene = Scene::new();
    scene.add_light(Light::point(DVec3::Y, 0.0)).unwrap();
    scene.look_down(DVec3::Y, 2.0);
    let emissive_texture = Some(TextureRef { sampler, transform, ..scene.add_texture(texture).into() });
    let material = Material { emissive: Vec3::ONE, emissive_texture, ..Material::default() };
    shown(rig, &mut scene, square(), material, DAffine3::IDENTITY)[36..45].iter().map(|pixel| pixel.x).collect()
}

#[test]
fn base_colour_is_the_factor_times_the_decoded_texture_times_the_raw_vertex_colour() {
    let (mut scene, factor, vertex) = (stage(), vec3(0.8, 0.9, 0.5), vec3(0.5, 1.6, 3.0));
    let material = Material { base_color_texture: texel(&mut scene, [188, 137, 255, 255]), ..Material::linear(factor) };
    scene.place(colored(vertex.extend(1.0)), material, DAffine3::IDENTITY);
    assert_near(centre(&Rig::sized(ODD).luminance(&scene)), lit(&Material::linear(factor * DECODED * vertex), Vec3::Y));
}

#[test]
fn emission_is_added_and_the_vertex_colour_may_tint_it() {
    let (mut rig, mut scene, vertex) = (Rig::sized(ODD), stage(), vec3(1.6, 1.0, 0.25));
    let emissive_texture = texel(&mut scene, [188, 137, 255, 255]);
    for (tints, tint, emissive) in [(true, vertex, 0.5), (false, Vec3::ONE, 0.5), (true, vertex, 1e6)] {
        let emissive = Vec3::splat(emissive);
        let material =
            Material { emissive, emissive_texture, vertex_color_tints_emission: tints, ..Material::default() };
        let picture = shown(&mut rig, &mut scene, colored(vertex.extend(1.0)), material, DAffine3::IDENTITY);
        assert_near(centre(&picture), emissive * DECODED * tint + lit(&Material::linear(vertex), Vec3::Y));
    }
}

#[test]
fn alpha_is_the_product_of_factor_texture_and_vertex() {
    let (mut rig, mut scene) = (Rig::sized(ODD), stage());
    // 0.5 × 0.6 × 0.8 = 0.24.
    let base_color_texture = texel(&mut scene, [255, 255, 255, 153]);
    let mask = |cutoff| AlphaMode::Mask { cutoff };
    for (alpha, solid) in [(mask(0.23), true), (mask(0.25), false), (AlphaMode::Opaque, true)] {
        let material = Material { base_color: Vec4::ONE.with_w(0.5), base_color_texture, alpha, ..Material::default() };
        let picture = shown(&mut rig, &mut scene, colored(Vec4::ONE.with_w(0.8)), material, DAffine3::IDENTITY);
        assert_near(centre(&picture), lit(&Material::default(), Vec3::Y) * f32::from(solid));
    }
}

#[test]
fn roughness_is_green_and_metalness_is_blue_and_both_are_linear() {
    let (mut scene, plain) = (stage(), Material::linear(vec3(0.9, 0.5, 0.1)));
    let metallic_roughness_texture = texel(&mut scene, [0, 153, 204, 0]);
    let material = Material { metallic: 0.5, roughness: 0.9, metallic_roughness_texture, ..plain.clone() };
    scene.place(square(), material, DAffine3::IDENTITY);
    let expected = lit(&Material { metallic: 0.4, roughness: 0.54, ..plain }, Vec3::Y);
    assert_near(centre(&Rig::sized(ODD).luminance(&scene)), expected);
}

#[test]
fn occlusion_dims_only_ambient_light() {
    let (mut rig, mut scene) = (Rig::sized(ODD), stage());
    scene.set_ambient(Vec3::ONE).unwrap();
    let (direct, occlusion_texture) = (lit(&Material::default(), Vec3::Y), texel(&mut scene, [51, 0, 0, 0]));
    let [open, occluded] = [0.0, 0.5].map(|occlusion_strength| {
        let material = Material { occlusion_texture, occlusion_strength, ..Material::default() };
        centre(&shown(&mut rig, &mut scene, square(), material, DAffine3::IDENTITY)) - direct
    });
    assert!(open.abs_diff_eq(Vec3::ONE, 0.05), "white reflects all: {open}");
    assert_near(occluded, open * 0.6);
}

#[test]
fn mips_average_in_linear_light() {
    let mut rig = Rig::sized(ODD);
    assert!(worst(&emitted(&mut rig, checker(64), Sampler::default(), Affine2::IDENTITY), &[0.5; 9]) < 1.0);
    let unfiltered = Sampler { minify: Filter::Nearest, mips: None, ..Sampler::default() };
    let row = emitted(&mut rig, checker(62), unfiltered, Affine2::IDENTITY);
    assert!(row.iter().all(|&value| value == 0.0 || value == 1.0), "{row:?}");
}

#[test]
fn samplers_filter_and_wrap() {
    let mut rig = Rig::sized(ODD);
    let black_white = || Texture::new("pair", 2, 1, [[0; 4], [255; 4]].concat()).unwrap();
    // Pixel i is at the centre of texel i - 4, or a quarter of a texel past it.
    let stretch =
        |past: f32| Affine2::from_scale_angle_translation(Vec2::new(4.5, 1.0), 0.0, Vec2::X * (past / 2.0 - 2.0));
    for (wrap, magnify, expected) in [
        (Wrap::Repeat, Filter::Nearest, [0, 4, 0, 4, 0, 4, 0, 4, 0]),
        (Wrap::Mirror, Filter::Nearest, [0, 4, 4, 0, 0, 4, 4, 0, 0]),
        (Wrap::Clamp, Filter::Nearest, [0, 0, 0, 0, 0, 4, 4, 4, 4]),
        (Wrap::Repeat, Filter::Linear, [1, 3, 1, 3, 1, 3, 1, 3, 1]),
    ] {
        let sampler = Sampler { magnify, minify: magnify, mips: None, wrap: [wrap, Wrap::Repeat] };
        let row = emitted(&mut rig, black_white(), sampler, stretch(0.25));
        assert!(worst(&row, &expected.map(|quarters| quarters as f32 / 4.0)) < 1.0, "{sampler:?}: {row:?}");
    }
}

#[test]
fn a_normal_texture_follows_the_tangents_or_else_the_uvs() {
    let (mut rig, mut scene) = (Rig::sized(ODD), stage());
    let normal_texture = texel(&mut scene, [179, 204, 230, 255]);
    let Vec3 { x, y, z } = (vec3(179.0, 204.0, 230.0) / 127.5 - 1.0) * vec3(0.7, 0.7, 1.0);
    for (tangent, right, up) in [
        (None, Vec3::X, Vec3::NEG_Z),
        (Some(vec4(1.0, 0.0, 0.0, 1.0)), Vec3::X, Vec3::NEG_Z),
        (Some(vec4(0.0, 0.0, 1.0, -1.0)), Vec3::Z, Vec3::NEG_X),
    ] {
        for scale in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
            let mesh = MeshData { tangents: tangent.map_or(Vec::new(), |tangent| vec![tangent; 4]), ..square() };
            let material = Material { normal_texture, normal_scale: 0.7, ..Material::default() };
            let picture = shown(&mut rig, &mut scene, mesh, material, DAffine3::from_scale(scale.into()));
            assert_near(centre(&picture), lit(&Material::default(), (right * x + up * y + Vec3::Y * z) * scale));
        }
    }
}

#[test]
fn only_a_double_sided_back_is_seen_mirrored_or_not() {
    let (mut rig, mut scene) = (Rig::sized(ODD), stage());
    // The square is turned over where y is negative, and mirrored where x and y differ.
    for (x, y) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)] {
        for (double_sided, normals) in
            [(false, vec![]), (true, vec![]), (false, vec![Vec3::Y; 4]), (true, vec![Vec3::Y; 4])]
        {
            let (mesh, material) = (MeshData { normals, ..square() }, Material { double_sided, ..Material::default() });
            let picture = shown(&mut rig, &mut scene, mesh, material, DAffine3::from_scale(dvec3(x, y, 1.0)));
            assert_near(centre(&picture), lit(&Material::default(), Vec3::Y) * f32::from(double_sided || y > 0.0));
        }
    }
}

#[test]
fn normals_follow_an_uneven_or_mirroring_scale() {
    let (mut rig, mut scene, normal) = (Rig::sized(ODD), stage(), vec3(0.6, 0.8, 0.0));
    for scale in [vec3(3.0, 1.0, 1.0), vec3(-1.0, 1.0, 1.0)] {
        let mesh = MeshData { normals: vec![normal; 4], ..square() };
        let picture = shown(&mut rig, &mut scene, mesh, Material::default(), DAffine3::from_scale(scale.into()));
        assert_near(centre(&picture), lit(&Material::default(), normal / scale));
    }
}

#[test]
fn an_orthographic_camera_keeps_sizes_between_its_planes() {
    let (mut rig, mut scene) = (Rig::sized(ODD), stage());
    for (height, pixels) in [(3.1, 0), (2.9, 25), (-2.9, 25), (-3.1, 0)] {
        let at = DAffine3::from_translation(DVec3::Y * height);
        let picture = shown(&mut rig, &mut scene, shapes::plane(Vec2::splat(10.0 / 9.0)), Material::default(), at);
        assert_eq!(picture.iter().filter(|pixel| pixel.x > 0.0).count(), pixels, "at {height} m");
    }
}
