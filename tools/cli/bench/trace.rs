//! Timed frames in Chrome's trace event format, which Perfetto opens.

use serde_json::{Value, json};

use super::Sample;

const CPU_TRACK: u32 = 1;
const GPU_TRACK: u32 = 2;

/// A track for the CPU, one for the passes, and counters.
pub fn events(samples: &[Sample]) -> Value {
    let track = |id, name| json!({ "ph": "M", "pid": 1, "tid": id, "name": "thread_name", "args": { "name": name } });
    let mut events = vec![track(CPU_TRACK, "CPU"), track(GPU_TRACK, "GPU")];
    for sample @ &Sample { start_ms, pose_ms, frame_ms, ref stats } in samples {
        events.extend([
            slice(CPU_TRACK, "frame", "cpu", start_ms, start_ms + frame_ms),
            slice(CPU_TRACK, "pose", "cpu", start_ms, start_ms + pose_ms),
            slice(CPU_TRACK, "record", "cpu", start_ms + pose_ms, start_ms + sample.cpu_ms()),
        ]);
        // The device has a clock of its own. A frame waits for its last pass, so the two are aligned there.
        let gpu_ms = stats.passes.iter().map(|pass| pass.start_ms + pass.ms).fold(0.0, f64::max);
        let gpu_start_ms = start_ms + frame_ms - gpu_ms;
        events.extend(stats.passes.iter().map(|pass| {
            let from_ms = gpu_start_ms + pass.start_ms;
            slice(GPU_TRACK, pass.name, pass.kind.name(), from_ms, from_ms + pass.ms)
        }));
        let counter = |name, args| json!({ "ph": "C", "pid": 1, "name": name, "ts": micros(start_ms), "args": args });
        let shadows = &stats.shadows;
        events.extend([
            counter("faces", json!({ "drawn": shadows.faces_drawn, "cached": shadows.faces_cached })),
            counter("shadow", json!({ "triangles": shadows.triangles, "taps": shadows.taps })),
        ]);
    }
    json!({ "traceEvents": events })
}

fn slice(track: u32, name: &str, category: &str, from_ms: f64, to_ms: f64) -> Value {
    let (from, to) = (micros(from_ms), micros(to_ms));
    json!({ "ph": "X", "pid": 1, "tid": track, "name": name, "cat": category, "ts": from, "dur": to - from })
}

/// Eighths of a microsecond are exact as floats and as nanoseconds, so slices that touch do not come to overlap.
fn micros(ms: f64) -> f64 {
    (ms * 8e3).round() / 8.0
}
