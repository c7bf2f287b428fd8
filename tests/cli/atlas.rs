//! `antumbra atlas`.

use antumbra::atlas::{Layout, PlacedLight};
use antumbra::glam::DVec3;

use super::*;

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
