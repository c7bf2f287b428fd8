//! Exposure and tone mapping: luminance in cd/m² in, sRGB codes out.

use glam::UVec2;

use crate::error::Result;
use crate::gpu::{Buffer, Frame, Gpu, Groups, Image, PassKind, Pipeline};
use crate::shaders::{EXPOSURE_COMP, TONEMAP_COMP, TonemapParams, slot};

pub(crate) struct Tonemap {
    meter: Pipeline,
    map: Pipeline,
    exposure: Buffer,
}

impl Tonemap {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            meter: Pipeline::compute(gpu, &EXPOSURE_COMP)?,
            map: Pipeline::compute(gpu, &TONEMAP_COMP)?,
            exposure: Buffer::new::<f32>(gpu, "exposure", 1)?,
        })
    }

    /// Without an `exposure`, the frame is metered, with its background or without. `unlit` is the part of the
    /// luminance that is shown as it is.
    pub fn record(
        &self,
        frame: &mut Frame,
        (luminance, unlit): (&Image, Option<&Image>),
        (exposure, meters_background): (Option<f32>, bool),
        display: &Image,
    ) -> Result<()> {
        let params = TonemapParams { has_unlit: unlit.is_some().into(), meters_background: meters_background.into() };
        let resources = [
            (slot::LUMINANCE, luminance.into()),
            (slot::UNLIT, unlit.unwrap_or(luminance).into()),
            (slot::EXPOSURE, (&self.exposure).into()),
            (slot::DISPLAY, display.into()),
        ];
        frame.pass("tonemap", PassKind::Compute, |frame| {
            match exposure {
                Some(fixed) => frame.write(&self.exposure, &[fixed])?,
                None => frame.dispatch(&self.meter, &resources, &params, Groups::Grid(UVec2::ONE))?,
            }
            frame.dispatch(&self.map, &resources, &params, Groups::covering(display.size(), 16))
        })
    }
}
