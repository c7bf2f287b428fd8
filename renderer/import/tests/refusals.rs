//! Bad files: each error names the element, and leaves the scene as it was.

use image::ImageFormat;
use serde_json::{Value, json};

use super::codecs::uastc;
use super::file::{FLOAT, File, contents, data_uri, encode, image};

#[track_caller]
fn assert_refused(file: &File, element: &str, problem: &str) {
    let (mut scene, _) = File::triangle().load();
    let before = contents(&scene);
    let error = file.try_load(&mut scene).unwrap_err();
    let message = error.to_string();
    assert!(error.element.contains(element) && message.contains("model.glb") && message.contains(problem), "{message}");
    assert_eq!(contents(&scene), before, "{message}");
}

/// The furnished file with one value set.
fn with(pointer: &str, value: Value) -> File {
    changed(File::furnished(), pointer, value)
}

fn changed(mut file: File, pointer: &str, value: Value) -> File {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.json.pointer_mut(parent).unwrap()[key] = value;
    file
}

#[test]
fn bad_values_are_refused_where_they_are() {
    let cases = [
        ("/asset/version", json!("1.0"), "asset", "glTF 1.0"),
        ("/asset/minVersion", json!("2.1"), "asset", "glTF 2.1"),
        ("/extensionsRequired", json!(["EXT_unheard_of"]), "extensionsRequired", "EXT_unheard_of"),
        ("/scene", json!(1), "scene", "scenes[1] does not exist"),
        ("/scenes/0/nodes", json!([0, 1]), "nodes[1]", "has a parent"),
        ("/nodes/2/children", json!([0]), "nodes[0]", "cycle"),
        ("/nodes/2/children", json!([1]), "nodes[1]", "cycle"),
        ("/nodes/2/children", json!([3]), "nodes[2]", "nodes[3] does not exist"),
        ("/nodes/0/mesh", json!(1), "nodes[0]", "meshes[1] does not exist"),
        ("/nodes/0/rotation", json!([0, 0, 0, 0]), "nodes[0]", "quaternion"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "nodes[0]", "finite"),
        ("/nodes/1/translation", json!([null, 0, 0]), "nodes[1].translation[0]", "null"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "primitives[0]", "accessors[99] does not exist"),
        ("/meshes/0/primitives/0/attributes/NORMAL", json!(2), "accessors[2]", "its type is Vec2"),
        ("/meshes/0/primitives/0/mode", json!(7), "primitives[0]", "mode"),
        ("/accessors/0/count", json!(4_000_000_000u32), "accessors[0]", "buffer view has only 36"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "accessors[0]", "buffer view has only 36"),
        ("/accessors/1/componentType", json!(5120), "accessors[1]", "unsigned"),
        ("/accessors/2/count", json!(2), "accessors[2]", "count differs"),
        ("/accessors/3/sparse/count", json!(4), "accessors[3], sparse", "more values"),
        ("/bufferViews/0/byteStride", json!(4), "accessors[0]", "stride"),
        ("/bufferViews/0/byteLength", json!(1u64 << 40), "bufferViews[0]", "its buffer has only"),
        ("/buffers/0/byteLength", json!(1u64 << 40), "buffers[0]", "its data has only"),
        ("/textures/0/source", json!(2), "textures[0]", "images[2] does not exist"),
        ("/samplers/0/wrapS", json!(1), "samplers[0]", "wrapS"),
        ("/images/0/uri", json!("model.glb"), "images[0], \"model.glb\"", "not a PNG, JPEG"),
        ("/images/0/bufferView", json!(0), "images[0]", "not a PNG, JPEG"),
        ("/materials/0/emissiveFactor", json!([-1, 0, 0]), "materials[0]", "emission"),
        ("/extensions/KHR_lights_punctual/lights/0/extras/radius", json!(-1), "lights[0]", "radius"),
        ("/cameras/0/perspective/znear", json!(0), "cameras[0]", "near plane"),
        ("/cameras/0/type", json!("orthographic"), "cameras[0]", "projection"),
        ("/animations/0/channels/0/target/node", json!(3), "channels[0]", "nodes[3] does not exist"),
        ("/animations/0/samplers/0/interpolation", json!("STEP"), "animations[0]", "count"),
    ];
    for (pointer, value, element, problem) in cases {
        assert_refused(&with(pointer, value), element, problem);
    }
}

#[test]
fn bad_skins_targets_and_copies_are_refused() {
    let copies = "/nodes/3/extensions/EXT_mesh_gpu_instancing/attributes/SCALE";
    let cases = [
        ("/nodes/0/skin", json!(1), "nodes[0]", "skins[1] does not exist"),
        ("/skins/0/joints", json!([1, 9]), "skins[0]", "nodes[9] does not exist"),
        ("/skins/0/joints", json!([]), "skins[0]", "one joint or more"),
        ("/skins/0/joints", json!([1]), "nodes[0]", "lacks a joint"),
        ("/skins/0/joints", json!([0, 1, 2]), "skins[0]", "an inverse bind matrix for each"),
        ("/skins/0/inverseBindMatrices", json!(0), "skins[0], accessors[0]", "Mat4"),
        ("/nodes/3/weights", json!([1e30]), "nodes[3]", "1e15"),
        ("/meshes/0/primitives/0/targets", json!([{"POSITION": 5}]), "targets[0], accessors[5]", "count differs"),
        ("/meshes/0/primitives/0/targets", json!([{}, {}]), "nodes[0]", "one weight for each morph target"),
        ("/meshes/0/primitives/1/targets", json!([{}, {}]), "meshes[0]", "differ in their number"),
        ("/meshes/0/primitives/1/targets", vec![json!({}); 4097].into(), "primitives[1]", "the limit is 4096"),
        (copies, json!(5), "nodes[3]", "differ in count"),
    ];
    for (pointer, value, element, problem) in cases {
        assert_refused(&changed(File::rigged(), pointer, value), element, problem);
    }
}

#[test]
fn bad_compressed_data_is_refused() {
    let meshopt = |view: usize, key: &str| format!("/bufferViews/{view}/extensions/EXT_meshopt_compression/{key}");
    let draco = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION";
    let cases = [
        (meshopt(2, "byteStride"), json!(6), "bufferViews[2]", "do not go together"),
        (meshopt(2, "byteStride"), json!(260), "bufferViews[2]", "do not go together"),
        (meshopt(2, "filter"), json!("QUATERNION"), "bufferViews[2]", "do not go together"),
        (meshopt(2, "byteLength"), json!(40), "bufferViews[2]", "corrupt"),
        (meshopt(2, "count"), json!(u32::MAX), "bufferViews[2]", "the limit for files this size is 256 MiB"),
        (meshopt(3, "count"), json!(53), "bufferViews[3]", "three indices"),
        (draco.into(), json!(7), "primitives[0], KHR_draco", "no attribute 7"),
        ("/bufferViews/1/byteLength".into(), json!(30), "primitives[0], KHR_draco", ""),
        ("/accessors/3/count".into(), json!(3), "primitives[0], KHR_draco", "ceiling"),
    ];
    for (pointer, value, element, problem) in cases {
        assert_refused(&changed(File::compressed(), &pointer, value), element, problem);
    }
    // The width, the layers and a level's decoded length, in a KTX2 header.
    for (offset, problem) in [(20, "16384 a side"), (32, "one 2D picture"), (100, "claims more bytes")] {
        let mut ktx = uastc([0; 4]);
        ktx[offset..][..4].fill(0x7f);
        assert_refused(&with("/images/0/uri", json!(data_uri(&ktx))), "images[0]", problem);
    }
}

#[test]
fn a_decoder_that_panics_gives_an_error() {
    // A sample of 256 bits overflows a byte in the `ktx2` crate.
    let mut ktx = uastc([0; 4]);
    ktx[134] = 0xff;
    assert_refused(&with("/images/0/uri", json!(data_uri(&ktx))), "images[0]", "");
}

#[test]
fn posed_instances_are_limited() {
    let crowd = |vertices: usize, targets: usize| {
        let mut file = File::triangle();
        file.json["accessors"][0] = json!({"componentType": FLOAT, "count": vertices, "type": "VEC3"});
        file.primitive()["targets"] = vec![json!({}); targets].into();
        file.json["nodes"] = vec![json!({"mesh": 0, "weights": [1]}); 2049].into();
        file.json["scenes"][0]["nodes"] = (0..2049).collect();
        file
    };
    assert_refused(&crowd(1 << 15, 1), "nodes[694]", "posed vertices");
    assert_refused(&crowd(3, 4096), "nodes[1768]", "joints and morph weights");
}

#[test]
fn bad_numbers_in_buffers_are_refused() {
    let mut file = File::furnished();
    file.buffer[36] = 3;
    assert_refused(&file, "accessors[3], sparse", "past the last element");
    file.buffer[36..38].copy_from_slice(&[0, 3]);
    assert_refused(&file, "meshes[0].primitives[0]", "past the last vertex");

    let mut file = File::triangle();
    file.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(&file, "meshes[0].primitives[0]", "finite");

    for (times, value, problem) in [([1.0, 0.0], 0.0, "in order"), ([0.0, 1.0], f32::NAN, "finite")] {
        let mut file = File::triangle();
        file.animate(0, "scale", "LINEAR", &times, &[[1.0; 3], [value; 3]]);
        assert_refused(&file, "animations[0]", problem);
    }
}

#[test]
fn a_small_file_cannot_claim_a_great_deal() {
    let mut file = File::triangle();
    file.json["accessors"][0] = json!({"componentType": FLOAT, "count": 300_000_000, "type": "VEC3"});
    assert_refused(&file, "meshes[0].primitives[0]", "the limit for files this size is 64 MiB");

    let mut file = File::triangle();
    file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 2049].into();
    file.json["nodes"] = vec![json!({"mesh": 0}); 2048].into();
    file.json["scenes"][0]["nodes"] = (0..2048).collect();
    assert_refused(&file, "meshes[0]", "with these instances");
}

#[test]
fn an_image_cannot_claim_a_great_deal() {
    let claiming = |side: u16, bytes: usize| {
        let mut jpeg = image(ImageFormat::Jpeg, [0; 3]);
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..frame + 9].copy_from_slice(&side.to_be_bytes().repeat(2));
        jpeg.resize(bytes, 0);
        let mut file = File::furnished();
        let view = file.view(&jpeg);
        file.json["images"] = vec![json!({"bufferView": view}); 2].into();
        file
    };
    assert_refused(&claiming(60_000, 1000), "images[0]", "the limit is 16384 a side");
    assert_refused(&claiming(16_384, 1000), "images[0]", "cannot hold 16384×16384");
    assert_refused(&claiming(16_384, 600_000), "images[1]", "the limit for files this size is 1792 MiB");
}

#[test]
fn a_truncated_image_is_refused() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = image::RgbImage::from_fn(32, 32, |_, _| [rng.u8(..), rng.u8(..), rng.u8(..)].into());
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let encoded = encode(&noise.clone().into(), format);
        assert_refused(&with("/images/0/uri", json!(data_uri(&encoded[..encoded.len() * 3 / 4]))), "images[0]", "");
    }
}
