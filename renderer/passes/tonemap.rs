//! Exposure and tone mapping: luminance in cd/m² in, sRGB codes out.

use glam::UVec2;

use crate::error::Result;
use crate::gpu::{Buffer, Frame, Gpu, Groups, Image, PassKind, Pipeline};
use crate::shaders::{EXPOSURE_COMP, TONEMAP_COMP, TonemapParams, slot};

/// Where the factor that multiplies luminance comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exposure {
    Fixed(f32),
    MeterSurfaces,
    /// The background too.
    MeterAll,
}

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

    /// `unlit` is the part of the luminance that is shown as it is.
    pub fn record(
        &self,
        frame: &mut Frame,
        luminance: &Image,
        unlit: Option<&Image>,
        exposure: Exposure,
        display: &Image,
    ) -> Result<()> {
        let params = TonemapParams {
            has_unlit: unlit.is_some().into(),
            meters_background: (exposure == Exposure::MeterAll).into(),
        };
        let resources = [
            (slot::LUMINANCE, luminance.into()),
            (slot::UNLIT, unlit.unwrap_or(luminance).into()),
            (slot::EXPOSURE, (&self.exposure).into()),
            (slot::DISPLAY, display.into()),
        ];
        frame.pass("tonemap", PassKind::Compute, |frame| {
            match exposure {
                Exposure::Fixed(fixed) => frame.write(&self.exposure, &[fixed])?,
                Exposure::MeterSurfaces | Exposure::MeterAll => {
                    frame.dispatch(&self.meter, &resources, &params, Groups::Grid(UVec2::ONE))?
                }
            }
            frame.dispatch(&self.map, &resources, &params, Groups::covering(display.size(), 16))
        })
    }
}
