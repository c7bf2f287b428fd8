//! The scene, the camera and the lights that a command draws, as options or defaults choose them.

use super::*;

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
fn a_wider_sun_widens_the_penumbra() {
    let (folder, mut file) = (Folder::new(), scene());
    file["extensions"]["KHR_lights_punctual"]["lights"][0] = json!({ "type": "directional" });
    // Alone, as a light with a small share of the picture gets coarse faces.
    file["nodes"][3] = json!({});
    // It shines down and along −Z at 45°, so the plate's shadow is 1 m behind it.
    file["nodes"][2]["rotation"] = json!([-(PI / 8.0).sin(), 0, 0, (PI / 8.0).cos()]);
    folder.write("scene.gltf", file.to_string());
    let [hard, soft] = ["--light-radius 0", "--sun-angle 20"].map(|option| {
        let mask = folder.render(&format!("scene.gltf --show shadow {option}"), "mask.png");
        assert!(grey(&mask, (32, 24)) < 0.02, "{option}");
        (0..SIDE).filter(|&x| (0.02..0.98).contains(&grey(&mask, (x, 24)))).count()
    });
    // Each of two edges is 2√2 tan 10° m wide: 4 pixels.
    assert!(soft >= hard + 5, "{hard} {soft}");
}

#[test]
fn lights_without_a_radius_cast_shadows_at_any_scale() {
    let folder = Folder::new();
    for scale in [1e-3, 1.0, 1e3] {
        let mut file = scene();
        file["extensions"]["KHR_lights_punctual"]["lights"][0]["extras"].take();
        file["cameras"][0]["perspective"]["znear"] = json!(0.1 * scale);
        let root = json!({ "children": file["scenes"][0]["nodes"], "scale": [scale, scale, scale] });
        file["nodes"].as_array_mut().unwrap().push(root);
        file["scenes"][0]["nodes"] = json!([6]);
        folder.write("scene.gltf", file.to_string());
        let added = format!("--light 2 --point-light {},{},0,1", -2.0 * scale, 2.0 * scale);
        for light in ["--light 0", &added] {
            let mask = folder.render(&format!("scene.gltf --show shadow {light}"), "mask.png");
            assert!(grey(&mask, SHADOWS[0]) < 0.005 && grey(&mask, SHADOWS[1]) > 0.995, "{scale} {light}");
        }
    }
}

#[test]
fn a_picture_that_will_be_blank_is_explained() {
    let (folder, mut empty, mut dark) = (Folder::new(), scene(), scene());
    empty["scenes"][0]["nodes"] = json!([2, 4]);
    (0..2).for_each(|light| dark["extensions"]["KHR_lights_punctual"]["lights"][light]["intensity"] = json!(0));
    for (file, warning) in [(empty, "nothing to draw"), (dark, "every light in the scene is off")] {
        folder.write("scene.gltf", file.to_string());
        let output = folder.command("render scene.gltf --size 8x8 --validate -o out.png").output().unwrap();
        assert_exit(&output, 0, warning);
    }
}
