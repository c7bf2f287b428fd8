//! The `bench` command.

use std::time::Instant;

use bevy::render::renderer::RenderAdapterInfo;
use serde_json::{Value, json};

use crate::Outcome;
use crate::harness::Harness;
use crate::options::Options;

const ANIMATION_STEP: f32 = 1.0 / 60.0;

fn summary(mut samples: Vec<f64>) -> Value {
    samples.sort_by(f64::total_cmp);
    let n = samples.len();
    json!({
        "median": (samples[(n - 1) / 2] + samples[n / 2]) / 2.0,
        "p95": samples[(n * 95).div_ceil(100) - 1],
        "min": samples[0],
        "max": samples[n - 1],
    })
}

fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|l| l.strip_prefix("VmHWM:"))?;
    let kilobytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024.0)
}

/// Processor time of all threads so far, a software driver's included.
fn process_cpu_ms() -> Option<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    // User and system time, in hundredths of a second.
    let fields = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    let ticks: Option<f64> = fields.map(|field| field.parse::<f64>().ok()).sum();
    Some(ticks? * 10.0)
}

/// The report, as a JSON file.
pub fn run(harness: &mut Harness, options: &Options) -> Outcome<Vec<u8>> {
    let before = harness.step()?;
    let cpu_before = process_cpu_ms();
    let mut frame_ms = Vec::new();
    let mut last = before.clone();
    for frame in 1..=options.frames {
        if options.animate {
            harness.pose(options.time + frame as f32 * ANIMATION_STEP);
        }
        let start = Instant::now();
        last = harness.step()?;
        frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let cpu_ms = process_cpu_ms().zip(cpu_before).map(|(now, then)| now - then);

    let adapter = harness.app.world().resource::<RenderAdapterInfo>();
    let report = json!({
        "frame_ms": summary(frame_ms),
        "cpu_ms_per_frame": cpu_ms.map(|ms| ms / f64::from(options.frames)),
        "frames": options.frames,
        "size": [options.size.x, options.size.y],
        "lights": harness.lights,
        "shadowed_lights": last.shadowed_lights,
        "shadow_views": last.shadow_views,
        "draws": last.draws,
        "pipelines_compiled_while_timing": last.pipelines - before.pipelines,
        "device": adapter.name,
        "driver": adapter.driver_info,
        "peak_rss_mb": peak_rss_mb(),
    });
    Ok(format!("{report:#}\n").into_bytes())
}
