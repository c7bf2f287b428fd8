//! Unlit, specular-glossiness and transmissive materials.

use glam::{Vec3, Vec4};
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

use super::file::{File, encode, first_material};
use crate::import::bake::{DIELECTRIC, nearest_metal};
use crate::scene::{AlphaMode, Scene, TextureRef};

/// The triangle, with a material and textures that are each one row of texels.
fn painted(material: Value, textures: &[&[[u8; 4]]]) -> File {
    let mut file = File::triangle();
    file.primitive()["attributes"]["TEXCOORD_0"] = json!(file.floats("VEC2", &[[0.0; 2]; 3]));
    for texels in textures {
        let image = RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
        file.texture(&encode(&image.into(), ImageFormat::Png));
    }
    file.primitive()["material"] = json!(file.push("materials", material));
    file
}

fn glossy(extension: Value) -> Value {
    json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": extension}})
}

fn texels(scene: &Scene, slot: Option<TextureRef>) -> &[[u8; 4]] {
    scene.texture(slot.unwrap().texture).unwrap().rgba().as_chunks().0
}

#[test]
fn an_unlit_material_reads_only_its_colour_texture() {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "normalTexture": {"index": 1},
        "alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}},
    });
    let (scene, _) = painted(material, &[&[[1; 4]], &[[2; 4]]]).load();
    let material = first_material(&scene);
    assert_eq!((material.unlit, material.alpha, scene.textures.iter().len()), (true, AlphaMode::Blend, 1));
}

#[test]
fn a_grey_metallic_surface_is_found_again_from_what_it_reflects() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let (base, metallic) = (0.1 + 0.85 * rng.f32(), rng.f32());
        let specular = DIELECTRIC * (1.0 - metallic) + base * metallic;
        let diffuse = base * (1.0 - metallic) * (1.0 - DIELECTRIC) / (1.0 - specular);
        let (color, found) = nearest_metal(Vec3::splat(diffuse), Vec3::splat(specular));
        assert!(color.extend(found).abs_diff_eq(Vec3::splat(base).extend(metallic), 3e-3), "{base}, {metallic}");
    }
}

#[test]
fn specular_glossiness_without_metal_keeps_its_diffuse_texture() {
    let extension = json!({
        "diffuseFactor": [0.5, 0.25, 1, 0.75], "diffuseTexture": {"index": 0},
        "specularFactor": [0, 0, 0], "glossinessFactor": 0.25,
    });
    let (scene, _) = painted(glossy(extension), &[&[[9; 4]]]).load();
    let material = first_material(&scene);
    assert_eq!((material.base_color, material.metallic), (Vec4::new(0.5, 0.25, 1.0, 0.75), 0.0));
    assert_eq!((material.roughness, texels(&scene, material.base_color_texture)), (0.75, &[[9; 4]][..]));
}

#[test]
fn specular_glossiness_textures_are_baked_once_and_dropped() {
    // Red paint, then gold. Code 56 is a dielectric's reflectance.
    let material = glossy(json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}));
    let diffuse = [[200, 10, 0, 77], [200, 10, 0, 77], [0, 0, 0, 255], [0, 0, 0, 255]];
    let mut file = painted(material.clone(), &[&diffuse, &[[56, 56, 56, 55], [255, 220, 150, 255]]]);
    let twin = json!({"attributes": {"POSITION": 0}, "material": file.push("materials", material)});
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(twin);
    let (scene, _) = file.load();
    let material = first_material(&scene);
    assert_eq!((material.base_color, material.metallic, material.roughness), (Vec4::ONE, 1.0, 1.0));
    assert_eq!(texels(&scene, material.base_color_texture)[1..3], [[200, 10, 0, 77], [255, 220, 150, 255]]);
    assert_eq!(texels(&scene, material.metallic_roughness_texture)[1..3], [[255, 200, 0, 255], [255, 0, 255, 255]]);
    assert_eq!(scene.textures.iter().len(), 2);
}

#[test]
fn transmission_is_kept_unless_a_texture_varies_it() {
    let load = |texture: Value| {
        let material = json!({
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1.5, "transmissionTexture": texture}},
        });
        painted(material, &[&[[1, 2, 3, 4]], &[[0; 4], [255; 4]]]).load()
    };
    for (texture, warnings) in [(Value::Null, 0), (json!({"index": 1, "texCoord": 1}), 1)] {
        let (scene, model) = load(texture);
        let material = first_material(&scene);
        assert_eq!((material.transmission, material.alpha, model.warnings().len()), (1.0, AlphaMode::Opaque, warnings));
    }
    let (scene, _) = load(json!({"index": 1}));
    let material = first_material(&scene);
    assert_eq!((material.transmission, material.alpha), (0.0, AlphaMode::Blend));
    assert_eq!(texels(&scene, material.base_color_texture), [[1, 2, 3, 255], [1, 2, 3, 38]]);
}
