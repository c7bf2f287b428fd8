//! The `antumbra` binary, run as a user runs it. Every frame is drawn under the validation layer.

mod capture;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod view;

use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::path::PathBuf;
use std::process::{Command, Output};
use std::{fs, io};

use antumbra::atlas::{Layout, PlacedLight};
use antumbra::glam::{DVec3, Vec3};
use image::{ColorType, DynamicImage};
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

#[test]
fn the_shadow_view_is_the_linear_share_of_the_light_that_arrives() {
    let mask = Folder::new().render("scene.gltf --show shadow --antialias off", "mask.png");
    assert_eq!((mask.color(), mask.width(), mask.height()), (ColorType::L16, SIDE, SIDE));
    let [blocked, arriving] = [0, 1].map(|lamp| lux(lamp, SHADOWS[0]));
    assert!((grey(&mask, SHADOWS[0]) - arriving / (blocked + arriving)).abs() < 0.005);
    assert!(grey(&mask, (32, 8)) > 0.995);
}

#[test]
fn a_debug_view_can_show_one_light_at_any_quality() {
    let folder = Folder::new();
    for (lamp, quality) in [(0, "hard"), (1, "fast"), (0, "balanced"), (1, "high")] {
        let mask = folder.render(&format!("scene.gltf --show shadow --light {lamp} --quality {quality}"), "mask.png");
        assert!(grey(&mask, SHADOWS[lamp]) < 0.005 && grey(&mask, SHADOWS[1 - lamp]) > 0.995, "{quality}");
    }
}

#[test]
fn the_other_debug_views_are_pictures() {
    let folder = Folder::new();
    for view in ["penumbra", "atlas", "tiles"] {
        let picture = folder.render(&format!("scene.gltf --show {view} --light 0"), "view.png");
        assert!(picture.color() == ColorType::Rgb8 && !is_blank(&picture), "{view}");
    }
}

#[test]
fn exposure_changes_a_png_and_not_an_exr() {
    let folder = Folder::new();
    let under_lamp = |exposure, name| {
        let picture = folder.render(&format!("scene.gltf --exposure {exposure}"), name);
        picture.to_rgb32f().get_pixel(SHADOWS[0].0, SHADOWS[0].1)[1]
    };
    assert!(under_lamp(0.1, "lit.png") > under_lamp(0.01, "lit.png") + 0.1);
    // A rough dielectric seen from above is within a few percent of Lambert's law.
    let expected = ALBEDO / PI * lux(1, SHADOWS[0]);
    assert!((under_lamp(0.01, "lit.exr") / expected - 1.0).abs() < 0.05);
}

#[test]
fn the_camera_can_be_chosen_placed_or_left_out() {
    let folder = Folder::new();
    let mask = |arguments| folder.render(&format!("{arguments} --show shadow --light 0"), "mask.png");
    let from_twice_as_high = mask("scene.gltf --camera 1");
    assert!(grey(&from_twice_as_high, (40, 32)) < 0.005 && grey(&from_twice_as_high, SHADOWS[0]) > 0.995);
    assert!(grey(&mask("scene.gltf --eye 2,3,-4 --target 2,0,0"), (32, 32)) < 0.005);
    assert!(grey(&mask("scene.gltf --eye -2,3,-4 --target -2,0,0"), (32, 32)) > 0.995);

    let mut bare = scene();
    bare["scenes"][0]["nodes"] = json!([0, 1, 2, 3]);
    bare["nodes"].as_array_mut().unwrap().truncate(4);
    folder.write("bare.gltf", bare.to_string());
    assert!(!is_blank(&mask("bare.gltf")));
}

/// The scene with a second one, which has the floor, the plate and a camera but no lights.
fn folder_with_unlit_scene() -> Folder {
    let (folder, mut file) = (Folder::new(), scene());
    file["scenes"].as_array_mut().unwrap().push(json!({ "nodes": [0, 1, 4] }));
    folder.write("scene.gltf", file.to_string());
    folder
}

#[test]
fn a_scene_without_lights_gets_a_rig_and_is_told_so() {
    let folder = folder_with_unlit_scene();
    for (arguments, rigged) in [("--scene 1", true), ("--scene 1 --no-rig", false), ("--scene 0", false)] {
        let line = format!("render scene.gltf {arguments} --show shadow --size 64x64 --validate -o mask.png");
        let output = folder.command(&line).output().unwrap();
        assert_exit(&output, 0, "");
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("has no lights"), rigged, "{arguments}");
        assert_eq!(is_blank(&folder.image("mask.png")), arguments.ends_with("--no-rig"), "{arguments}");
    }
    folder.assert_fails(&mut folder.command("render scene.gltf --scene 2 -o out.png"), 1, "scene");
}

#[test]
fn lights_and_surroundings_can_be_added() {
    let folder = folder_with_unlit_scene();
    let luminance = |arguments: &str, (x, y)| {
        folder.render(&format!("scene.gltf --scene 1 {arguments}"), "lit.exr").to_rgb32f().get_pixel(x, y)[1]
    };
    let expected = ALBEDO / PI * lux(0, SHADOWS[1]);
    for light in ["--point-light -2,2,0,100", "--spot-light -2,2,0,-2,0,0,100,20"] {
        assert!((luminance(light, SHADOWS[1]) / expected - 1.0).abs() < 0.05, "{light}");
    }
    // 27° from the axis.
    assert_eq!(luminance("--spot-light -2,2,0,-2,0,0,100,20", (16, 24)), 0.0);

    image::Rgb32FImage::from_pixel(2, 1, [8.0; 3].into()).save(folder.path("sky.exr")).unwrap();
    assert!((luminance("--environment sky.exr --no-rig", SHADOWS[1]) / (8.0 * ALBEDO) - 1.0).abs() < 0.05);
    folder.assert_fails(&mut folder.command("render scene.gltf --environment none.hdr -o out.png"), 1, "none.hdr");
}

#[test]
fn a_greater_light_radius_widens_the_penumbra() {
    let folder = Folder::new();
    let [hard, soft] = [0.0, 0.4].map(|radius| {
        let mask = folder.render(&format!("scene.gltf --show shadow --light 0 --light-radius {radius}"), "mask.png");
        (0..SIDE).filter(|&y| (0.02..0.98).contains(&grey(&mask, (SHADOWS[0].0, y)))).count()
    });
    // The plate is halfway to the lamp, so each of two edges is as wide as the lamp: 6.4 pixels.
    assert!(soft >= hard + 8, "{hard} {soft}");
}

#[test]
fn supersampling_is_the_mean_of_a_larger_picture() {
    let folder = Folder::new();
    let small = folder.render("scene.gltf --supersample 2", "small.exr").to_rgb32f();
    assert_exit(&folder.command("render scene.gltf --size 128x128 --validate -o large.exr").output().unwrap(), 0, "");
    let large = folder.image("large.exr").to_rgb32f();
    assert_eq!(small.dimensions(), (SIDE, SIDE));
    for (x, y, pixel) in small.enumerate_pixels() {
        let sum: f32 = (0..4).map(|at| large.get_pixel(2 * x + at % 2, 2 * y + at / 2)[0]).sum();
        assert!((pixel[0] - sum / 4.0).abs() < 1e-4);
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_change_its_picture() {
    fn keys_reversed(value: &Value) -> String {
        match value {
            Value::Object(members) => {
                let members =
                    members.iter().rev().map(|(key, value)| format!("{}: {}", json!(key), keys_reversed(value)));
                format!("{{\r\n{}\r\n}}", Vec::from_iter(members).join(",\r\n"))
            }
            Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(keys_reversed)).join(",")),
            other => other.to_string(),
        }
    }
    let folder = Folder::new();
    folder.write("OTHER.GLTF", format!("\u{feff}{}\r\n", keys_reversed(&scene())));
    let clean = folder.render("scene.gltf", "clean.png");
    assert!(!is_blank(&clean) && folder.render("OTHER.GLTF", "other.png") == clean);
}

#[test]
fn the_built_in_scenes_need_no_file() {
    let folder = Folder::new();
    assert!(!is_blank(&folder.render("", "demo.png")));
    folder.draw("bench --lights 4 --instances 60 --moving-lights --animate --warmup 1 --frames 1 --json hall.json");
    let report = folder.json("hall.json");
    assert!(report["lights"] == 4 && report["faces_drawn"].as_f64() > Some(0.0), "{report}");
}

#[test]
fn bench_saves_the_mask_of_its_last_frame() {
    let folder = Folder::new();
    folder.draw("bench scene.gltf --frames 3 --animate --save-mask timed.png --light 0");
    let difference_at = |seconds| {
        let fresh = folder.render(&format!("scene.gltf --show shadow --light 0 --time {seconds}"), "fresh.png");
        mean_difference(&folder.image("timed.png"), &fresh)
    };
    assert!(difference_at(3.0 / 60.0) < 0.002);
    assert!(difference_at(2.0 / 60.0) > 0.01);
}

#[test]
fn bench_reports_every_pass_in_its_table_json_and_trace() {
    let folder = Folder::new();
    let table = folder.draw("bench scene.gltf --frames 3 --animate --json report.json --trace trace.json");
    let (report, trace) = (folder.json("report.json"), folder.json("trace.json"));
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(table.contains(report["device"].as_str().unwrap()));
    assert_eq!(report["shadowed_lights"], 2.0);
    for count in ["faces_drawn", "shadow_triangles", "shadow_memory_mib"] {
        assert!(number(&report[count]) > 0.0, "{count}");
    }
    for part in ["cpu_ms", "raster_ms", "compute_ms"] {
        assert!((1e-6..number(&report["frame_ms"]["median"])).contains(&number(&report[part]["median"])), "{part}");
    }
    let events = trace["traceEvents"].as_array().unwrap();
    let slices = |name: &str| events.iter().filter(|event| event["ph"] == "X" && event["name"] == name).count();
    assert_eq!(slices("frame"), 3);
    let passes = report["passes"].as_object().unwrap();
    assert!(!passes.is_empty());
    for (name, pass) in passes {
        assert!(number(&pass["median"]) <= number(&pass["p95"]) && table.contains(name) && slices(name) > 0, "{name}");
    }
}

#[test]
fn bench_prints_the_change_from_a_baseline() {
    let folder = Folder::new();
    folder.draw("bench scene.gltf --frames 1 --animate --json report.json");
    let table = folder.draw("bench scene.gltf --frames 1 --baseline report.json --json report.json");
    assert!(table.contains("The baseline differs"), "{table}");
    assert!(table.lines().any(|line| line.starts_with("faces drawn") && line.ends_with("-100.0%")), "{table}");
    assert_eq!(folder.json("report.json")["faces_drawn"], 0.0);
}

#[test]
fn compare_shows_and_scores_the_difference_from_ray_tracing() {
    let folder = Folder::new();
    let printed = folder.draw("compare scene.gltf -o out.png --save-reference truth.png");
    let (panels, truth) = (folder.image("out.png"), folder.image("truth.png").into_luma16());
    assert_eq!((panels.width(), panels.height()), (3 * SIDE, SIDE));
    let (x, y) = SHADOWS[0];
    let share = lux(1, (x, y)) / (lux(0, (x, y)) + lux(1, (x, y)));
    let visibility = |code: u16| f32::from(code - 1) / 65534.0;
    for shown in [grey(&panels, (x, y)), grey(&panels, (SIDE + x, y)), visibility(truth[(x, y)][0])] {
        assert!((shown - share).abs() < 0.005, "{shown}, not {share}");
    }
    assert_eq!(truth[(27, 32)][0], 0, "the plate's silhouette is not scored");

    let mask = folder.render("scene.gltf --show shadow", "mask.png").to_luma32f();
    let scored = truth.iter().zip(mask.iter()).filter(|(code, _)| **code > 0);
    let misses = Vec::from_iter(scored.map(|(&code, ours)| (visibility(code) - ours).abs()));
    let error = 100.0 * misses.iter().sum::<f32>() / misses.len() as f32;
    let words = Vec::from_iter(printed.split_whitespace());
    assert!(words[0] == "error" && (words[1].parse::<f32>().unwrap() - error).abs() < 0.002, "{error}: {printed}");
    folder.assert_fails(&mut folder.command("compare missing.glb -o out.png"), 1, "missing.glb");
}

#[test]
fn atlas_lists_a_valid_layout_and_each_lights_faces() {
    let folder = Folder::new();
    let table = folder.draw("atlas scene.gltf --shadow-budget 16 --json atlas.json");
    assert!(table.contains("west") && table.contains("east") && !table.contains('\x1b'), "{table:?}");
    let mut listing = folder.json("atlas.json");
    let layout: Layout = serde_json::from_value(listing["layout"].take()).unwrap();
    let lights: Vec<PlacedLight> = serde_json::from_value(listing["lights"].take()).unwrap();
    assert_eq!((layout.verify(), lights.len()), (Ok(()), 2));
    assert!(layout.size.element_product() * 4 <= 16 << 20);
    for light in lights {
        assert_eq!(light.centre, LAMPS[light.id as usize].as_dvec3());
        assert!(light.faces.iter().all(|face| layout.regions.contains(&face.region)));
        let to_plate = (DVec3::Y - light.centre).as_vec3();
        assert!(light.faces.iter().any(|face| face.texel(to_plate).is_some()));
    }
}

#[test]
fn atlas_says_when_the_budget_holds_faces_back() {
    let folder = Folder::new();
    let held = |budget_mib: u32| {
        let line = format!("atlas --size 160x90 --shadow-budget {budget_mib} --json atlas.json");
        let table = String::from_utf8(folder.command(&line).output().unwrap().stdout).unwrap();
        let listing = folder.json("atlas.json");
        let faces = listing["resolutions"].as_array().unwrap();
        assert_eq!(Value::from_iter(faces.iter().map(|face| face["region"].clone())), listing["layout"]["regions"]);
        let held = Vec::from_iter(faces.iter().filter(|face| face["limit"] == "budget"));
        assert!(held.iter().all(|face| face["region"]["size"].as_f64() < face["deserved"].as_f64()));
        assert_eq!(table.matches("budget").count(), held.len());
        held.len()
    };
    assert!(held(320) == 0 && held(8) > 0);
}

#[test]
fn devices_lists_one_that_can_be_chosen() {
    let folder = Folder::new();
    let output = folder.command("devices").output().unwrap();
    assert_exit(&output, 0, "");
    let table = String::from_utf8(output.stdout).unwrap();
    let row = table.lines().find(|line| line.ends_with("usable")).unwrap();
    let index = row.split_whitespace().next().unwrap();
    folder.draw(&format!("bench scene.gltf --frames 1 --warmup 0 --device {index} --json report.json"));
    assert!(row.contains(folder.json("report.json")["device"].as_str().unwrap()));
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = Folder::new();
    for (line, cause) in [
        ("render -o out.png --size 0x64", "above 0"),
        ("render -o out.png --size 64", "1280x720"),
        ("render -o out.jpg", ".png or .exr"),
        ("render -o out.png --time nan", "finite"),
        ("render -o out.png --exposure 0", "above 0"),
        ("render -o out.png --eye 1,2,3", "--target"),
        ("render -o out.png --eye 1,2 --target 0,0,0", "three"),
        ("render -o out.png --eye 1,2,3 --target 0,0,0 --camera 0", "--camera"),
        ("render -o out.png --antialias taa", "off"),
        ("render -o out.png --supersample 0", "1..=8"),
        ("render -o out.png --point-light 0,1,0", "intensity"),
        ("render -o out.png --spot-light 0,1,0,0,1,0,5", "another point"),
        ("render -o out.png --spot-light 0,1,0,0,0,0,5,91", "up to 90"),
        ("render -o out.png --light-radius=-1", "0 or more"),
        ("render -o out.png --scene 1", "SCENE"),
        ("render -o out.png --moving-lights", "--lights"),
        ("render scene.gltf -o out.png --lights 4", "--lights"),
        ("render scene.gltf -o out.png --instances 4", "--instances"),
        ("bench --frames 0", "--frames"),
        ("bench --save-mask out.exr", ".png"),
    ] {
        folder.assert_fails(&mut folder.command(line), 2, cause);
    }
}

#[test]
fn a_failure_exits_with_1_and_changes_no_file() {
    let folder = Folder::new();
    folder.write("broken.gltf", &scene().to_string()[..200]);
    for (line, cause) in [
        ("render absent.gltf -o out.png", "absent.gltf"),
        ("render broken.gltf -o out.png", "broken.gltf"),
        ("render scene.gltf -o out.png --camera 2", "no camera 2"),
        ("render scene.gltf -o out.png --show shadow --light 2", "no light 2"),
        ("render scene.gltf -o out.png --eye 1,1,1 --target 1,1,1", "same point"),
        ("render scene.gltf -o out.png --device 99", "device"),
        // The scene is absent too, so these are found first.
        ("render absent.gltf -o absent/out.png", "folder does not exist"),
        ("bench absent.gltf --save-mask out.png --json .", "not an ordinary file"),
        ("bench absent.gltf --save-mask out.png --baseline absent.json", "cannot read the baseline"),
        ("bench absent.gltf --save-mask out.png --baseline scene.gltf", "not from `bench --json`"),
    ] {
        folder.assert_fails(&mut folder.command(line), 1, cause);
    }
}

#[test]
fn having_no_driver_is_a_failure() {
    let folder = Folder::new();
    let no_driver = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, folder.path("absent.json")));
    for line in ["devices", "render scene.gltf -o out.png"] {
        folder.assert_fails(folder.command(line).envs(no_driver.clone()), 1, "Vulkan");
    }
}

#[test]
fn an_output_replaces_a_file_and_has_ordinary_permissions() {
    let folder = Folder::new();
    folder.write("out.png", "earlier");
    assert!(!is_blank(&folder.render("scene.gltf", "out.png")));
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(permissions("out.png"), permissions("scene.gltf"));
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    assert_exit(&Folder::new().command("devices").stdout(writer).output().unwrap(), 0, "");
}
