//! `antumbra bench`.

use super::*;

#[test]
fn bench_saves_the_mask_of_its_last_frame() {
    let folder = Folder::new();
    folder.draw("bench scene.gltf --frames 3 --animate --save-mask timed.png --light 0");
    let difference_at = |seconds| {
        let fresh = folder.render(&format!("scene.gltf --show shadow --light 0 --time {seconds}"), "fresh.png");
        mean_difference(&folder.image("timed.png"), &fresh)
    };
    assert!(difference_at(3.0 / 60.0) < 0.002);
    assert!(difference_at(2.0 / 60.0) > 0.01);
}

#[test]
fn bench_reports_every_pass_in_its_table_json_and_trace() {
    let folder = Folder::new();
    let table = folder.draw("bench scene.gltf --frames 3 --animate --json report.json --trace trace.json");
    let (report, trace) = (folder.json("report.json"), folder.json("trace.json"));
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(table.contains(report["device"].as_str().unwrap()));
    assert_eq!(report["shadowed_lights"], 2.0);
    for count in ["faces_drawn", "shadow_triangles", "shadow_memory_mib"] {
        assert!(number(&report[count]) > 0.0, "{count}");
    }
    for part in ["cpu_ms", "raster_ms", "compute_ms"] {
        assert!((1e-6..number(&report["frame_ms"]["median"])).contains(&number(&report[part]["median"])), "{part}");
    }
    let events = trace["traceEvents"].as_array().unwrap();
    let slices = |name: &str| events.iter().filter(|event| event["ph"] == "X" && event["name"] == name).count();
    assert_eq!(slices("frame"), 3);
    let passes = report["passes"].as_object().unwrap();
    assert!(!passes.is_empty());
    for (name, pass) in passes {
        assert!(number(&pass["median"]) <= number(&pass["p95"]) && table.contains(name) && slices(name) > 0, "{name}");
    }
}

#[test]
fn bench_prints_the_change_from_a_baseline() {
    let folder = Folder::new();
    folder.draw("bench scene.gltf --frames 1 --animate --json report.json");
    let table = folder.draw("bench scene.gltf --frames 1 --baseline report.json --json later.json");
    assert!(table.contains("The baseline differs"), "{table}");
    assert!(table.lines().any(|line| line.starts_with("faces drawn") && line.ends_with("-100.0%")), "{table}");
    assert_eq!(folder.json("later.json")["faces_drawn"], 0.0);
}
