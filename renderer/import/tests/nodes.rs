//! The hierarchy, and the lights and cameras in it.

use std::f64::consts::FRAC_PI_2;
use std::sync::Mutex;

use glam::{DQuat, DVec3, Vec3};
use serde_json::json;

use super::file::{File, first_instance, light, write};
use crate::import::{LoadOptions, load_with};
use crate::scene::{Light, LightKind, Projection, Scene};

fn quarter_turn() -> [f64; 4] {
    DQuat::from_rotation_y(FRAC_PI_2).to_array()
}

#[test]
fn transforms_compose_in_double_precision() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([
        {"translation": [6_378_137.001, 0, 0], "rotation": quarter_turn(), "scale": [2, 2, -2], "children": [1]},
        {"matrix": [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1], "mesh": 0},
    ]);
    let (scene, _) = file.load();
    let instance = first_instance(&scene);
    assert!(
        instance.world_from_object.transform_point3(DVec3::Y).abs_diff_eq(DVec3::new(6_378_131.001, 2.0, -1.0), 1e-8)
    );
    assert!(instance.is_mirrored());
}

#[test]
fn only_the_default_scene_is_loaded() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"mesh": 0, "name": "a"}, {"mesh": 0, "name": "b"}]);
    file.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}, {}]);
    let names = |file: &File| file.load().0.instances().map(|(_, instance)| instance.name.clone()).collect::<String>();
    assert_eq!(names(&file), "a");
    for (scene, expected) in [(1, "b"), (2, "")] {
        file.json["scene"] = json!(scene);
        assert_eq!(names(&file), expected);
    }
    file.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    assert_eq!(names(&file), "ab");
}

#[test]
fn another_scene_can_be_chosen_and_its_progress_followed() {
    let (folder, mut file, mut scene) = (tempfile::tempdir().unwrap(), File::rigged(), Scene::new());
    file.json["scenes"] = json!([{}, {"nodes": [0]}]);
    let (path, reports) = (write(folder.path(), "model.glb", file.glb()), Mutex::new(Vec::new()));
    let progress = |done, total| reports.lock().unwrap().push((done, total));
    let mut load = |index| {
        load_with(
            &path,
            &mut scene,
            &LoadOptions { scene: Some(index), progress: Some(&progress), ..Default::default() },
        )
    };
    assert!(load(2).unwrap_err().to_string().contains("scenes[2] does not exist"));
    load(1).unwrap();
    assert_eq!(scene.instances().len(), 8);
    // Two each of meshes, images and bakes.
    assert_eq!(*reports.lock().unwrap(), (0..=6).map(|done| (done, 6)).collect::<Vec<_>>());
}

#[test]
fn a_directional_light_turns_with_its_node() {
    let mut file = File::empty();
    file.lights(json!([{"type": "directional", "intensity": 900}]));
    file.push("nodes", json!({"extensions": light(0)}));
    file.animate(0, "rotation", "STEP", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]]);
    let (mut scene, model) = file.load();
    model.pose(&mut scene, 1.0).unwrap();
    assert_eq!(
        scene.light(model.lights()[0]),
        Some(&Light { name: "lights[0]".into(), ..Light::directional(Vec3::Z, 900.0) })
    );
}

#[test]
fn nodes_share_meshes() {
    let mut file = File::triangle();
    file.json["meshes"][0]["primitives"] =
        json!([{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0, "NORMAL": 0}}]);
    file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}}]}));
    file.json["nodes"] = json!([{"mesh": 0, "children": [1, 2]}, {"mesh": 0}, {"mesh": 1}]);
    let (scene, _) = file.load();
    assert_eq!((scene.meshes.iter().len(), scene.instances().len()), (2, 5));
}

#[test]
fn a_very_deep_hierarchy_loads_and_moves() {
    const DEPTH: usize = 20_000;
    let mut file = File::triangle();
    let links = (1..=DEPTH).map(|child| json!({"children": [child], "translation": [1, 0, 0]}));
    file.json["nodes"] = links.chain([json!({"mesh": 0})]).collect();
    file.animate(0, "scale", "STEP", &[0.0], &[[2.0; 3]]);
    assert_eq!(first_instance(&file.load().0).world_from_object.translation.x, 2.0 * DEPTH as f64 - 1.0);
}

#[test]
fn lights_are_in_file_order_and_ignore_scale() {
    for scale in [[1.0; 3], [-3.0, 0.5, 7.0], [0.0; 3]] {
        let mut file = File::empty();
        file.lights(json!([
            {"type": "spot", "name": "s", "color": [1, 0.5, 0], "intensity": 40, "range": 9, "extras": {"radius": 0},
             "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}},
            {"type": "point", "name": "p", "extras": "not an object"},
        ]));
        file.json["nodes"] = json!([
            {"extensions": light(1), "translation": [1, 2, 3], "children": [1]},
            {"extensions": light(0), "rotation": quarter_turn(), "scale": scale},
        ]);
        let (scene, model) = file.load();
        let [spot, point] = [0, 1].map(|index| scene.light(model.lights()[index]).unwrap());
        let position = DVec3::new(1.0, 2.0, 3.0);
        assert_eq!(point, &Light { name: "p".into(), ..Light::point(position, 1.0) });
        let LightKind::Spot { direction, .. } = spot.kind else { panic!("{spot:?}") };
        assert!(direction.abs_diff_eq(Vec3::NEG_X, 1e-6), "{direction}");
        let (color, plain) = (Vec3::new(1.0, 0.5, 0.0), Light::spot(position, direction, 40.0, 0.25, 0.5));
        assert_eq!(spot, &Light { name: "s".into(), color, range_m: 9.0, radius_m: 0.0, ..plain });
    }
}

#[test]
fn placed_cameras_are_in_file_order_and_ignore_scale() {
    let mut file = File::empty();
    file.json["cameras"] = json!([
        {"type": "perspective", "perspective": {"yfov": 2, "znear": 1}},
        {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}},
        {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 2, "znear": 0, "zfar": 8}},
    ]);
    file.json["nodes"] = json!([
        {"camera": 2, "rotation": quarter_turn(), "scale": [-2, 3, 4], "children": [1]},
        {"camera": 1, "translation": [0, 0, 1]},
    ]);
    let (_, model) = file.load();
    assert_eq!((model.camera_count(), model.camera(2, 0.0)), (2, None));
    let [first, second] = [0, 1].map(|index| model.camera(index, 0.0).unwrap());
    assert_eq!(
        (first.projection, first.near_m, first.far_m),
        (Projection::Perspective { y_fov: 0.5 }, 0.25, f64::INFINITY)
    );
    assert_eq!(
        (second.projection, second.near_m, second.far_m),
        (Projection::Orthographic { height_m: 4.0 }, 0.0, 8.0)
    );
    assert!(first.position.abs_diff_eq(DVec3::X * 4.0, 1e-12));
    assert!(first.rotation.abs_diff_eq(DQuat::from_array(quarter_turn()), 1e-12));
}
