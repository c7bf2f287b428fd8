//! The ways in which one model can be laid out on disk.

use std::path::{Path, PathBuf};

use image::ImageFormat;
use serde_json::json;

use super::file::{File, contents, data_uri, image, write};
use crate::import::{ImportError, LoadOptions, Problem, load_with};
use crate::scene::Scene;

fn contents_of(path: &Path) -> Result<String, ImportError> {
    contents_allowing(path, &[])
}

fn contents_allowing(path: &Path, allowed_folders: &[PathBuf]) -> Result<String, ImportError> {
    let mut scene = Scene::new();
    load_with(path, &mut scene, &LoadOptions { allowed_folders, ..Default::default() }).map(|_| contents(&scene))
}

#[test]
fn every_container_gives_the_same_scene() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::furnished());
    let folder = folder.path();
    let expected = contents(&file.load().0);
    write(folder, "models/dätä 1.bin", &file.buffer);
    write(folder, "shared/data.bin", &file.buffer);
    let plain = file.gltf("dätä 1.bin");
    let mut variants = vec![("model.GLTF", format!("\u{feff}{}", plain.replace('\n', "\r\n"))), ("plain.gltf", plain)];
    for uri in ["d%C3%A4t%C3%A4%201.bin", "../shared/data.bin", "..\\shared\\data.bin", "./x/../dätä 1.bin"] {
        variants.push(("ünï code.gltf", file.gltf(uri)));
    }
    write(folder, "models/100%25 at 12:30.bin", &file.buffer);
    let embedded = data_uri(&file.buffer);
    let (unpadded, wrapped) = (embedded.trim_end_matches('='), embedded.replace("AAAA", "AA\r\nA%41"));
    for uri in
        ["100%25 at 12:30.bin", "100%2525%20at%2012%3A30.bin", "DÄTÄ 1.BIN", "../Shared/Data.bin", unpadded, &wrapped]
    {
        variants.push(("careless.gltf", file.gltf(uri)));
    }
    let png = image(ImageFormat::Png, [1, 2, 3]);
    write(folder, "textures/a.png", &png);
    for uri in [data_uri(&png), "../textures/a.png".into()] {
        file.json["images"][0] = json!({"uri": uri});
        variants.push(("embedded.gltf", file.gltf(&data_uri(&file.buffer))));
    }
    for (name, text) in variants {
        let path = write(&folder.join("models"), name, &text);
        assert_eq!(contents_allowing(&path, &[folder.join("shared")]).unwrap(), expected, "{text}");
    }
}

#[test]
fn the_encoding_of_text_and_of_integers_does_not_matter() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::furnished());
    file.json["asset"]["copyright"] = json!("é");
    let (expected, text) = (contents(&file.load().0), file.gltf(&data_uri(&file.buffer)));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let latin1 = text.chars().map(|letter| letter as u8).collect();
    let floats = text.replace(r#""count": 3"#, r#""count": 3.0"#).replace("5126", "5.126e3");
    assert!(floats.contains("3.0"));
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1, floats.into_bytes()] {
        assert_eq!(contents_of(&write(folder.path(), "model.gltf", bytes)).unwrap(), expected);
    }
}

#[test]
fn uris_that_are_not_relative_are_refused_by_name() {
    let (folder, file) = (tempfile::tempdir().unwrap(), File::triangle());
    let absolute = write(folder.path(), "data.bin", &file.buffer).to_str().unwrap().to_owned();
    let (escaped, file_uri) = (absolute.replace('/', "%2F"), format!("file://{absolute}"));
    for uri in ["https://model.invalid/data.bin", &absolute, &escaped, &file_uri, "C:/data.bin"] {
        let error = contents_of(&write(folder.path(), "a/b/c/d/e/model.gltf", file.gltf(uri))).unwrap_err();
        assert!(matches!(error.problem, Problem::Unsupported(_)), "{error}");
        assert!(error.element.ends_with(&format!("buffers[0], {uri:?}")), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_inside_the_folder_tree() {
    let (folder, file) = (tempfile::tempdir().unwrap(), File::triangle());
    let through_link = |link: &str, target: &str| {
        let model = write(folder.path(), "model/model.gltf", file.gltf(link));
        std::os::unix::fs::symlink(write(folder.path(), target, &file.buffer), model.with_file_name(link)).unwrap();
        contents_of(&model)
    };
    assert_eq!(through_link("in.bin", "model/data/data.bin").unwrap(), contents(&file.load().0));
    let error = through_link("out.bin", "elsewhere/data.bin").unwrap_err().to_string();
    assert!(error.contains("\"out.bin\": it lies outside"), "{error}");
}

#[test]
fn unreadable_files_are_named() {
    let (folder, file) = (tempfile::tempdir().unwrap(), File::triangle());
    let folder = folder.path();
    write(folder, "short.bin", &file.buffer[..35]);
    let mut tiny_length = file.glb();
    tiny_length[8..12].copy_from_slice(&3u32.to_le_bytes());
    let cases = [
        (folder.join("absent.glb"), "absent.glb: "),
        (folder.into(), "not a regular file"),
        (write(folder, "a.gltf", file.gltf("absent.bin")), "buffers[0], \"absent.bin\": "),
        (write(folder, "b.gltf", file.gltf("short.bin")), "buffers[0]: it reaches byte 36, but its data has only 35"),
        (write(folder, "c.gltf", file.gltf("data:;base64,!")), "buffers[0], data URI: "),
        (write(folder, "d.gltf", r#"{"nodes": [{"scale": [1, NaN, 1]}]}"#), "nodes[0].scale[1]: "),
        (write(folder, "e.gltf", "{}"), "not a glTF file"),
        (write(folder, "f.glb", tiny_length), "GLB header: "),
        (write(folder, "g.glb", b"glTF\x01\0\0\0\x0c\0\0\0"), "glTF 1.0"),
        (write(folder, "h.gltf", r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#), "glTF 1.0"),
        (write(folder, "i.gltf", r#"{"scene": 0.0, "nodes": [{"mesh": 0.5}]}"#), "nodes[0].mesh: "),
        (write(folder, "j.glb", ""), "empty"),
        (write(folder, "k.glb", "version https://git-lfs.github.com/spec/v1"), "git lfs pull"),
        (write(folder, "l.glb", "<!DOCTYPE html>"), "not a glTF file"),
    ];
    for (path, expected) in cases {
        let error = contents_of(&path).unwrap_err().to_string();
        assert!(error.starts_with(path.to_str().unwrap()) && error.contains(expected), "{error}");
    }
}
