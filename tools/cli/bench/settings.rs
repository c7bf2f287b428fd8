//! The settings that a run's figures depend on, and how they compare with a baseline's.

use std::collections::BTreeMap;
use std::path::Path;

use antumbra::glam::DVec3;
use antumbra::gpu::{self, GpuOptions};
use antumbra::scene::{Camera, Light, LightKind, Projection};

use super::Bench;
use super::report::{Report, Setup};
use crate::options::{LightingOptions, Options, SceneOptions};
use crate::rig::Rig;
use crate::terminal::printable;

/// Values by name. They are text, which comes back from JSON exactly, and a name that a report lacks is unknown.
pub type Settings = BTreeMap<String, String>;

/// Those that [`Setup`] has no field for. The rig is posed at `--time`.
pub fn of(bench: &Bench, rig: &Rig) -> Settings {
    // Every field is named, so that a new option does not compile until it is recorded or passed over.
    let Options { scene, lighting, frame } = &bench.options;
    let SceneOptions {
        file,
        lights: _,
        instances: _,
        moving_lights: _,
        scene_number,
        allowed_folders: _,
        time,
        camera,
        eye,
        target: _,
    } = scene;
    let LightingOptions { environment, point_light, spot_light, light_radius, sun_angle, no_rig } = lighting;
    let antumbra::Settings { size, exposure, antialias, shadows } = rig.settings;
    let GpuOptions { validate, device, .. } = frame.gpu();
    let chosen_camera = if eye.is_some() { "fixed".into() } else { format!("number {}", camera.unwrap_or(0)) };
    let added = Vec::from_iter(point_light.iter().chain(spot_light).map(light));
    let settings = [
        ("added_lights", if added.is_empty() { "none".into() } else { added.join("; ") }),
        ("antialias", switch(antialias)),
        ("build", if cfg!(debug_assertions) { "debug" } else { "release" }.into()),
        ("camera", format!("{chosen_camera} {}", view(rig.stage.scene().camera()))),
        ("driver", or(driver(rig.gpu.name(), device), "unnamed")),
        ("environment", or(environment.as_deref().map(name_and_length), "default")),
        ("exposure", or(exposure, "automatic")),
        ("light_radius_m", or(*light_radius, "default")),
        ("light_rig", switch(!no_rig)),
        ("scene_file", or(file.as_deref().map(name_and_length), "none")),
        ("scene_number", or(*scene_number, "default")),
        ("shadow_budget_mib", shadows.budget_for(size).to_string()),
        ("sun_angle", or(*sun_angle, "default")),
        ("time", time.to_string()),
        ("validation", switch(validate)),
        ("warmup", bench.warmup.to_string()),
    ];
    settings.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Lines that name each setting which differs from the baseline's, and those which only one of the two records.
pub fn compare(report: &Report, baseline: &Report) -> Vec<String> {
    let (new, old) = (all(report), all(baseline));
    let change = |(name, value): (&String, &String)| {
        let earlier = old.get(name).filter(|earlier| *earlier != value)?;
        Some(printable(&format!("  {name}: was {earlier}, is {value}")))
    };
    let mut lines = Vec::from_iter(new.iter().filter_map(change));
    if !lines.is_empty() {
        lines.insert(0, "The baseline differs:".into());
    }
    for (who, has, lacks) in [("The baseline", &new, &old), ("This version", &old, &new)] {
        let names = Vec::from_iter(has.keys().filter(|name| !lacks.contains_key(*name)).map(|name| printable(name)));
        if !names.is_empty() {
            lines.push(format!("{who} does not record these, so it is unknown whether they differ:"));
            lines.push(format!("  {}", names.join(", ")));
        }
    }
    lines
}

fn all(report: &Report) -> Settings {
    let Setup { device, software, scene, lights, instances, size, quality, animated, settings } = &report.setup;
    let own = [
        ("animated", animated.to_string()),
        ("device", device.clone()),
        ("frames", report.frames.to_string()),
        ("instances", instances.to_string()),
        ("lights", lights.to_string()),
        ("quality", quality.clone()),
        ("scene", scene.clone()),
        ("size", format!("{}x{}", size.x, size.y)),
        ("software", software.to_string()),
    ];
    settings.clone().into_iter().chain(own.map(|(name, value)| (name.into(), value))).collect()
}

fn or(value: Option<impl ToString>, absent: &str) -> String {
    value.map_or(absent.into(), |value| value.to_string())
}

fn switch(is_on: bool) -> String {
    if is_on { "on" } else { "off" }.into()
}

/// Rounded to millionths, so that the last bits of a computed pose are not taken for a change.
fn number(value: f64) -> f64 {
    // Adding 0 turns −0 into 0.
    (value * 1e6).round() / 1e6 + 0.0
}

fn vector(vector: DVec3) -> String {
    vector.to_array().map(|value| number(value).to_string()).join(",")
}

fn view(&Camera { position, rotation, projection, near_m, far_m }: &Camera) -> String {
    let height = match projection {
        Projection::Perspective { y_fov } => format!("{}°", number(y_fov.to_degrees())),
        Projection::Orthographic { height_m } => format!("{} m", number(height_m)),
        other => format!("{other:?}"),
    };
    let [eye, forward, up] = [position, rotation * DVec3::NEG_Z, rotation * DVec3::Y].map(vector);
    format!("at {eye} facing {forward} with {up} up ({height} high, from {} to {} m)", number(near_m), number(far_m))
}

fn light(light: &Light) -> String {
    let place = format!("{} cd at {}", light.intensity, vector(light.position));
    let LightKind::Spot { direction, outer_angle, .. } = light.kind else { return place };
    format!("{place} facing {} within {}°", vector(direction.into()), outer_angle.to_degrees())
}

/// The folder is left out, as a report may be compared on another machine. The length tells most namesakes apart.
fn name_and_length(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().display();
    path.metadata().map_or(name.to_string(), |file| format!("{name} ({} bytes)", file.len()))
}

fn driver(device_name: &str, index: Option<usize>) -> Option<String> {
    let mut devices = gpu::devices().ok()?.into_iter().skip(index.unwrap_or(0));
    devices.find(|device| device.name == device_name).map(|device| device.driver)
}
