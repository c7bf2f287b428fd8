//! `antumbra capture`: one frame as a RenderDoc capture.

use std::fs;
use std::path::PathBuf;

use antumbra::gpu::{Gpu, GpuOptions, Shaders};
use antumbra::scene::Scene;
use antumbra::{Offscreen, Settings};
use anyhow::{Context, Result};
use clap::Args;

use crate::bench::ANIMATION_HZ;
use crate::options::Options;
use crate::output::{self, Output};
use crate::stage::Stage;
use crate::temporary::Temporary;

/// The command's arguments.
#[derive(Args)]
pub struct Capture {
    /// The capture, for RenderDoc to open
    #[arg(short, long, value_name = "OUT.rdc")]
    output: PathBuf,
    /// Put each shader's GLSL in the capture
    #[arg(long)]
    shader_source: bool,
    /// First draw the N frames that lead up to --time, at 60 a second, so that the captured one uses the cache
    #[arg(long, value_name = "N", default_value_t = 0)]
    warmup: u32,
    /// Draw cached faces again in the captured frame, so that they appear in it
    #[arg(long)]
    redraw_cached: bool,
    #[command(flatten)]
    options: Options,
}

impl Capture {
    /// Draws the frames and writes the last.
    pub fn run(self) -> Result<()> {
        let output = Output::new(&self.output)?;
        let mut stage = Stage::load(&self.options)?;
        output::keep_apart([&output], stage.files())?;
        let shaders = if self.shader_source { Shaders::with_source()? } else { Shaders::default() };
        let mut recorder = Recorder::new(self.options.frame.gpu(), shaders)?;
        let (mut settings, time) = (self.options.frame.settings(), self.options.scene.time);
        for frame in (1..=self.warmup).rev() {
            stage.pose(time - f64::from(frame) / ANIMATION_HZ)?;
            recorder.offscreen.render(stage.scene(), &settings)?;
        }
        stage.pose(time)?;
        settings.shadows.shortcuts.caching = !self.redraw_cached;
        output::save(&[(output, recorder.capture(stage.scene(), &settings)?)])
    }
}

/// A renderer on a device of its own, under RenderDoc.
pub struct Recorder {
    offscreen: Offscreen,
    gpu: Gpu,
}

impl Recorder {
    /// Without RenderDoc, the error says what to install.
    pub fn new(options: GpuOptions, shaders: Shaders) -> Result<Self> {
        let gpu = Gpu::with_renderdoc(options)?;
        gpu.set_shaders(shaders);
        Ok(Self { offscreen: Offscreen::new(&gpu)?, gpu })
    }

    /// Draws a frame, closes the device and gives the bytes of the capture.
    pub fn capture(mut self, scene: &Scene, settings: &Settings) -> Result<Vec<u8>> {
        let folder = Temporary::new(tempfile::tempdir).context("cannot make a temporary folder")?;
        let path = folder.path().join("frame.rdc");
        self.gpu.capture(&path, || self.offscreen.render(scene, settings))?;
        drop(self.offscreen);
        self.gpu.close()?;
        Ok(fs::read(path)?)
    }
}
