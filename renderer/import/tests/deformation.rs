//! Skins, morph targets and GPU instancing.

use std::sync::Arc;

use glam::{DVec3, Mat4, Vec3};
use serde_json::json;

use super::file::{FLOAT, File, first_instance, first_mesh};
use crate::scene::Scene;

/// The first instance's vertices in the world, posed in `f32` as a GPU would.
fn vertices(scene: &Scene) -> Vec<DVec3> {
    let (instance, mesh) = (first_instance(scene), first_mesh(scene));
    let (pose, each) = (instance.pose.clone().unwrap_or_default(), mesh.influences_per_vertex());
    let vertex = |at: usize| {
        let deltas = mesh.morph_targets.iter().zip(&pose.morph_weights).map(|(by, weight)| by.positions[at] * weight);
        let mut local = mesh.positions[at] + deltas.sum::<Vec3>();
        if !pose.joints.is_empty() {
            let influences = mesh.influences[at * each..][..each].iter();
            local = influences.map(|by| pose.joints[by.joint as usize].transform_point3(local) * by.weight).sum();
        }
        instance.world_from_object.transform_point3(local.into())
    };
    (0..mesh.positions.len()).map(vertex).collect()
}

#[track_caller]
fn assert_at(scene: &Scene, expected: [[f64; 3]; 3]) {
    let found = vertices(scene);
    assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected.into(), 1e-5)), "{found:?}");
    assert!(found.iter().all(|&vertex| scene.bounds().distance_squared(vertex) == 0.0));
}

/// The triangle, on a skeleton outside the scene. Node 1 holds its first vertex, node 2 its last, and both the other.
fn skinned() -> File {
    let mut file = File::triangle();
    file.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 1, 0]}]);
    let weights = [[0.0; 4], [0.3, 0.3, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    file.skin(&[1, 2], &[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)], &[[0, 1, 200, 255]; 3], &weights);
    file
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut file = skinned();
    file.animate(2, "translation", "LINEAR", &[0.0, 2.0], &[[0.0, 1.0, 0.0], [0.0, 1.0, 4.0]]);
    let (mut scene, model) = file.load();
    assert_at(&scene, [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    model.pose(&mut scene, 1.0).unwrap();
    assert_at(&scene, [[0.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 2.0]]);
}

#[test]
fn a_skin_stays_exact_far_from_the_origin_and_outward_in_a_mirror() {
    const FAR: f64 = 6_378_137.001;
    for sign in [1.0, -1.0] {
        let mut file = skinned();
        file.json["nodes"][1] = json!({"children": [2], "translation": [FAR, 0, 0], "scale": [1, sign, 1]});
        let (scene, _) = file.load();
        assert_at(&scene, [[FAR, 0.0, 0.0], [FAR + 1.0, 0.0, 0.0], [FAR, sign, 0.0]]);
        let instance = first_instance(&scene);
        assert_eq!(instance.is_mirrored(), sign < 0.0);
        assert!(instance.pose.as_ref().unwrap().joints.iter().all(|joint| joint.matrix3.determinant() > 0.0));
    }
}

#[test]
fn a_second_set_of_joints_counts() {
    let mut file = skinned();
    file.json["skins"][0] = json!({"joints": [1, 2]});
    file.primitive()["attributes"]["JOINTS_1"] = file.primitive()["attributes"]["JOINTS_0"].clone();
    file.primitive()["attributes"]["WEIGHTS_1"] = json!(file.floats("VEC4", &[[0.0, 0.6, 0.0, 0.0]; 3]));
    assert_at(&file.load().0, [[0.0, 1.0, 0.0], [1.0, 0.75, 0.0], [0.0, 2.0, 0.0]]);
}

#[test]
fn only_the_first_clip_of_a_skeleton_plays() {
    let mut file = skinned();
    file.animate(2, "translation", "STEP", &[0.0], &[[0.0, 3.0, 0.0]]);
    file.animate(2, "translation", "STEP", &[0.0], &[[7.0; 3]]);
    file.animate(1, "translation", "STEP", &[0.0], &[[0.0, 0.0, 1.0]]);
    assert_at(&file.load().0, [[0.0, 0.0, 1.0], [1.0, 1.0, 1.0], [0.0, 3.0, 1.0]]);
}

/// The triangle with five targets, of which number n lifts it by n + 1.
fn morphed() -> File {
    let mut file = File::triangle();
    let target = |lift: u8| json!({"POSITION": file.floats("VEC3", &[[0.0, 0.0, lift.into()]; 3])});
    file.json["meshes"][0]["primitives"][0]["targets"] = (1..=5).map(target).collect();
    file
}

#[test]
fn morph_weights_come_from_the_animation_or_the_node_or_the_mesh() {
    let lift = |file: &File, seconds| {
        let (mut scene, model) = file.load();
        model.pose(&mut scene, seconds).unwrap();
        vertices(&scene)[0].z
    };
    let mut file = morphed();
    assert_eq!(first_instance(&file.load().0).pose, None);
    file.json["meshes"][0]["weights"] = json!([1, 0.5]);
    assert_eq!(lift(&file, 0.0), 2.0);
    file.json["nodes"][0]["weights"] = json!([0, 0, -1, 0, 0]);
    assert_eq!(lift(&file, 0.0), -3.0);

    let (rest, raised, slope) = ([0.0; 5], [1.0, 0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 0.0, 4.0]);
    for (interpolation, keys, halfway) in [
        ("STEP", &[rest, raised][..], 0.0),
        ("LINEAR", &[rest, raised], 3.0),
        ("CUBICSPLINE", &[rest, rest, slope, rest, raised, rest], 5.5),
    ] {
        let mut file = file.clone();
        file.animate::<1>(0, "weights", interpolation, &[0.0, 1.0], keys.as_flattened().as_chunks().0);
        assert_eq!([lift(&file, 0.5), lift(&file, 1.0)], [halfway, 6.0], "{interpolation}");
    }
}

#[test]
fn a_pose_is_replaced_only_when_it_changes() {
    let mut file = morphed();
    file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 2].into();
    file.animate(0, "weights", "STEP", &[0.0, 1.0], &[[[0.5]; 5], [[1.0]; 5]].concat());
    let (mut scene, model) = file.load();
    let (pose, stamp) = (first_instance(&scene).pose.clone().unwrap(), scene.instances.changed());
    model.pose(&mut scene, 0.5).unwrap();
    assert_eq!(scene.instances.changed(), stamp);
    assert!(scene.instances().all(|(_, instance)| Arc::ptr_eq(instance.pose.as_ref().unwrap(), &pose)));
    model.pose(&mut scene, 1.0).unwrap();
    assert_eq!(first_instance(&scene).pose.as_ref().unwrap().morph_weights, [1.0; 5]);
}

#[test]
fn copies_are_placed_in_their_node_and_move_with_it() {
    let mut file = File::triangle();
    let rotations = json!({
        "bufferView": file.view(&[0, 0, 0, 127, 0, 0, 90, 90]), "componentType": 5120, "normalized": true,
        "count": 2, "type": "VEC4",
    });
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", &[[1.0, 0.0, 0.0], [0.0, 0.0, 5.0]]),
        "ROTATION": file.push("accessors", rotations),
        "SCALE": file.floats("VEC3", &[[1.0; 3], [3.0, 1.0, 1.0]]),
        "_ID": file.push("accessors", json!({"componentType": FLOAT, "count": 9, "type": "SCALAR"})),
    });
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file.animate(0, "scale", "LINEAR", &[0.0, 1.0], &[[1.0; 3], [2.0; 3]]);
    let (mut scene, model) = file.load();
    model.pose(&mut scene, 1.0).unwrap();
    assert_eq!((scene.meshes.iter().len(), scene.instances().len()), (1, 2));
    for ((_, copy), expected) in scene.instances().zip([DVec3::X * 4.0, DVec3::new(0.0, 6.0, 10.0)]) {
        assert!(copy.world_from_object.transform_point3(DVec3::X).abs_diff_eq(expected, 1e-6));
    }
}
