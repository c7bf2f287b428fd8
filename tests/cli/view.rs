//! `antumbra view`, in a real window. What it shows is checked against `render`, or against where shadows must fall.

mod uploads;
mod wayland;

use std::path::Path;
use std::time::Duration;

use super::desktop::{Display, Window};
use super::*;

/// The panel's, in points.
const PANEL: u32 = 300;
/// With the panel, a picture of [`PICTURE`] pixels a side, which shows 8 m of floor.
const WITH_PANEL: &str = "scene.gltf --size 556x256 --exposure 0.1";
const PICTURE: u32 = 256;

fn rendered(folder: &Folder, arguments: &str) -> DynamicImage {
    assert_exit(&folder.command(&format!("render --shadow-budget 16 -o out.png {arguments}")).output().unwrap(), 0, "");
    folder.image("out.png")
}

/// A face keeps a side that is near enough, so shadows may differ a little from those of a first frame.
fn same(a: &DynamicImage, b: &DynamicImage) -> bool {
    (a.width(), a.height()) == (b.width(), b.height()) && mean_difference(a, b) < 2e-3
}

#[track_caller]
fn wait_for(window: &mut Window, folder: &Folder, arguments: &str) {
    let expected = rendered(folder, arguments);
    window.wait_to_show(arguments, |shot| same(shot, &expected));
}

fn is_panel(shot: &DynamicImage, x: u32) -> bool {
    shot.to_rgb8().get_pixel(x, 2).0 == [27; 3]
}

#[test]
fn it_shows_what_render_draws_through_keys_resizing_and_hiding() {
    let folder = Folder::new();
    let mut window = Window::open(&folder, "scene.gltf --size 128x96 --no-panel");
    assert_eq!(window.xdotool("getwindowname WINDOW").trim(), "Antumbra - scene.gltf");
    wait_for(&mut window, &folder, "scene.gltf --size 128x96");
    window.wait_to_rest();
    assert!(window.sleeps_for(Duration::from_secs(1)), "it draws while nothing changes");
    for (key, view) in [(2, "shadow"), (3, "penumbra"), (5, "tiles"), (1, "lit")] {
        window.xdotool(&format!("key {key}"));
        wait_for(&mut window, &folder, &format!("scene.gltf --size 128x96 --show {view}"));
    }
    for (width, height) in [(33, 71), (1, 1), (420, 300)] {
        window.xdotool(&format!("windowsize --sync WINDOW {width} {height}"));
        wait_for(&mut window, &folder, &format!("scene.gltf --size {width}x{height}"));
    }
    window.xdotool("windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW");
    wait_for(&mut window, &folder, "scene.gltf --size 420x300");

    let plain = window.screenshot();
    window.xdotool("key h");
    window.wait_to_show("the help", |shot| mean_difference(shot, &plain) > 0.1);
    window.xdotool("key Escape");
    window.wait_to_show("no help", |shot| *shot == plain);
    window.xdotool("key space");
    window.wait_to_show("the plate move", |shot| !same(shot, &plain));
    window.xdotool("key space");
    window.wait_to_rest();
    let paused = window.screenshot();
    assert_eq!(window.saved_picture().to_rgb8(), paused.to_rgb8());
    window.quit();
}

#[test]
fn the_mouse_and_keys_steer_the_camera() {
    let (folder, fixed) = (Folder::new(), "scene.gltf --size 128x128 --exposure 0.1");
    let mut window = Window::open(&folder, &format!("{fixed} --no-panel --eye 0,4,4 --target 0,0,0"));
    window.wait_to_rest();
    let (from, start) =
        (|eye: &str, target: &str| format!("{fixed} --eye {eye} --target {target}"), window.screenshot());
    // 100 points are 0.6 radians about the middle of the floor.
    window.drag(1, (10, 64), (110, 64));
    let turned = format!("{},4,{}", -4.0 * 0.6f32.sin(), 4.0 * 0.6f32.cos());
    let expected = rendered(&folder, &from(&turned, "0,0,0"));
    window.wait_to_show("an orbit", |shot| mean_difference(shot, &expected) < 0.01);
    assert!(mean_difference(&start, &expected) > 0.03);

    let moves: [&dyn Fn(&mut Window); 4] = [
        &|window| window.drag(3, (40, 64), (90, 64)),
        &|window| _ = window.xdotool("click --repeat 3 4"),
        &|window| _ = window.xdotool("keydown w"),
        &|window| {
            window.xdotool("key f");
            window.drag(1, (10, 64), (110, 64));
        },
    ];
    for steer in moves {
        window.xdotool("key r");
        window.wait_to_show("the first view", |shot| same(shot, &start));
        steer(&mut window);
        window.wait_to_show("another view", |shot| mean_difference(shot, &start) > 0.02);
        window.xdotool("keyup w");
        window.wait_to_rest();
    }
    assert!(mean_difference(&window.screenshot(), &expected) > 0.03, "flying turns about the eye");
    window.quit();
}

#[test]
fn lights_are_picked_moved_removed_and_added() {
    let folder = Folder::new();
    let mut window = Window::open(&folder, &format!("{WITH_PANEL} --show shadow"));
    let visibility = |shot: &DynamicImage, (x, y): (u32, u32)| grey(shot, (x * PICTURE / SIDE, y * PICTURE / SIDE));
    let shot = window.wait_to_show("the panel", |shot| is_panel(shot, PICTURE + 4) && !is_panel(shot, PICTURE - 4));
    assert!(SHADOWS.iter().all(|&at| visibility(&shot, at) < 0.97));

    // The west lamp is 6 m from the camera, where a metre is 42.7 pixels. From (0, 2, -2) its shadow is at (0, 0, 2).
    window.drag(1, (43, 128), (128, 43));
    let moved = |shot: &DynamicImage| visibility(shot, SHADOWS[0]) > 0.999 && visibility(shot, (32, 48)) < 0.9;
    window.wait_to_show("the shadow move", moved);
    window.xdotool("key Delete");
    window
        .wait_to_show("one shadow", |shot| visibility(shot, (32, 48)) > 0.999 && visibility(shot, SHADOWS[1]) < 0.001);

    window.xdotool("key 1");
    let before = window.saved_picture();
    window.xdotool("mousemove 40 200 key l");
    let lit = |shot: &DynamicImage| grey(shot, (40, 200)) > grey(&before, (40, 200)) + 0.1;
    window.wait_to_show("a new light", lit);

    window.xdotool("key 4");
    let is_outline = |pixel: &image::Rgb<u8>| pixel[0] < 60 && pixel[1] > 200 && pixel[2] > 200;
    window.wait_to_show("its faces outlined", |shot| {
        shot.crop_imm(0, 0, PICTURE, 128).to_rgb8().pixels().any(is_outline)
    });
    window.quit();
}

#[test]
fn backspace_removes_the_selected_light_too() {
    let (folder, mut east_only, picture) = (Folder::new(), scene(), "--size 64x64 --exposure 0.1");
    east_only["scenes"][0]["nodes"] = json!([0, 1, 3, 4]);
    folder.write("east.gltf", east_only.to_string());
    let mut window = Window::open(&folder, &format!("scene.gltf {picture} --no-panel --light 0"));
    window.xdotool("key BackSpace");
    wait_for(&mut window, &folder, &format!("east.gltf {picture}"));
    window.quit();
}

#[test]
fn a_changed_file_is_reloaded_and_a_bad_one_keeps_the_scene() {
    let (folder, picture) = (Folder::new(), "--size 256x256 --exposure 0.1");
    let mut window = Window::open(&folder, WITH_PANEL);
    let (first, mut moved) = (window.saved_picture(), scene());
    assert!(same(&first, &rendered(&folder, &format!("scene.gltf {picture}"))));

    folder.write("scene.gltf", "{ not glTF");
    window.wait_to_say("error: ");
    let is_red = |pixel: &image::Rgb<u8>| pixel[0].saturating_sub(pixel[1]) > 100;
    window.wait_to_show("the error", |shot| shot.to_rgb8().pixels().any(is_red));
    assert!(same(&window.saved_picture(), &first));

    moved["nodes"][2]["translation"] = json!([0, 2, -2]);
    folder.write("scene.gltf", moved.to_string());
    window.wait_to_say("Loaded scene.gltf");
    let reloaded = window.saved_picture();
    assert!(same(&reloaded, &rendered(&folder, &format!("scene.gltf {picture}"))) && !same(&reloaded, &first));

    folder.write("other.gltf", scene().to_string());
    for (name, said, expected) in [("absent.glb", "absent.glb", &reloaded), ("other.gltf", "Loaded other.gltf", &first)]
    {
        window.click((PICTURE + PANEL / 2, 38));
        window.xdotool(&format!("type {name}"));
        window.wait_to_rest();
        window.xdotool("key Return");
        window.wait_to_say(said);
        assert!(same(&window.saved_picture(), expected));
    }
    assert_eq!(window.xdotool("getwindowname WINDOW").trim(), "Antumbra - other.gltf");
    window.quit();
}

#[test]
fn the_window_and_the_panel_follow_the_displays_scale() {
    let (folder, display) = (Folder::new(), Display::new());
    display.set_scale(2);
    let mut window = Window::open_on(display, &folder, "scene.gltf --size 856x256");
    for scale in [2, 1, 2] {
        window.rescale(scale);
        // The window keeps its size in points.
        let side = 128 * scale;
        window.wait_to_show(&format!("the panel at scale {scale}"), |shot| {
            shot.width() == side + PANEL * scale && is_panel(shot, side + 8) && !is_panel(shot, side - 8)
        });
        assert!(same(&window.saved_picture(), &rendered(&folder, &format!("scene.gltf --size {side}x{side}"))));
    }
    // The user's own zoom is a tenth less, and leaves the window's size alone.
    window.xdotool("key ctrl+minus");
    window.wait_to_show("a narrower panel", |shot| !is_panel(shot, PICTURE + 8));
    let width = window.saved_picture().width();
    assert!(width.abs_diff(856 - PANEL * 18 / 10) <= 1, "{width}");
    window.quit();
}

#[test]
fn a_frame_that_fails_keeps_the_window() {
    let folder = Folder::new();
    let mut window = Window::open(&folder, "scene.gltf --size 316x256 --no-panel");
    let mut crowded = scene();
    let nodes = crowded["nodes"].as_array_mut().unwrap();
    nodes.extend(vec![nodes[2].clone(); 20_000]);
    crowded["scenes"][0]["nodes"] = (0..nodes.len()).collect();
    folder.write("scene.gltf", crowded.to_string());
    window.wait_to_say("the scene cannot be drawn");
    folder.write("scene.gltf", scene().to_string());
    window.wait_to_say("Loaded scene.gltf");
    assert!(same(&window.saved_picture(), &rendered(&folder, "scene.gltf --size 316x256")));
    window.quit();
}

#[test]
fn edited_shaders_are_used_and_bad_ones_leave_the_old_running() {
    let folder = Folder::new();
    let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    assert!(Command::new("cp").arg("-r").arg(shaders).arg(folder.path("")).status().unwrap().success());
    let mut window = Window::open(&folder, "scene.gltf --size 64x64 --no-panel --watch-shaders shaders");
    window.wait_to_say("Compiled the shaders");
    assert!(same(&window.saved_picture(), &rendered(&folder, "scene.gltf --size 64x64")));

    let edit = |declaration: &str, color: &str| {
        let main = format!("layout(location = 0) out vec4 color;\nvoid main() {{ color = {color}; }}");
        folder.write("shaders/present.frag", format!("#version 460\n{declaration}\n{main}"));
    };
    for (declaration, color, said) in [
        ("", "vec4(0, 1, 0, 1)", "Compiled the shaders"),
        ("", "nonsense", "present.frag:4"),
        ("layout(binding = 60) uniform Extra { vec4 extra; };", "extra", "`Extra` at 60"),
    ] {
        edit(declaration, color);
        window.wait_to_say(said);
        assert!(window.saved_picture().to_rgb8().pixels().all(|pixel| pixel.0 == [0, 255, 0]));
    }
    window.quit();
}

#[test]
fn frames_closes_the_window_and_prints_their_times() {
    let (folder, display) = (Folder::new(), Display::new());
    let output = display.view(&folder, "scene.gltf --size 64x48 --frames 3 --animate").output().unwrap();
    assert_exit(&output, 0, "");
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(table.starts_with("3 frames of 64x48") && table.contains("cpu + gpu"), "{table}");
    folder.assert_fails(&mut display.view(&folder, "absent.glb"), 1, "absent.glb");
    folder.assert_fails(&mut display.view(&folder, "scene.gltf --watch-shaders absent"), 1, "cannot watch absent");
}

#[test]
fn with_no_display_it_points_to_render() {
    let folder = Folder::new();
    let mut command = folder.command("view");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    folder.assert_fails(&mut command, 1, "antumbra render");
}
