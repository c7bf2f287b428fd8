//! What warnings say, and that a file's text stays text in them and in errors.

use std::error::Error;

use serde_json::json;

use super::file::{File, first_instance, first_material, first_mesh, write};
use crate::import::load;
use crate::scene::Scene;

/// A line feed, an escape, a line separator and a right-to-left override, between words that need combining marks.
const NAME: &str = "दीप्ति\n\x1b\u{2028}\u{202e}ไฟฟ้า";
const SHOWN: &str = r"दीप्ति\n\u{1b}\u{2028}\u{202e}ไฟฟ้า";

type Change = fn(&mut File);

fn changed(change: Change) -> File {
    let mut file = File::furnished();
    change(&mut file);
    file
}

#[test]
fn a_files_text_is_escaped_in_errors() {
    let changes: [Change; 6] = [
        |file| file.json["extensionsRequired"] = json!([NAME]),
        |file| file.json["asset"]["version"] = json!(NAME),
        |file| file.json["buffers"][0]["uri"] = json!(NAME),
        |file| file.json["images"][0]["uri"] = json!(format!("../{NAME}/a.png")),
        |file| file.json["materials"][0] = json!({"name": NAME, "emissiveFactor": [-1, 0, 0]}),
        |file| file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {NAME: []}}}),
    ];
    let of_changes = changes.map(|change| changed(change).try_load(&mut Scene::new()).unwrap_err());
    for error in of_changes.iter().chain([&load(NAME, &mut Scene::new()).unwrap_err()]) {
        assert!(error.to_string().contains(SHOWN) && error.source().is_none(), "{error}");
        let parts = format!("{error} {} {}", error.element, error.problem);
        assert!(!parts.contains(['\n', '\x1b', '\u{2028}', '\u{202e}']), "{parts:?}");
    }
}

#[test]
fn a_decoders_own_message_is_escaped() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = File::triangle();
    file.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": {"mode": NAME}});
    let error = load(write(folder.path(), "model.glb", file.glb()), &mut Scene::new()).unwrap_err();
    assert!(error.problem.to_string().contains(SHOWN) && error.problem.source().is_none(), "{error}");
}

#[test]
fn a_files_text_is_escaped_in_warnings_and_names() {
    let mut file = File::furnished();
    file.json["extensionsUsed"] = json!([NAME]);
    file.json["images"][0]["uri"] = json!(NAME);
    for pointer in ["/nodes/0", "/meshes/0", "/materials/0", "/images/1", "/extensions/KHR_lights_punctual/lights/0"] {
        file.json.pointer_mut(pointer).unwrap()["name"] = json!(NAME);
    }
    let (scene, model) = file.load();
    assert_eq!(model.warnings().iter().filter(|warning| warning.contains(SHOWN)).count(), 2);
    let (light, texture) = (scene.lights().next().unwrap().1, scene.textures.iter().next().unwrap().1);
    let names = [&first_instance(&scene).name, &first_mesh(&scene).name, &first_material(&scene).name, &light.name];
    assert_eq!((names.map(String::as_str), texture.name()), ([SHOWN; 4], SHOWN));
}

#[test]
fn nothing_is_dropped_in_silence() {
    assert_eq!(File::furnished().load().1.warnings(), [""; 0]);
    let cases: [(Change, &str); 10] = [
        (|file| file.primitive()["targets"] = json!([{"POSITION": 0, "COLOR_0": 0}]), "morph targets of colours"),
        (|file| file.primitive()["targets"] = json!([{"TEXCOORD_7": 2}]), "morph targets of UVs"),
        (|file| file.primitive()["attributes"] = json!({"NORMAL": 0}), "no positions"),
        (|file| file.json["materials"][0]["normalTexture"] = json!({"index": 1, "texCoord": 1}), "lack their UV set"),
        (|file| file.primitive()["attributes"]["JOINTS_8"] = json!(0), "paired in sets 0 to 7"),
        (|file| file.json["materials"][0]["extensions"] = json!({"KHR_materials_sheen": {}}), "KHR_materials_sheen"),
        (|file| file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer"}), "anything but nodes"),
        (
            |file| {
                file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"_COLOR": 0}}})
            },
            "the attribute _COLOR",
        ),
        (|file| file.json["nodes"][0]["skin"] = json!(file.push("skins", json!({"joints": [1]}))), "skins do not move"),
        (|file| (0..2).for_each(|_| file.animate(0, "weights", "STEP", &[0.0], &[[1.0]])), "are not played"),
    ];
    for (change, expected) in cases {
        let (_, model) = changed(change).load();
        assert!(matches!(model.warnings(), [only] if only.contains(expected)), "{expected}: {:?}", model.warnings());
    }
}
