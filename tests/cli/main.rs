//! The `antumbra` binary, run as a user runs it. Every frame is drawn under the validation layer.

mod atlas;
mod baseline;
mod bench;
mod capture;
mod check;
mod compare;
#[cfg(target_os = "linux")]
mod desktop;
mod devices;
mod failures;
mod formats;
mod inputs;
mod outputs;
mod render;
mod scenes;
#[cfg(target_os = "linux")]
mod view;

use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use antumbra::glam::Vec3;
use image::DynamicImage;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Pictures are this many pixels a side, and show 8 m of floor.
const SIDE: u32 = 64;
const LAMPS: [Vec3; 2] = [Vec3::new(-2.0, 2.0, 0.0), Vec3::new(2.0, 2.0, 0.0)];
const CANDELA: f32 = 100.0;
const ALBEDO: f32 = 0.5;
/// The pixels in the middle of each lamp's shadow at time 0. Each lies under the other lamp.
const SHADOWS: [(u32, u32); 2] = [(48, 32), (16, 32)];

/// A floor and a 1 m plate 1 m above it, between two lamps, seen from straight above. The plate slides along +Z.
fn scene() -> Value {
    let accessor = |offset, count, kind| {
        json!({
            "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind,
        })
    };
    let mut accessors = [accessor(0, 6, "VEC3"), accessor(72, 2, "SCALAR"), accessor(80, 2, "VEC3")];
    (accessors[0]["min"], accessors[0]["max"]) = (json!([-0.5, 0, -0.5]), json!([0.5, 0, 0.5]));
    (accessors[1]["min"], accessors[1]["max"]) = (json!([0]), json!([0.1]));
    let light = |name| json!({ "name": name, "type": "point", "intensity": CANDELA, "extras": { "radius": 0.05 } });
    let lamp = |i: usize| json!({ "translation": LAMPS[i], "extensions": { "KHR_lights_punctual": { "light": i } } });
    let down = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];
    let camera = |height_m: f32| json!({ "camera": 0, "translation": [0, height_m, 0], "rotation": down });
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": { "KHR_lights_punctual": { "lights": [light("west"), light("east\u{1b}[2J")] } },
        "scene": 0,
        "scenes": [{ "nodes": [0, 1, 2, 3, 4, 5] }],
        "nodes": [
            { "mesh": 0, "scale": [10, 1, 10] },
            { "mesh": 0, "translation": [0, 1, 0] },
            lamp(0), lamp(1), camera(8.0), camera(16.0),
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 2.0 * 0.5f64.atan(), "znear": 0.1 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorFactor": [ALBEDO, ALBEDO, ALBEDO, 1], "metallicFactor": 0 },
        }],
        "animations": [{
            "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
        }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": 104 }],
        "buffers": [{ "uri": "scene.bin", "byteLength": 104 }],
    })
}

fn scene_buffer() -> Vec<u8> {
    let corners = [[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, 0.5], [0.5, -0.5]];
    let (times, slide) = ([0.0, 0.1], [0.0, 1.0, 0.0, 0.0, 1.0, 1.5]);
    corners.into_iter().flat_map(|[x, z]| [x, 0.0, z]).chain(times).chain(slide).flat_map(f32::to_le_bytes).collect()
}

/// The unshadowed illuminance from a lamp on the floor at a pixel's centre.
fn lux(lamp: usize, (x, y): (u32, u32)) -> f32 {
    let metres = |pixel| (pixel as f32 + 0.5) / SIDE as f32 * 8.0 - 4.0;
    let to_lamp = LAMPS[lamp] - Vec3::new(metres(x), 0.0, metres(y));
    CANDELA * to_lamp.y / to_lamp.length().powi(3)
}

/// A folder that holds `scene.gltf`, to run commands in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.gltf", scene().to_string());
        folder.write("scene.bin", scene_buffer());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    fn image(&self, name: &str) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_antumbra"));
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// Runs a command that draws and must succeed, and gives what it printed.
    #[track_caller]
    fn draw(&self, line: &str) -> String {
        let output = self.command(&format!("{line} --size {SIDE}x{SIDE} --validate")).output().unwrap();
        assert_exit(&output, 0, "");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn render(&self, arguments: &str, name: &str) -> DynamicImage {
        self.draw(&format!("render {arguments} -o {name}"));
        self.image(name)
    }

    /// Runs a command that must fail, and leave `out.png` and the rest of the folder as they were.
    #[track_caller]
    fn assert_fails(&self, command: &mut Command, code: i32, cause: &str) {
        self.write("out.png", "earlier");
        let count_files = || fs::read_dir(self.0.path()).unwrap().count();
        let before = count_files();
        assert_exit(&command.output().unwrap(), code, cause);
        assert_eq!((fs::read(self.path("out.png")).unwrap(), count_files()), (b"earlier".into(), before));
    }
}

#[track_caller]
fn assert_exit(output: &Output, code: i32, cause: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(code) && said.contains(cause),
        "{}, not {code} {cause:?}: {said}",
        output.status
    );
}

fn grey(image: &DynamicImage, (x, y): (u32, u32)) -> f32 {
    image.to_luma32f().get_pixel(x, y)[0]
}

fn mean_difference(a: &DynamicImage, b: &DynamicImage) -> f32 {
    let (a, b) = (a.to_rgb32f(), b.to_rgb32f());
    a.iter().zip(b.iter()).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32
}

fn is_blank(image: &DynamicImage) -> bool {
    image.to_rgb8().pixels().collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1])
}
