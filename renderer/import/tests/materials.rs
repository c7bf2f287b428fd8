//! Materials and textures.

use std::f32::consts::FRAC_PI_2;

use glam::{UVec2, Vec2, Vec3, Vec4};
use image::{DynamicImage, ImageFormat, RgbImage};
use serde_json::{Value, json};

use super::file::{File, encode, first_material, first_mesh, image};
use crate::scene::{AlphaMode, Filter, Material, Sampler, Wrap};

/// The triangle, with five textures whose red is their index.
fn textured(material: Value) -> File {
    let mut file = File::triangle();
    for red in 0..5 {
        file.texture(&image(ImageFormat::Png, [red, 20, 30]));
    }
    file.primitive()["material"] = json!(file.push("materials", material));
    file
}

#[test]
fn the_default_material_is_gltfs() {
    let expected =
        Material { name: "default".into(), metallic: 1.0, vertex_color_tints_emission: false, ..Material::default() };
    assert_eq!(first_material(&File::triangle().load().0), &expected);
}

#[test]
fn factors_and_all_five_textures_arrive() {
    let (scene, _) = textured(json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 1.001,
            "baseColorTexture": {"index": 4}, "metallicRoughnessTexture": {"index": 3},
        },
        "normalTexture": {"index": 2, "scale": 2}, "occlusionTexture": {"index": 1, "strength": 0.25, "texCoord": 1},
        "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
        "alphaMode": "MASK", "alphaCutoff": 0.75, "doubleSided": true,
    }))
    .load();
    let material = first_material(&scene);
    assert_eq!((material.base_color, material.emissive), (Vec4::new(0.1, 0.2, 0.3, 0.4), Vec3::new(8.0, 4.0, 0.0)));
    let scalars = [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength];
    assert_eq!(scalars, [0.5, 1.0, 2.0, 0.25]);
    assert_eq!((material.alpha, material.double_sided), (AlphaMode::Mask { cutoff: 0.75 }, true));
    let slots = material.textures().map(Option::unwrap);
    assert_eq!(slots.map(|slot| slot.uv_set), [0, 0, 0, 1, 0]);
    for (slot, red) in slots.into_iter().zip([4, 3, 2, 1, 0]) {
        assert_eq!(scene.texture(slot.texture).unwrap().rgba(), [red, 20, 30, 255].repeat(2));
    }
}

#[test]
fn an_image_is_decoded_once_and_only_if_used() {
    let mut file = textured(json!({"normalTexture": {"index": 0}, "emissiveTexture": {"index": 1}}));
    file.json["textures"][1] = json!({"source": 0, "sampler": 0});
    file.json["images"][1] = json!({"uri": "absent.png"});
    file.push("samplers", json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}));
    let (scene, _) = file.load();
    assert_eq!(scene.textures.iter().len(), 1);
    let material = first_material(&scene);
    assert_eq!(material.normal_texture.unwrap().sampler, Sampler::default());
    let wrap = [Wrap::Clamp, Wrap::Mirror];
    let expected = Sampler { magnify: Filter::Nearest, minify: Filter::Linear, mips: Some(Filter::Nearest), wrap };
    assert_eq!(material.emissive_texture.unwrap().sampler, expected);
}

#[test]
fn a_texture_transform_scales_then_turns_then_shifts() {
    let transform = json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let (scene, _) =
        textured(json!({"normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}})).load();
    let slot = first_material(&scene).normal_texture.unwrap();
    assert!(slot.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
    assert_eq!(slot.uv_set, 1);
}

#[test]
fn any_two_uv_sets_can_be_used() {
    let mut file = textured(json!({
        "normalTexture": {"index": 0, "texCoord": 3},
        "occlusionTexture": {"index": 0, "texCoord": 2},
        "emissiveTexture": {"index": 0, "texCoord": 0},
    }));
    for set in 0..4u8 {
        file.primitive()["attributes"][format!("TEXCOORD_{set}")] = json!(file.floats("VEC2", &[[set.into(); 2]; 3]));
    }
    let (scene, model) = file.load();
    let read = first_material(&scene).textures().map(|slot| Some(first_mesh(&scene).uvs[slot?.uv_set as usize][0].x));
    assert_eq!(read, [None, None, Some(3.0), None, Some(0.0)]);
    assert!(model.warnings()[0].contains("third UV set"));
}

#[test]
fn what_cannot_be_drawn_is_named_once() {
    let mut file = textured(json!({"normalTexture": {"index": 0}, "emissiveTexture": {"index": 0}}));
    file.json["textures"][0] = json!({});
    file.json["extensionsUsed"] = json!(["EXT_unheard_of", "KHR_texture_transform", "EXT_unheard_of"]);
    let (scene, model) = file.load();
    let expected =
        ["textures with no PNG, JPEG, WebP or KTX2 image are ignored", "the extension EXT_unheard_of is ignored"];
    assert_eq!(model.warnings(), expected);
    assert_eq!(first_material(&scene).textures(), [None; 5]);
}

#[test]
fn colour_and_grey_images_become_opaque_rgba() {
    let colour = DynamicImage::from(RgbImage::from_pixel(9, 3, [200, 100, 50].into()));
    for original in [colour.grayscale(), colour] {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
            let mut file = textured(json!({"emissiveTexture": {"index": 5}}));
            file.texture(&encode(&original, format));
            let (scene, _) = file.load();
            let texture = scene.textures.iter().next().unwrap().1;
            assert_eq!(texture.size(), UVec2::new(9, 3));
            let errors = texture.rgba().iter().zip(original.to_rgba8().into_raw()).map(|(&a, b)| a.abs_diff(b));
            assert!(errors.max() <= Some(3), "{format:?}: {:?}", texture.rgba());
        }
    }
}

#[test]
fn a_jpeg_may_hold_rgb_instead_of_luma_and_chroma() {
    // Grey is stored as (200, 128, 128). An Adobe segment in place of the JFIF one declares that to be RGB.
    let mut jpeg = image(ImageFormat::Jpeg, [200; 3]);
    jpeg.splice(2..20, *b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0\0");
    let mut file = textured(json!({"emissiveTexture": {"index": 5}}));
    file.texture(&jpeg);
    assert_eq!(file.load().0.textures.iter().next().unwrap().1.rgba(), [200, 128, 128, 255].repeat(2));
}
