//! The figures of a run, as `--json` writes them and `--baseline` reads them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use antumbra::glam::UVec2;
use antumbra::gpu::{PassKind, PassTime};
use antumbra::shadow::ShadowStats;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Sample;
use super::settings::Settings;

/// What was measured, and on what. Two runs compare fairly when these are equal.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub device: String,
    pub software: bool,
    pub scene: String,
    pub lights: usize,
    pub instances: usize,
    pub size: UVec2,
    pub quality: String,
    pub animated: bool,
    /// Reports from version 0.1.0 have none.
    #[serde(default)]
    pub settings: Settings,
}

/// Times in milliseconds, and counts as means per frame.
#[derive(Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub setup: Setup,
    pub frames: usize,
    pub frame_ms: Spread,
    pub cpu_ms: Spread,
    pub raster_ms: Spread,
    pub compute_ms: Spread,
    pub transfer_ms: Spread,
    pub passes: BTreeMap<String, Pass>,
    pub triangles: f64,
    /// The first release did not count them.
    pub commands: Option<f64>,
    /// Nor these.
    #[serde(flatten)]
    pub culling: Option<Culling>,
    pub shadowed_lights: f64,
    pub faces_drawn: f64,
    pub faces_cached: f64,
    pub shadow_triangles: f64,
    pub shadow_texels: f64,
    pub taps: f64,
    pub tiles_lit: f64,
    pub tiles_dark: f64,
    pub tiles_filtered: f64,
    pub tiles_overflowed: f64,
    pub shadow_memory_mib: f64,
}

/// What culling left, and what it removed.
#[derive(Serialize, Deserialize)]
pub struct Culling {
    pub clusters_drawn: f64,
    pub clusters_culled: f64,
    pub clusters_occluded: f64,
    pub walled_off_lights: f64,
    pub shadow_clusters_tried: f64,
    pub shadow_clusters_drawn: f64,
    pub tiles_graded: f64,
}

/// The GPU time that one pass takes in a frame: its sum if it runs several times, and 0 if it does not run.
#[derive(Serialize, Deserialize)]
pub struct Pass {
    /// Its place in the frame, which the keys of a JSON object do not keep.
    pub order: usize,
    pub kind: String,
    #[serde(flatten)]
    pub ms: Spread,
}

/// A time over all the timed frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub median: f64,
    /// By nearest rank, so it is some frame's own time.
    pub p95: f64,
}

impl Spread {
    /// There must be at least one value.
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<_> = values.collect();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        Self {
            median: sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
            p95: sorted[(95 * count).div_ceil(100) - 1],
        }
    }
}

impl Report {
    /// Sums up one or more frames.
    pub fn new(setup: Setup, samples: &[Sample]) -> Self {
        let total = |count: &dyn Fn(&Sample) -> u64| samples.iter().map(count).sum::<u64>() as f64;
        let frames = samples.len();
        let passes: Vec<_> = samples.iter().map(|sample| sample.stats.passes.as_slice()).collect();
        let mean = |count: fn(&ShadowStats) -> u64| total(&|sample| count(&sample.stats.shadows)) / frames as f64;
        let pass = |(order, first): (usize, &PassTime)| {
            let ms = gpu_time(&passes, |pass| pass.name == first.name);
            (first.name.into(), Pass { order, kind: first.kind.name().into(), ms })
        };
        Self {
            setup,
            frames,
            frame_ms: Spread::of(samples.iter().map(|sample| sample.frame_ms)),
            cpu_ms: Spread::of(samples.iter().map(Sample::cpu_ms)),
            raster_ms: gpu_time(&passes, |pass| matches!(pass.kind, PassKind::Raster)),
            compute_ms: gpu_time(&passes, |pass| matches!(pass.kind, PassKind::Compute)),
            transfer_ms: gpu_time(&passes, |pass| matches!(pass.kind, PassKind::Transfer)),
            passes: distinct_passes(&passes).into_iter().enumerate().map(pass).collect(),
            triangles: total(&|sample| sample.stats.triangles) / frames as f64,
            commands: Some(total(&|sample| sample.stats.commands) / frames as f64),
            culling: Some(Culling {
                clusters_drawn: total(&|sample| sample.stats.clusters.drawn) / frames as f64,
                clusters_culled: total(&|sample| sample.stats.clusters.culled) / frames as f64,
                clusters_occluded: total(&|sample| sample.stats.clusters.occluded) / frames as f64,
                walled_off_lights: mean(|shadows| shadows.walled_off_lights),
                shadow_clusters_tried: mean(|shadows| shadows.clusters_tried),
                shadow_clusters_drawn: mean(|shadows| shadows.clusters_drawn),
                tiles_graded: mean(|shadows| shadows.tiles_graded),
            }),
            shadowed_lights: mean(|shadows| shadows.shadowed_lights),
            faces_drawn: mean(|shadows| shadows.faces_drawn),
            faces_cached: mean(|shadows| shadows.faces_cached),
            shadow_triangles: mean(|shadows| shadows.triangles),
            shadow_texels: mean(|shadows| shadows.texels_drawn),
            taps: mean(|shadows| shadows.taps),
            tiles_lit: mean(|shadows| shadows.tiles_lit),
            tiles_dark: mean(|shadows| shadows.tiles_dark),
            tiles_filtered: mean(|shadows| shadows.tiles_filtered),
            tiles_overflowed: mean(|shadows| shadows.tiles_overflowed),
            shadow_memory_mib: mean(|shadows| shadows.memory_bytes) / f64::from(1 << 20),
        }
    }

    /// Reads what an earlier run wrote.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read the baseline {}", path.display()))?;
        serde_json::from_slice(&bytes)
            .with_context(|| format!("the baseline {} is not from `bench --json`", path.display()))
    }
}

/// Adds passes up within each frame first: the sum of their medians is not the median of their sum.
fn gpu_time(frames: &[&[PassTime]], counts: impl Fn(&PassTime) -> bool) -> Spread {
    // `sum` would give −0 for no passes.
    let total = |passes: &[PassTime]| passes.iter().filter(|pass| counts(pass)).fold(0.0, |ms, pass| ms + pass.ms);
    Spread::of(frames.iter().copied().map(total))
}

/// One pass of each name, in frame order. One that earlier frames lack goes after the pass that it follows.
fn distinct_passes<'a>(frames: &[&'a [PassTime]]) -> Vec<&'a PassTime> {
    let mut known = Vec::<&PassTime>::new();
    for &passes in frames {
        let mut next = 0;
        for pass in passes {
            let place = known.iter().position(|other| other.name == pass.name).unwrap_or_else(|| {
                known.insert(next, pass);
                next
            });
            next = place + 1;
        }
    }
    known
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_is_the_median_and_the_nearest_rank() {
        let of_first = |count| Spread::of((1..=count).rev().map(f64::from));
        let expected = [(1.0, 1.0), (2.0, 3.0), (10.5, 19.0)].map(|(median, p95)| Spread { median, p95 });
        assert_eq!([1, 3, 20].map(of_first), expected);
    }

    #[test]
    fn a_pass_may_be_missing_from_a_frame_or_repeated_in_it() {
        let pass = |(name, ms)| {
            let mut pass = PassTime::default();
            (pass.name, pass.ms) = (name, ms);
            pass
        };
        let usual = [("first", 1.0), ("last", 1.0)].map(pass);
        let busy = [("first", 1.0), ("rare", 2.0), ("rare", 3.0), ("last", 1.0)].map(pass);
        let frames = [&usual[..], &busy, &usual];
        assert!(distinct_passes(&frames).iter().map(|pass| pass.name).eq(["first", "rare", "last"]));
        assert_eq!(gpu_time(&frames, |pass| pass.name == "rare"), Spread { median: 0.0, p95: 5.0 });
        assert_eq!(gpu_time(&frames, |_| true), Spread { median: 2.0, p95: 7.0 });
    }
}
