//! Randomly damaged files give a scene that can be posed, or an error that leaves the scene empty.

use fastrand::Rng;
use serde_json::{Value, json};

use super::file::{File, contents, data_uri, write};
use crate::import::load;
use crate::scene::Scene;

const CASES: u64 = 1000;

/// Loads a file for each seed, and returns how many were accepted.
fn count_accepted(seeds: u64, damaged: impl Fn(u64) -> Vec<u8>) -> u64 {
    let (folder, empty) = (tempfile::tempdir().unwrap(), contents(&Scene::new()));
    let accepted = |&seed: &u64| {
        let mut scene = Scene::new();
        let Ok(model) = load(write(folder.path(), "model.glb", damaged(seed)), &mut scene) else {
            assert_eq!(contents(&scene), empty, "seed {seed}");
            return false;
        };
        assert_eq!(model.pose(&mut scene, 0.0), Ok(()), "seed {seed}");
        // Later keys may be far enough out for the scene to refuse them.
        if model.pose(&mut scene, 2.7).is_ok() {
            assert!(scene.instances().all(|(_, instance)| instance.world_from_object.is_finite()), "seed {seed}");
            assert!(scene.index().all().iter().all(|placed| placed.bounds.half().is_finite()), "seed {seed}");
        }
        assert_eq!(model.camera(0, 2.7).is_some(), model.camera_count() > 0, "seed {seed}");
        true
    };
    (0..seeds).filter(accepted).count() as u64
}

/// The JSON pointer of everything beneath `value`.
fn pointers(value: &Value, pointer: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (format!("{pointer}/{index}"), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (format!("{pointer}/{key}"), field)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(pointer, child)| [pointers(child, &pointer), vec![pointer]].concat()).collect()
}

fn mutate(value: &mut Value, rng: &mut Rng) {
    let numbers = json!([
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        8,
        255,
        5120,
        5123,
        5125,
        5126,
        u32::MAX,
        1u64 << 32,
        u64::MAX,
        -1,
        1e-40,
        1e38,
        1e300
    ]);
    let words = json!([
        "",
        "SCALAR",
        "VEC3",
        "VEC4",
        "MAT4",
        "STEP",
        "CUBICSPLINE",
        "weights",
        "scale",
        "point",
        "ATTRIBUTES",
        "TRIANGLES",
        "INDICES",
        "OCTAHEDRAL",
        "QUATERNION",
        "EXPONENTIAL",
        "COLOR",
        null,
    ]);
    match value {
        Value::Array(items) if !items.is_empty() => {
            let at = rng.usize(..items.len());
            if rng.bool() { drop(items.remove(at)) } else { items.insert(0, items[at].clone()) }
        }
        Value::Object(fields) => {
            let key = rng.choice(fields.keys()).cloned();
            fields.remove(&key.unwrap_or_default());
        }
        Value::Number(_) => *value = rng.choice(numbers.as_array().unwrap()).unwrap().clone(),
        _ => *value = rng.choice(words.as_array().unwrap()).unwrap().clone(),
    }
}

#[test]
fn damaged_json_never_panics() {
    [File::furnished(), File::rigged(), File::compressed()].iter().for_each(damage_json);
}

fn damage_json(original: &File) {
    let pointers = pointers(&original.json, "");
    let accepted = count_accepted(CASES, |seed| {
        let (mut rng, mut file) = (Rng::with_seed(seed), original.clone());
        for _ in 0..rng.u32(1..4) {
            if let Some(value) = file.json.pointer_mut(rng.choice(&pointers).unwrap()) {
                mutate(value, &mut rng);
            }
        }
        file.glb()
    });
    assert!((CASES / 10..CASES * 9 / 10).contains(&accepted), "{accepted} accepted: one outcome is barely tried");
}

#[test]
fn damaged_bytes_never_panic() {
    [File::furnished(), File::rigged(), File::compressed()].iter().for_each(damage_bytes);
}

fn damage_bytes(file: &File) {
    let original = file.glb();
    let (headers, buffer) = (0..20, original.len() - file.buffer.len() - 8..original.len());
    let accepted = count_accepted(CASES, |seed| {
        let (mut rng, mut bytes) = (Rng::with_seed(seed), original.clone());
        let region = rng.choice([&headers, &buffer, &buffer, &(0..bytes.len())]).unwrap().clone();
        for _ in 0..rng.u32(1..4) {
            bytes[rng.usize(region.clone())] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
        }
        bytes
    });
    assert!((CASES / 10..CASES * 9 / 10).contains(&accepted), "{accepted} accepted: one outcome is barely tried");
}

#[test]
fn every_truncation_is_refused() {
    let file = File::triangle();
    for whole in [file.glb(), file.gltf(&data_uri(&file.buffer)).into_bytes()] {
        assert_eq!(count_accepted(whole.len() as u64, |length| whole[..length as usize].to_vec()), 0);
    }
}
