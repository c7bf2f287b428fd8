//! Lights the G-buffer through the shadow mask, and then with whatever lights did not fit in it.

use super::Shadowed;
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, Image, PassKind, Pipeline};
use crate::scene::Scene;
use crate::shaders::{LIGHTING_COMP, LightingParams, OVERFLOW_COMP, TILE, slot};

pub(crate) struct Lighting {
    from_mask: Pipeline,
    overflow: Pipeline,
}

impl Lighting {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            from_mask: Pipeline::compute(gpu, &LIGHTING_COMP)?,
            overflow: Pipeline::compute(gpu, &OVERFLOW_COMP)?,
        })
    }

    pub fn record(&self, frame: &mut Frame, scene: &Scene, shadowed: Shadowed, luminance: &Image) -> Result<()> {
        let resources = [&shadowed.resources()[..], &[(slot::LUMINANCE, luminance.into())]].concat();
        let params = LightingParams { ambient: scene.ambient(), emits: scene.emits().into() };
        frame.pass("lighting", PassKind::Compute, |frame| {
            frame.dispatch(&self.from_mask, &resources, &params, Groups::covering(luminance.size(), TILE))?;
            frame.dispatch(&self.overflow, &resources, &(), shadowed.mask.tiles_if_overflowed())
        })
    }
}
