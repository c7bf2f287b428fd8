//! What `bench --baseline` says about the settings of the two runs.

use super::*;

const BENCH: &str = "bench --frames 1 --warmup 0";

/// The names of the settings that are said to differ.
fn differing(table: &str) -> Vec<&str> {
    Vec::from_iter(table.lines().filter_map(|line| Some(line.strip_prefix("  ")?.split_once(": was ")?.0)))
}

#[test]
fn a_run_with_the_same_settings_is_not_remarked_on() {
    let folder = Folder::new();
    folder.draw(&format!("{BENCH} scene.gltf --json old.json"));
    let table = folder.draw(&format!("{BENCH} ./scene.gltf --camera 0 --shadow-budget 320 --baseline old.json"));
    assert!(!table.contains("differ") && table.contains("baseline"), "{table}");
}

#[test]
fn exactly_the_settings_that_differ_are_named() {
    let folder = Folder::new();
    image::Rgb32FImage::from_pixel(4, 2, image::Rgb([1.0; 3])).save(folder.path("sky.exr")).unwrap();
    folder.draw(&format!("{BENCH} scene.gltf --shadow-budget 16 --json old.json"));
    let compare = |arguments: &str| folder.draw(&format!("{BENCH} scene.gltf --baseline old.json {arguments}"));
    let table = compare("--shadow-budget 24");
    assert!(table.contains("The baseline differs:\n  shadow_budget_mib: was 16, is 24\n\n"), "{table}");
    for (arguments, expected) in [
        ("--antialias off", "antialias"),
        ("--camera 1", "camera"),
        ("--eye 0,8,0 --target 0,0,0", "camera"),
        ("--time 0.05 --exposure 0.1", "exposure time"),
        ("--environment sky.exr --scene 0", "environment scene_number"),
        ("--light-radius 0.2 --sun-angle 3 --no-rig", "light_radius_m light_rig sun_angle"),
        ("--point-light 0,2,1,100", "added_lights lights"),
        ("--spot-light 0,2,1,0,0,0,100", "added_lights lights"),
        ("--quality fast --animate", "animated quality"),
    ] {
        let table = compare(&format!("--shadow-budget 16 {arguments}"));
        assert_eq!(differing(&table).join(" "), expected, "{table}");
    }

    // The file's own camera moves, and the run is longer and not validated.
    let mut moved = scene();
    moved["nodes"][4]["translation"][1] = json!(12.5);
    folder.write("scene.gltf", moved.to_string());
    let line = "bench scene.gltf --frames 2 --warmup 1 --size 32x32 --shadow-budget 16 --baseline old.json";
    let table = String::from_utf8(folder.command(line).output().unwrap().stdout).unwrap();
    assert_eq!(differing(&table), ["camera", "frames", "scene_file", "size", "validation", "warmup"], "{table}");
}

#[test]
fn another_driver_and_a_setting_from_a_later_version_are_named() {
    let folder = Folder::new();
    folder.draw(&format!("{BENCH} scene.gltf --shadow-budget 16 --json old.json"));
    let mut old = folder.json("old.json");
    let devices = String::from_utf8(folder.command("devices").output().unwrap().stdout).unwrap();
    assert!(devices.contains(old["settings"]["driver"].as_str().unwrap()), "{old}");
    (old["settings"]["driver"], old["settings"]["later"]) = (json!("another\u{1b}[2J"), json!("on"));
    folder.write("old.json", old.to_string());
    let table = folder.draw(&format!("{BENCH} scene.gltf --shadow-budget 16 --baseline old.json"));
    assert_eq!(differing(&table), ["driver"]);
    assert!(table.contains("unknown whether they differ:\n  later\n") && !table.contains('\x1b'), "{table:?}");
}
