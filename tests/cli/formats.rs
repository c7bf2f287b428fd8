//! Files that earlier releases wrote, which must always open whole.

use antumbra::atlas::{Layout, PlacedLight, Region};
use antumbra::glam::{DVec3, UVec2};

use super::*;

const ATLAS_V1: &str = include_str!("../formats/v1/atlas.json");
const BENCH_V1: &str = include_str!("../formats/v1/bench.json");

/// Every value of `old` must be in `new`, at the same place. `new` may have gained fields.
fn assert_holds(new: &Value, old: &Value, place: &str) {
    match old {
        Value::Object(fields) => {
            for (name, old) in fields {
                let new = new.get(name).unwrap_or_else(|| panic!("{place}.{name} was lost"));
                assert_holds(new, old, &format!("{place}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(i, old)| assert_holds(&new[i], old, &format!("{place}[{i}]")));
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn a_first_version_atlas_opens_whole() {
    let listing: Value = serde_json::from_str(ATLAS_V1).unwrap();
    let layout: Layout = serde_json::from_value(listing["layout"].clone()).unwrap();
    let lights: Vec<PlacedLight> = serde_json::from_value(listing["lights"].clone()).unwrap();
    // By way of text, as a 32-bit float would otherwise be widened to other digits than the file's.
    let again: Value = serde_json::from_str(&serde_json::to_string(&(&layout, &lights)).unwrap()).unwrap();
    assert_holds(&again[0], &listing["layout"], "layout");
    assert_holds(&again[1], &listing["lights"], "lights");

    assert_eq!((layout.verify(), layout.size, layout.regions.len()), (Ok(()), UVec2::new(1040, 896), 12));
    assert_eq!(layout.regions[0], Region { origin: UVec2::new(896, 768), size: 64, covered: 60 });
    assert!(layout.depth.reversed && layout.near.near_m(0.5) == 0.25);
    assert_eq!(Vec::from_iter(lights.iter().map(|light| (light.id, light.faces.len()))), [(0, 1), (1, 6), (2, 5)]);
    assert_eq!(lights[1].centre, DVec3::new(-1.8945796489715576, 2.35493803024292, 2.030078887939453));
    // The values also mean what they did: a face's axis meets the middle of its region.
    for face in lights.iter().flat_map(|light| &light.faces) {
        let middle = face.region.origin.as_vec2() + face.region.size as f32 / 2.0;
        assert!(face.texel(face.basis.forward).is_some_and(|texel| texel.distance(middle) < 0.01), "{face:?}");
    }
}

/// The table of a run like the one that wrote the report, with that as its baseline.
fn beside_first_version_report() -> String {
    let folder = Folder::new();
    folder.write("old.json", BENCH_V1);
    folder.draw("bench --lights 3 --shadow-budget 16 --frames 3 --animate --baseline old.json")
}

#[test]
fn a_first_version_report_shows_every_figure_and_says_what_it_lacks() {
    let (old, table) = (serde_json::from_str::<Value>(BENCH_V1).unwrap(), beside_first_version_report());
    // The baseline's column follows the median and the 95th percentile of a time, and the mean of a count.
    let assert_shows = |label: &str, column: usize, expected: String| {
        let rows = table.lines().filter_map(|line| line.strip_prefix(label)?.strip_prefix("  "));
        let mut cells = rows.map(|row| row.split_whitespace().filter(|cell| cell.parse::<f64>().is_ok()).nth(column));
        assert!(cells.any(|cell| cell == Some(&expected)), "{label} was {expected}: {table}");
    };
    let median = |time: &Value| format!("{:.3}", time["median"].as_f64().unwrap());
    assert_eq!((old["passes"].as_object().unwrap().len(), median(&old["frame_ms"])), (15, "10.019".into()));
    for (name, pass) in old["passes"].as_object().unwrap() {
        assert_shows(name, 2, median(pass));
    }
    for (label, key) in [
        ("all raster", "raster_ms"),
        ("all compute", "compute_ms"),
        ("all transfer", "transfer_ms"),
        ("CPU", "cpu_ms"),
        ("frame", "frame_ms"),
    ] {
        assert_shows(label, 2, median(&old[key]));
    }
    for (label, mean) in [
        ("triangles", "4848.0"),
        ("shadowed lights", "3.0"),
        ("faces drawn", "5.0"),
        ("faces cached", "7.0"),
        ("shadow triangles", "3186.7"),
        ("shadow texels drawn", "13041.3"),
        ("taps", "6932.0"),
        ("tiles lit", "16.7"),
        ("tiles dark", "1.7"),
        ("tiles filtered", "84.3"),
        ("tiles overflowed", "0.0"),
        ("shadow memory, MiB", "9.8"),
    ] {
        assert_shows(label, 1, mean.into());
    }

    let (_, unknown) = table.split_once("The baseline does not record these, so it is unknown").expect(&table);
    let unknown = Vec::from_iter(unknown.lines().nth(1).unwrap().trim().split(", "));
    assert!(["antialias", "camera", "shadow_budget_mib"].iter().all(|name| unknown.contains(name)), "{table}");
    for recorded in ["animated", "frames", "lights", "quality", "scene", "size"] {
        assert!(!unknown.contains(&recorded) && !table.contains(&format!("  {recorded}: was")), "{table}");
    }
}
