//! `antumbra bench`: times frames and their passes.

mod report;
mod settings;
mod table;
mod trace;

use std::path::PathBuf;
use std::time::Instant;

use antumbra::{DebugView, FrameStats};
use anyhow::Result;
use clap::{Args, value_parser};
use image::ImageFormat;
use indicatif::ProgressBar;

use crate::options::Options;
use crate::output::{self, Output};
use crate::rig::Rig;
use crate::{encode, terminal};
pub use report::Spread;
use report::{Report, Setup};

/// How many frames make a second of animation.
pub const ANIMATION_HZ: f64 = 60.0;

/// The command's arguments.
#[derive(Args)]
pub struct Bench {
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// How many frames to draw first, untimed and all at --time
    #[arg(long, value_name = "N", default_value_t = 3)]
    warmup: u32,
    /// Play every animation: timed frame i, from 1, is i/60 s after --time
    #[arg(long)]
    animate: bool,
    /// Write the figures as JSON
    #[arg(long, value_name = "OUT")]
    json: Option<PathBuf>,
    /// Write every timed frame as trace events that Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    /// Print the change from the figures of an earlier --json
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// Write the last timed frame's shadow view, from the mask that it made
    #[arg(long, value_name = "OUT.png", value_parser = encode::path_of(&[ImageFormat::Png]))]
    save_mask: Option<PathBuf>,
    /// Limit the saved mask to one light, numbered from 0
    #[arg(long, value_name = "N", requires = "save_mask")]
    light: Option<usize>,
    #[command(flatten)]
    options: Options,
}

/// One timed frame.
struct Sample {
    /// From the start of the first timed frame.
    start_ms: f64,
    pose_ms: f64,
    frame_ms: f64,
    stats: FrameStats,
}

impl Sample {
    fn cpu_ms(&self) -> f64 {
        self.pose_ms + self.stats.cpu_ms
    }
}

impl Bench {
    /// Times the frames, prints the table and writes the files.
    pub fn run(self) -> Result<()> {
        let baseline = self.baseline.as_deref().map(Report::read).transpose()?;
        let json = Output::optional(self.json.as_deref())?;
        let trace = Output::optional(self.trace.as_deref())?;
        let mask = Output::optional(self.save_mask.as_deref())?;
        let mut rig = Rig::new(&self.options)?;
        let inputs = [rig.stage.files(), self.baseline.as_slice()].concat();
        output::keep_apart([&json, &trace, &mask].into_iter().flatten(), &inputs)?;
        let light = self.light.map(|index| rig.stage.light(index)).transpose()?;

        let setup = self.setup(&rig);
        let samples = self.measure(&mut rig)?;
        let report = Report::new(setup, &samples);
        let mut files = Vec::new();
        if let Some(json) = json {
            files.push((json, serde_json::to_vec_pretty(&report)?));
        }
        if let Some(trace) = trace {
            files.push((trace, serde_json::to_vec(&trace::events(&samples))?));
        }
        if let Some(mask) = mask {
            files.push((mask, encode::mask_png(&rig.offscreen.debug_view(DebugView::Shadow, light)?)?));
        }
        rig.close()?;
        terminal::print(&table::text(&report, baseline.as_ref()))?;
        output::save(&files)
    }

    fn measure(&self, rig: &mut Rig) -> Result<Vec<Sample>> {
        let progress = ProgressBar::new(u64::from(self.warmup) + u64::from(self.frames));
        for _ in 0..self.warmup {
            rig.render()?;
            progress.inc(1);
        }
        let epoch = Instant::now();
        let now_ms = || epoch.elapsed().as_secs_f64() * 1e3;
        let time_frame = |frame| {
            let played = if self.animate { f64::from(frame) / ANIMATION_HZ } else { 0.0 };
            let start_ms = now_ms();
            rig.stage.pose(self.options.scene.time + played)?;
            let pose_ms = now_ms() - start_ms;
            let stats = rig.render()?;
            let frame_ms = now_ms() - start_ms;
            rig.gpu.check()?;
            progress.inc(1);
            Ok(Sample { start_ms, pose_ms, frame_ms, stats })
        };
        (1..=self.frames).map(time_frame).collect()
    }

    fn setup(&self, rig: &Rig) -> Setup {
        let Options { scene: options, frame, .. } = &self.options;
        let scene = match (&options.file, options.lights) {
            (Some(path), _) => path.file_name().unwrap_or_default().display().to_string(),
            (None, Some(_)) if options.moving_lights => "hall with moving lights".into(),
            (None, Some(_)) => "hall".into(),
            (None, None) => "demo".into(),
        };
        Setup {
            device: rig.gpu.name().into(),
            software: rig.gpu.is_software(),
            scene,
            lights: rig.stage.scene().lights().len(),
            instances: rig.stage.scene().instances().len(),
            size: frame.size,
            quality: format!("{:?}", frame.quality).to_lowercase(),
            animated: self.animate,
            settings: settings::of(self, rig),
        }
    }
}
