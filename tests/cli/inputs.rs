//! What a model may read, and what it may make the terminal show.

use super::*;

/// Writes `model/scene.gltf`, whose buffer is outside its folder, and gives the folder that it needs.
fn add_model_that_reaches_out(folder: &Folder) -> PathBuf {
    let mut scene = scene();
    scene["buffers"][0]["uri"] = json!("../scene.bin");
    fs::create_dir(folder.path("model")).unwrap();
    folder.write("model/scene.gltf", scene.to_string());
    folder.0.path().canonicalize().unwrap()
}

#[test]
fn a_file_outside_the_models_folder_needs_the_option_that_the_error_names() {
    let folder = Folder::new();
    let needed = add_model_that_reaches_out(&folder);
    for (cause, allowed) in [("add --allow-folder ", ""), (needed.to_str().unwrap(), "--allow-folder model")] {
        folder.assert_fails(&mut folder.command(&format!("render model/scene.gltf -o out.png {allowed}")), 1, cause);
    }
    let allowed = folder.render("model/scene.gltf --allow-folder model --allow-folder .", "out.png");
    assert_eq!(allowed, folder.render("scene.gltf", "out.png"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_viewer_offers_the_folder_and_allows_it_for_that_model_alone() {
    let folder = Folder::new();
    add_model_that_reaches_out(&folder);
    fs::copy(folder.path("model/scene.gltf"), folder.path("model/other.gltf")).unwrap();
    let mut window = desktop::Window::open(&folder, "model/scene.gltf --size 556x256 --quality hard");
    window.wait_to_say("--allow-folder");
    window.wait_to_rest();
    // The button is the last thing in the notice, at the picture's bottom left.
    window.click((40, 232));
    window.wait_to_say("Loaded scene.gltf");
    window.click((400, 38));
    window.xdotool("type model/other.gltf");
    window.wait_to_rest();
    window.xdotool("key Return");
    window.wait_to_say("to load it: model/other.gltf");
    assert_eq!(window.xdotool("getwindowname WINDOW").trim(), "Antumbra - scene.gltf");
    window.quit();
}

#[test]
fn a_missing_texture_is_a_warning() {
    let (folder, mut scene) = (Folder::new(), scene());
    (scene["images"], scene["textures"]) = (json!([{"uri": "wood.png"}]), json!([{"source": 0}]));
    scene["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    folder.write("textured.gltf", scene.to_string());
    let output = folder.command(&format!("render textured.gltf -o out.png --size {SIDE}x{SIDE}")).output().unwrap();
    assert_exit(&output, 0, "warning: the image \"wood.png\" is missing");
    assert_eq!(folder.image("out.png"), folder.render("scene.gltf", "plain.png"));
}

#[test]
fn names_stay_text_in_every_message() {
    const NAME: &str = "灯\nerror: \u{202e}\u{2028}\x1b[2J";
    const SHOWN: &str = r"灯\nerror: \u{202e}\u{2028}\u{1b}[2J";
    let (folder, mut scene) = (Folder::new(), scene());
    scene["extensions"]["KHR_lights_punctual"]["lights"][0]["name"] = json!(NAME);
    folder.write("lamp.gltf", scene.to_string());
    for key in ["extensionsUsed", "extensionsRequired"] {
        scene[key] = json!([NAME]);
        folder.write(&format!("{key}.gltf"), scene.to_string());
    }
    folder.draw("bench scene.gltf --frames 1 --warmup 0 --json old.json");
    let mut baseline = folder.json("old.json");
    baseline["passes"][NAME] = baseline["passes"]["lighting"].clone();
    baseline["scene"] = json!(NAME);
    folder.write("old.json", baseline.to_string());
    let in_absent_folder = format!("{NAME}/out.png");
    for (line, last, code) in [
        ("atlas", "lamp.gltf", 0),
        ("render -o out.png", "extensionsUsed.gltf", 0),
        ("render -o out.png", "extensionsRequired.gltf", 1),
        ("bench scene.gltf --frames 1 --warmup 0 --baseline", "old.json", 0),
        ("bench scene.gltf --baseline", NAME, 1),
        ("render -o out.png", NAME, 1),
        ("render scene.gltf -o out.png --environment", NAME, 1),
        ("render scene.gltf -o", &in_absent_folder, 1),
        ("render scene.gltf -o", NAME, 2),
    ] {
        let output = folder.command(line).args([last, "--size", "16x16"]).output().unwrap();
        assert_exit(&output, code, "");
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let is_raw = said.contains("灯\n") || said.contains(['\u{202e}', '\u{2028}', '\x1b']);
        assert!(said.contains(SHOWN) && !is_raw, "{line}: {said:?}");
    }
}

#[test]
fn the_hall_has_a_greatest_size() {
    let folder = Folder::new();
    folder.assert_fails(&mut folder.command("render -o out.png --lights 1 --instances 1000001"), 2, "1..=1000000");
}
