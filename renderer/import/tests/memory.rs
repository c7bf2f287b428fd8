//! The limit on what a model costs: below what would exhaust memory, and above real scenes. Files are only planned.

use image::ImageFormat;
use serde_json::{Value, json};

use super::file::{FLOAT, File, image, light, write};
use crate::import::plan::Plan;
use crate::import::source::Source;
use crate::import::{ImportError, Problem};

fn plan(file: &File) -> Result<(), ImportError> {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "model.glb", file.glb());
    let planned = Source::open(&path, &[]).and_then(|(document, source)| Plan::new(&document, source, None).map(drop));
    planned.map_err(|fault| fault.in_file(&path))
}

#[track_caller]
fn assert_too_large(file: &File, what: &str) {
    let error = plan(file).unwrap_err();
    assert!(matches!(&error.problem, Problem::TooLarge(text) if text.contains(&format!("these {what},"))), "{error}");
}

fn zeros(file: &mut File, count: usize) -> usize {
    file.push("accessors", json!({"componentType": FLOAT, "count": count, "type": "VEC3"}))
}

fn repeat(value: Value, count: usize) -> Value {
    vec![value; count].into()
}

/// A triangle with a JPEG in each of `slots`, whose header claims a side. They all share their `bytes`.
fn textured(side: u16, bytes: usize, slots: &[(&str, usize)]) -> File {
    let mut jpeg = image(ImageFormat::Jpeg, [0; 3]);
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&side.to_be_bytes().repeat(2));
    jpeg.resize(bytes, 0);
    let mut file = File::triangle();
    file.json["images"] = repeat(json!({"bufferView": file.view(&jpeg)}), slots.len());
    file.json["textures"] = (0..slots.len()).map(|image| json!({"source": image})).collect();
    let material = slots.iter().map(|&(slot, index)| (format!("{slot}Texture"), json!({"index": index}))).collect();
    file.primitive()["material"] = json!(file.push("materials", material));
    file
}

fn with_copies(mut file: File, count: usize) -> File {
    let attributes = json!({"TRANSLATION": zeros(&mut file, count)});
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file
}

/// So many nodes, each with so many primitives.
fn crowd(nodes: usize, primitives: usize) -> File {
    let mut file = File::triangle();
    file.json["meshes"][0]["primitives"] = repeat(file.primitive().clone(), primitives);
    file.json["nodes"] = repeat(json!({"mesh": 0}), nodes);
    file.json["scenes"] = json!([]);
    file
}

#[test]
fn an_image_costs_its_copies_on_the_device_too() {
    assert_too_large(&textured(16_384, 600_000, &[("emissive", 0)]), "images");
    plan(&textured(10_000, 600_000, &[("normal", 0), ("occlusion", 0)])).unwrap();
    assert_too_large(&textured(10_000, 600_000, &[("emissive", 0), ("occlusion", 0)]), "images");
}

#[test]
fn real_sizes_fit_in_files_of_their_real_length() {
    let three = [("emissive", 0), ("normal", 1), ("occlusion", 2)];
    assert_too_large(&textured(8192, 600_000, &three), "images");
    plan(&textured(8192, 3 * 4_000_000, &three)).unwrap();
    let mut forest = File::triangle();
    forest.view(&vec![0; 12_000_000]);
    plan(&with_copies(forest, 1_000_000)).unwrap();
}

#[test]
fn an_instance_costs_more_with_a_name_blending_or_a_large_mesh() {
    plan(&crowd(1024, 1024)).unwrap();
    assert_too_large(&crowd(2048, 2048), "instances");

    let mut named = crowd(1024, 1024);
    named.json["nodes"] = repeat(json!({"mesh": 0, "name": "灯".repeat(128)}), 1024);
    assert_too_large(&named, "instances");

    let mut copies = with_copies(File::triangle(), 200_000);
    plan(&copies).unwrap();
    let mut large = copies.clone();
    large.primitive()["attributes"]["POSITION"] = json!(zeros(&mut large, 300_000));
    assert_too_large(&large, "instances");
    copies.primitive()["material"] = json!(copies.push("materials", json!({"alphaMode": "BLEND"})));
    assert_too_large(&copies, "blended instances");
}

#[test]
fn meshes_materials_lights_and_json_are_counted() {
    let mut file = File::triangle();
    file.json["extensionsUsed"] = json!(["EXT_meshopt_compression"]);
    file.primitive()["attributes"]["POSITION"] = json!(zeros(&mut file, 16_000_000));
    assert_too_large(&file, "meshes");

    let mut file = File::triangle();
    file.json["materials"] = repeat(json!({}), 50_000);
    let primitive = |material| json!({"attributes": {}, "material": material});
    file.json["meshes"][0]["primitives"] = (0..50_000).map(primitive).collect();
    assert_too_large(&file, "materials");

    let mut file = crowd(0, 1);
    file.lights(json!([{"type": "point"}]));
    file.json["nodes"] = repeat(json!({"extensions": light(0)}), 120_000);
    assert_too_large(&file, "lights");

    let mut file = File::triangle();
    file.json["nodes"] = repeat(json!({}), 2_000_000);
    assert_too_large(&file, "JSON elements");
}

#[test]
fn all_kinds_share_one_limit() {
    let file = textured(10_000, 600_000, &[("emissive", 0)]);
    plan(&file).unwrap();
    plan(&with_copies(File::triangle(), 600_000)).unwrap();
    assert_too_large(&with_copies(file, 600_000), "instances");
}
