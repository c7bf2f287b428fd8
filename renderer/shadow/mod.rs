//! The shadow system: depth, face normals, receiver bounds, lights and casters go in, and a mask comes out.

mod budget;
pub mod glsl;
mod mask;
mod passes;
mod plan;
mod receivers;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ash::vk;
pub use mask::Mask;
use passes::{FacesPass, MaskPasses, NormalsPass, PyramidPass};
use plan::Planner;
pub use plan::{FaceResolution, SideLimit};
pub use receivers::Receivers;
pub use settings::{Quality, ShadowSettings, ShadowStats, Shortcuts};

use crate::assets::Uploaded;
use crate::atlas::{Layout, PlacedLight};
use crate::error::{Error, Result};
use crate::gpu::{self, Fate, Frame, Gpu, Image, Pending};
use crate::shaders::{CounterData, READER_FRAG};

struct Passes {
    gpu: Gpu,
    faces: FacesPass,
    pyramid: PyramidPass,
    normals: NormalsPass,
    mask: MaskPasses,
    reader: Arc<gpu::Layout>,
}

/// Makes the shadow mask of one view, and keeps its faces from frame to frame. It only records.
pub struct ShadowSystem {
    passes: Arc<Passes>,
    mask: Option<Mask>,
    /// It knows what the mask's atlas holds, provided that the frame which it planned was not abandoned.
    planner: Option<(Planner, Fate)>,
    derived_normals: Option<Image>,
}

impl ShadowSystem {
    /// Compiles the pipelines.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self::with(Arc::new(Passes {
            gpu: gpu.clone(),
            faces: FacesPass::new(gpu)?,
            pyramid: PyramidPass::new(gpu)?,
            normals: NormalsPass::default(),
            mask: MaskPasses::new(gpu)?,
            reader: Arc::new(gpu::Layout::shared(gpu, &READER_FRAG)?),
        })))
    }

    /// A system for another view, with the same pipelines and an atlas of its own.
    pub fn share(&self) -> Self {
        Self::with(Arc::clone(&self.passes))
    }

    fn with(passes: Arc<Passes>) -> Self {
        Self { passes, mask: None, planner: None, derived_normals: None }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.passes.gpu
    }

    /// That of [`Mask::descriptor_set`], for the host's pipeline layouts. It stays the library's.
    pub fn descriptor_set_layout(&self) -> vk::DescriptorSetLayout {
        self.passes.reader.set()
    }

    /// Records the mask. The scene gives the lights, the casters and the section planes; its camera is not used.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        world: Uploaded,
        receivers: &Receivers,
        settings: &ShadowSettings,
    ) -> Result<(&Mask, Pending<ShadowStats>)> {
        frame.admit("shadow system", self.gpu())?;
        world.check(frame)?;
        let stats =
            frame.borrowing(&receivers.images(), |frame| self.record_passes(frame, world, receivers, settings))?;
        Ok((self.mask()?, stats))
    }

    fn record_passes(
        &mut self,
        frame: &mut Frame,
        world: Uploaded,
        receivers: &Receivers,
        settings: &ShadowSettings,
    ) -> Result<Pending<ShadowStats>> {
        let (scene, gpu, viewpoint, passes) = (world.scene, frame.gpu, &receivers.viewpoint, &*self.passes);
        // Put back only once its plan has been carried out.
        let kept = self.planner.take().filter(|(_, fate)| !fate.is_abandoned()).map(|(planner, _)| planner);
        receivers.check()?;
        let (largest_atlas, mask_size) = budget::divide(settings, gpu, viewpoint.size, scene)?;
        let mut planner =
            kept.filter(|kept| kept.most() == largest_atlas).unwrap_or_else(|| Planner::new(largest_atlas));
        let plan = planner.plan(scene, viewpoint, receivers.bounds, settings)?;

        let mask = Mask::renew(&mut self.mask, gpu, &passes.reader, &plan, mask_size)?;
        mask.write_tables(frame, viewpoint, settings, &plan)?;
        let normals = match receivers.normals {
            Some(given) => given,
            None => passes.normals.record(frame, mask, receivers.depth, &mut self.derived_normals)?,
        };
        let receivers = &Receivers { normals: Some(normals), ..*receivers };
        passes.mask.bin(frame, mask, receivers)?;
        let triangles = passes.faces.record(frame, world, &plan.jobs, &mask.atlas, settings.shortcuts)?;
        passes.pyramid.record(frame, mask, &plan.jobs)?;
        passes.mask.fill(frame, mask, receivers)?;

        let planned = ShadowStats { triangles, memory_bytes: mask.atlas.bytes() + mask.storage.bytes(), ..plan.stats };
        let counters = frame.read_buffer(&mask.tables.counters)?;
        self.planner = Some((planner, frame.fate()));
        Ok(frame.later(move |finished| Ok(with_counts(planned, finished.read(counters)[0]))))
    }

    /// The last frame's, unless that failed or was abandoned.
    pub fn mask(&self) -> Result<&Mask> {
        self.planner().and(self.mask.as_ref().ok_or(Error::NoFrame))
    }

    /// The faces that the last frame used.
    pub fn layout(&self) -> Result<(Layout, Vec<PlacedLight>)> {
        self.planner().map(Planner::layout)
    }

    /// The side that each of those faces got and why, in the order of the layout's regions.
    pub fn resolutions(&self) -> Result<Vec<FaceResolution>> {
        self.planner().map(Planner::resolutions)
    }

    fn planner(&self) -> Result<&Planner> {
        self.planner.as_ref().filter(|(_, fate)| !fate.is_abandoned()).map(|(planner, _)| planner).ok_or(Error::NoFrame)
    }
}

fn with_counts(planned: ShadowStats, counters: CounterData) -> ShadowStats {
    ShadowStats {
        tiles_lit: counters.lit.into(),
        tiles_dark: counters.dark.into(),
        tiles_filtered: counters.blocks.into(),
        tiles_overflowed: counters.overflowed.into(),
        taps: counters.taps.into_iter().map(u64::from).sum(),
        ..planned
    }
}
