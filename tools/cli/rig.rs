//! A device, a renderer and a scene, from start-up to the last check.

use std::{panic, thread};

use antumbra::gpu::Gpu;
use antumbra::{FrameStats, Offscreen, Settings};
use anyhow::Result;

use crate::options::Options;
use crate::pipeline_cache;
use crate::stage::Stage;

/// All that a command needs to draw frames.
pub struct Rig {
    pub stage: Stage,
    pub offscreen: Offscreen,
    pub gpu: Gpu,
    pub settings: Settings,
}

impl Rig {
    /// Loads the scene while the device starts and the pipelines compile.
    pub fn new(options: &Options) -> Result<Self> {
        thread::scope(|scope| {
            let loading = scope.spawn(|| Stage::load(options));
            let started = Gpu::new(options.frame.gpu()).and_then(|gpu| {
                pipeline_cache::load(&gpu);
                Ok((Offscreen::new(&gpu)?, gpu))
            });
            let stage = loading.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
            let (offscreen, gpu) = started?;
            Ok(Self { stage, offscreen, gpu, settings: options.frame.settings() })
        })
    }

    /// Draws the scene as it is posed, and waits for the device.
    pub fn render(&mut self) -> Result<FrameStats> {
        Ok(self.offscreen.render(self.stage.scene(), &self.settings)?)
    }

    /// Fails on any validation message or leak, so it comes before a command writes its files.
    pub fn close(self) -> Result<()> {
        pipeline_cache::save(&self.gpu);
        drop(self.offscreen);
        Ok(self.gpu.close()?)
    }
}
