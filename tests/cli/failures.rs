//! What every command does when something goes wrong, and how it treats its outputs.

use std::io;

use super::*;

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
        ("render -o out.png --sun-angle 91", "0 to 90"),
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
