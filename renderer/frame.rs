//! The frame, from top to bottom.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use crate::assets::Assets;
use crate::error::{Error, Result};
use crate::gpu::{Finished, Frame, Gpu, Image, ImageSpec, PassTime};
use crate::passes::{GBuffer, GBufferPass, Lighting, Tonemap};
use crate::scene::Scene;
use crate::shadow::{PendingStats, Receivers, ShadowSettings, ShadowStats, ShadowSystem};
use crate::visible::Visible;

/// How to draw a frame. Any of it may change from one frame to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// In pixels; 1280×720 by default.
    pub size: UVec2,
    /// Multiplies luminance, in cd/m², before tone mapping. By default each frame is metered.
    pub exposure: Option<f32>,
    /// Their quality and memory.
    pub shadows: ShadowSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: UVec2::new(1280, 720), exposure: None, shadows: ShadowSettings::default() }
    }
}

/// What a frame cost.
#[derive(Clone, Debug, Default)]
pub struct FrameStats {
    /// Culling, planning and recording.
    pub cpu_ms: f64,
    /// In the order that they ran. A pass with nothing to do is left out.
    pub passes: Vec<PassTime>,
    /// Drawn into the G-buffer.
    pub triangles: u64,
    /// The shadow system's work.
    pub shadows: ShadowStats,
}

/// [`FrameStats`] that lack the device's figures.
pub(crate) struct Recorded(FrameStats, PendingStats);

impl Recorded {
    pub fn complete(self, finished: &Finished) -> Result<FrameStats> {
        Ok(FrameStats { passes: finished.passes()?, shadows: self.1.complete(finished), ..self.0 })
    }
}

/// The images of one size that a frame draws into.
pub(crate) struct Targets {
    pub gbuffer: GBuffer,
    pub luminance: Image,
    pub display: Image,
}

impl Targets {
    fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let image = |name, format| Image::new(gpu, name, ImageSpec::new(size, format, ImageUsageFlags::STORAGE));
        Ok(Self {
            gbuffer: GBuffer::new(gpu, size)?,
            luminance: image("luminance", Format::R32G32B32A32_SFLOAT)?,
            display: image("display", Format::R8G8B8A8_UNORM)?,
        })
    }
}

/// The deferred renderer. It only records.
pub(crate) struct Renderer {
    assets: Assets,
    gbuffer: GBufferPass,
    pub shadows: ShadowSystem,
    lighting: Lighting,
    tonemap: Tonemap,
    pub targets: Option<Targets>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            assets: Assets::default(),
            gbuffer: GBufferPass::new(gpu)?,
            shadows: ShadowSystem::new(gpu)?,
            lighting: Lighting::new(gpu)?,
            tonemap: Tonemap::new(gpu)?,
            targets: None,
        })
    }

    pub fn record(&mut self, frame: &mut Frame, scene: &Scene, settings: &Settings) -> Result<Recorded> {
        let started = std::time::Instant::now();
        if settings.exposure.is_some_and(|exposure| !(exposure.is_finite() && exposure > 0.0)) {
            return Err(Error::Limit("the exposure must be finite and above 0".into()));
        }
        let kept = self.targets.take().filter(|targets| targets.display.size() == settings.size);
        let targets = self.targets.insert(kept.map_or_else(|| Targets::new(frame.gpu, settings.size), Ok)?);
        let Targets { gbuffer, luminance, display } = &*targets;

        self.assets.update(frame, scene)?;
        let (world, viewpoint) = ((scene, &self.assets), scene.camera().viewpoint(settings.size));
        let visible = Visible::find(scene, &viewpoint);
        let triangles = visible.surfaces.triangle_count();

        self.gbuffer.record(frame, world, &viewpoint, visible.surfaces, gbuffer)?;
        let receivers =
            Receivers { viewpoint, depth: &gbuffer.depth, normals: &gbuffer.receiver, bounds: &visible.receivers };
        let (mask, shadows) = self.shadows.record(frame, world, &receivers, &settings.shadows)?;
        self.lighting.record(frame, gbuffer, mask, scene.ambient(), luminance)?;
        self.tonemap.record(frame, luminance, settings.exposure, display)?;

        let cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        Ok(Recorded(FrameStats { cpu_ms, triangles, ..FrameStats::default() }, shadows))
    }
}
