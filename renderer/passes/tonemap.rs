//! Exposure and tone mapping: luminance in cd/m² in, sRGB codes out.

use glam::UVec2;

use crate::error::Result;
use crate::gpu::{Buffer, Frame, Gpu, Groups, Image, PassKind, Pipeline};
use crate::shaders::{EXPOSURE_COMP, TONEMAP_COMP, slot};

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

    /// Without an `exposure`, the frame is metered.
    pub fn record(&self, frame: &mut Frame, luminance: &Image, exposure: Option<f32>, display: &Image) -> Result<()> {
        let resources = [
            (slot::LUMINANCE, luminance.into()),
            (slot::EXPOSURE, (&self.exposure).into()),
            (slot::DISPLAY, display.into()),
        ];
        frame.pass("tonemap", PassKind::Compute, |frame| {
            match exposure {
                Some(fixed) => frame.write(&self.exposure, &[fixed])?,
                None => frame.dispatch(&self.meter, &resources, &(), Groups::Grid(UVec2::ONE))?,
            }
            frame.dispatch(&self.map, &resources, &(), Groups::covering(display.size(), 16))
        })
    }
}
