//! `antumbra capture`, replayed by RenderDoc itself. Those that need RenderDoc run with `--ignored`.

use std::collections::BTreeMap;

use image::RgbaImage;
use serde::Deserialize;

use super::*;

/// What `replay.py` found.
#[derive(Debug, Deserialize)]
pub struct Replay {
    /// The path of labels to each draw, dispatch and copy.
    labels: Vec<String>,
    textures: Vec<String>,
    buffers: Vec<String>,
    sources: BTreeMap<String, String>,
}

impl Replay {
    /// Also gives the tone-mapped picture, which must be `width` pixels wide.
    pub fn of(folder: &Folder, name: &str, width: u32) -> (Self, DynamicImage) {
        // Debian's module is for its own Python, which need not be the first on the path.
        let python = std::env::var_os("RENDERDOC_PYTHON").unwrap_or("/usr/bin/python3".into());
        let mut command = Command::new(python);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/replay.py")).arg(folder.path(name));
        assert_exit(&command.arg(folder.path("")).output().unwrap(), 0, "");
        let texels = fs::read(folder.path("display.rgba")).unwrap();
        let picture = RgbaImage::from_raw(width, texels.len() as u32 / 4 / width, texels).unwrap();
        (serde_json::from_value(folder.json("replay.json")).unwrap(), picture.into())
    }

    fn has(&self, path: &str) -> bool {
        self.labels.iter().any(|label| label == path || label.starts_with(&format!("{path}/")))
    }
}

fn capture(folder: &Folder, arguments: &str) -> (Replay, DynamicImage) {
    folder.draw(&format!("capture scene.gltf --shadow-budget 16 -o frame.rdc {arguments}"));
    Replay::of(folder, "frame.rdc", SIDE)
}

#[test]
#[ignore = "needs RenderDoc"]
fn a_capture_reads_like_the_design_and_replays_to_the_rendered_picture() {
    let folder = Folder::new();
    let mut scene = scene();
    scene["meshes"][0]["name"] = json!("square");
    folder.write("scene.gltf", scene.to_string());
    let (replay, picture) = capture(&folder, "");
    assert_eq!(picture.to_rgb8(), folder.render("scene.gltf --shadow-budget 16", "out.png").to_rgb8());

    folder.draw("bench scene.gltf --shadow-budget 16 --frames 1 --warmup 0 --json report.json");
    let report = folder.json("report.json");
    let passes = report["passes"].as_object().unwrap();
    assert!(["gbuffer", "shadow faces", "penumbra", "lighting"].iter().all(|pass| passes.contains_key(*pass)));
    assert!(passes.keys().all(|pass| replay.has(pass)) && !replay.has(""), "{:?}", replay.labels);
    assert!(replay.has("shadow faces/light 0 west/face -Y"), "{:?}", replay.labels);

    let has = |names: &[String], wanted: &str| names.iter().any(|name| name.starts_with(wanted));
    assert!(has(&replay.textures, "shadow atlas") && replay.buffers.contains(&"shadow mask".into()), "{replay:?}");
    assert!(replay.has("shadow faces/light 0 west/face -Y/mesh square") && replay.has("gbuffer/mesh square"));
    // RenderDoc's own names, for what has none.
    assert!(!has(&replay.textures, "2D ") && !has(&replay.buffers, "Buffer "), "{replay:?}");
    assert!(replay.sources.is_empty());
}

#[test]
#[ignore = "needs RenderDoc"]
fn cached_faces_and_shader_source_appear_on_request() {
    let folder = Folder::new();
    let mut scene = scene();
    scene.as_object_mut().unwrap().remove("animations");
    folder.write("scene.gltf", scene.to_string());
    let (cached, picture) = capture(&folder, "--warmup 1");
    assert!(cached.has("lighting") && !cached.has("shadow faces"), "{:?}", cached.labels);
    let (redrawn, same) = capture(&folder, "--warmup 1 --redraw-cached --shader-source");
    assert!(redrawn.has("shadow faces/light 0 west") && same == picture, "{:?}", redrawn.labels);
    assert!(redrawn.sources["shaders/lighting.comp"].contains("void main()"));
    assert!(redrawn.sources["shaders/include/atlas.glsl"].contains("textureGather"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs RenderDoc"]
fn the_viewer_captures_the_picture_that_it_shows() {
    let folder = Folder::new();
    let mut window = desktop::Window::open(&folder, "scene.gltf --size 96x64 --no-panel --time 0.05");
    window.xdotool("key F9");
    window.wait_to_say("Saved antumbra-1.rdc");
    let shown = window.saved_picture();
    window.quit();
    assert!(mean_difference(&Replay::of(&folder, "antumbra-1.rdc", 96).1, &shown) < 1e-4);
}

#[test]
#[cfg(target_os = "linux")]
fn without_renderdoc_the_message_says_what_to_install() {
    let folder = Folder::new();
    let mut command = folder.command("capture scene.gltf -o out.png");
    // The loader looks for layers, and without a variable of their own for drivers too, in these folders.
    for name in ["XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS"] {
        command.env(name, folder.path("nothing"));
    }
    folder.assert_fails(command.env("VK_IMPLICIT_LAYER_PATH", folder.path("nothing")), 1, "install RenderDoc");
}
