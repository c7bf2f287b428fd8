//! The shadow system: depth, face normals, receiver bounds, lights and casters go in, and a mask comes out.

mod budget;
mod mask;
mod passes;
mod plan;
mod settings;

pub(crate) use mask::Mask;
use mask::{Storage, Tables};
use passes::{Atlas, FacesPass, MaskPasses, PyramidPass};
use plan::Planner;
pub use settings::{Quality, ShadowSettings, ShadowStats, Shortcuts};

use crate::assets::Assets;
use crate::atlas::{Layout, PlacedLight};
use crate::error::Result;
use crate::gpu::{Finished, Frame, Gpu, Image, Readback};
use crate::scene::{Scene, Viewpoint};
use crate::shaders::CounterData;
use crate::space::Aabb;

/// The surfaces that shadows fall on.
pub(crate) struct Receivers<'a> {
    pub viewpoint: Viewpoint,
    pub depth: &'a Image,
    /// R32_UINT, as `encode_receiver` in `include/common.glsl` writes it.
    pub normals: &'a Image,
    /// Boxes in the world that hold every visible receiver. The tighter they are, the less is drawn.
    pub bounds: &'a [Aabb],
}

/// [`ShadowStats`] that lack the device's counts.
pub(crate) struct PendingStats {
    planned: ShadowStats,
    block_capacity: u32,
    counters: Readback<CounterData>,
}

impl PendingStats {
    pub fn complete(self, finished: &Finished) -> ShadowStats {
        let counters = finished.read(self.counters)[0];
        let filtered = counters.blocks.min(self.block_capacity);
        ShadowStats {
            tiles_lit: counters.lit.into(),
            tiles_dark: counters.dark.into(),
            tiles_filtered: filtered.into(),
            tiles_overflowed: u64::from(counters.blocks - filtered) + u64::from(counters.unlisted),
            taps: counters.taps.into_iter().map(u64::from).sum(),
            ..self.planned
        }
    }
}

pub(crate) struct ShadowSystem {
    faces: FacesPass,
    pyramid: PyramidPass,
    passes: MaskPasses,
    /// The planner knows what the mask's atlas holds, so they are made and dropped together.
    kept: Option<(Planner, Mask)>,
}

impl ShadowSystem {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            faces: FacesPass::new(gpu)?,
            pyramid: PyramidPass::new(gpu)?,
            passes: MaskPasses::new(gpu)?,
            kept: None,
        })
    }

    /// The scene gives the lights and the casters.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        (scene, assets): (&Scene, &Assets),
        receivers: &Receivers,
        settings: &ShadowSettings,
    ) -> Result<(&Mask, PendingStats)> {
        let (gpu, viewpoint) = (frame.gpu, &receivers.viewpoint);
        let (atlas_size, mask_size) = budget::divide(settings, gpu.limits(), viewpoint.size, scene.lights().len())?;
        let kept = match self.kept.take().filter(|(_, mask)| mask.atlas.depth.size() == atlas_size) {
            Some(kept) => kept,
            None => {
                let (atlas, storage) = (Atlas::new(gpu, atlas_size)?, Storage::new(gpu, mask_size)?);
                (Planner::new(atlas_size, atlas.cache.size()), Mask { atlas, storage, tables: Tables::new(gpu)? })
            }
        };
        let (planner, mask) = self.kept.insert(kept);
        if mask.storage.size != mask_size {
            mask.storage = Storage::new(gpu, mask_size)?;
        }

        let plan = planner.plan(scene, viewpoint, receivers.bounds, settings)?;
        mask.write_tables(frame, (viewpoint, settings), plan.lights, &plan.faces)?;
        self.passes.bin(frame, mask, receivers)?;
        let changed = Vec::from_iter(plan.updates.iter().map(|update| (update.changed, update.slot_side)));
        self.faces.record(frame, (scene, assets), plan.updates, &mask.atlas)?;
        self.pyramid.record(frame, mask, &changed)?;
        self.passes.fill(frame, mask, receivers)?;

        let planned = ShadowStats { memory_bytes: mask.atlas.bytes() + mask.storage.bytes(), ..plan.stats };
        let counters = frame.read_buffer(&mask.tables.counters)?;
        Ok((mask, PendingStats { planned, block_capacity: mask_size.blocks, counters }))
    }

    /// The last frame's.
    pub fn mask(&self) -> Option<&Mask> {
        self.kept.as_ref().map(|(_, mask)| mask)
    }

    /// The faces that the last frame used.
    pub fn layout(&self) -> Option<(Layout, Vec<PlacedLight>)> {
        self.kept.as_ref().map(|(planner, _)| planner.layout())
    }
}
