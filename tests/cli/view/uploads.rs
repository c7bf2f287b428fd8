//! The viewer with a scene of many batches. On a software driver, the device's memory is the process's own.

use image::{Rgb, RgbImage};

use super::*;

const TEXTURES: u32 = 64;
/// Each is 4 MiB, a quarter of a batch.
const TEXTURE_SIDE: u32 = 1024;
const TEXELS_MIB: u32 = (TEXTURES * TEXTURE_SIDE * TEXTURE_SIDE * 4) >> 20;
/// The scene holds the texels, and the device holds them with a third more for mips. Staging them all at once would
/// take another whole copy, and this allows three quarters of one for the batches, the pipelines and the heap.
const MOST_MIB: u32 = TEXELS_MIB + TEXELS_MIB * 4 / 3 + TEXELS_MIB * 3 / 4;

/// The usual scene, with a row of tiles that each have a texture of their own.
fn textured(folder: &Folder) -> String {
    let mut scene = scene();
    (scene["images"], scene["textures"]) = (json!([]), json!([]));
    let mut push = |list: &str, item: Value| {
        let list = scene.pointer_mut(list).unwrap().as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    };
    let uvs = push("/accessors", json!({ "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC2" }));
    for tile in 0..TEXTURES {
        let (name, color) = (format!("tile-{tile}.png"), Rgb([255, (255 * tile / TEXTURES) as u8, 0]));
        RgbImage::from_pixel(TEXTURE_SIDE, TEXTURE_SIDE, color).save(folder.path(&name)).unwrap();
        let image = push("/images", json!({ "uri": name }));
        let texture = push("/textures", json!({ "source": image }));
        let surface = json!({ "baseColorTexture": { "index": texture }, "metallicFactor": 0 });
        let material = push("/materials", json!({ "pbrMetallicRoughness": surface }));
        let primitive = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": uvs }, "material": material });
        let mesh = push("/meshes", json!({ "primitives": [primitive] }));
        let x = 8.0 * f64::from(tile) / f64::from(TEXTURES) - 4.0;
        let node = push("/nodes", json!({ "mesh": mesh, "translation": [x, 0.1, -2], "scale": [0.12, 1, 2] }));
        push("/scenes/0/nodes", json!(node));
    }
    scene.to_string()
}

#[test]
fn a_scene_is_uploaded_in_batches_at_the_start_on_reloading_and_on_opening() {
    let folder = Folder::new();
    let large = textured(&folder);
    folder.write("large.gltf", &large);
    let expected = rendered(&folder, &format!("large.gltf --size {PICTURE}x{PICTURE} --exposure 0.1"));
    // The key is pressed while the upload goes on, and must give the new scene's picture.
    let finish = |mut window: Window, plain_mib: u32, way: &str| {
        assert!(same(&window.saved_picture(), &expected), "{way}");
        let more_mib = window.peak_mib() - plain_mib;
        println!("{way} took {more_mib} MiB, of {MOST_MIB} allowed");
        assert!(more_mib < MOST_MIB, "{way} took {more_mib} MiB, of {MOST_MIB} allowed");
        window.quit();
    };
    let open_plain = || {
        let mut window = Window::open(&folder, WITH_PANEL);
        assert!(!same(&window.saved_picture(), &expected));
        (window.peak_mib(), window)
    };
    let forget_pictures = || (1..=2).for_each(|n| fs::remove_file(folder.path(&format!("antumbra-{n}.png"))).unwrap());

    let (plain_mib, mut window) = open_plain();
    window.click((PICTURE + PANEL / 2, 38));
    window.xdotool("type large.gltf");
    window.wait_to_rest();
    window.xdotool("key Return");
    window.wait_to_say("Loaded large.gltf");
    finish(window, plain_mib, "opening");
    forget_pictures();

    let (plain_mib, mut window) = open_plain();
    folder.write("scene.gltf", large);
    window.wait_to_say("Loaded scene.gltf");
    finish(window, plain_mib, "reloading");
    forget_pictures();

    finish(Window::open(&folder, WITH_PANEL), plain_mib, "starting");
}
