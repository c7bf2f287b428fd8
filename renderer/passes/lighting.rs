//! Lights the G-buffer through the shadow mask.

use glam::Vec3;

use super::GBuffer;
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, Image, Pipeline};
use crate::shaders::{LIGHTING_COMP, LightingParams, TILE, slot};
use crate::shadow::Mask;

pub(crate) struct Lighting(Pipeline);

impl Lighting {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Pipeline::compute(gpu, &LIGHTING_COMP).map(Self)
    }

    pub fn record(
        &self,
        frame: &mut Frame,
        gbuffer: &GBuffer,
        mask: &Mask,
        ambient: Vec3,
        luminance: &Image,
    ) -> Result<()> {
        let resources = [&gbuffer.resources()[..], &mask.resources(), &[(slot::LUMINANCE, luminance.into())]].concat();
        frame.compute(
            "lighting",
            &self.0,
            &resources,
            &LightingParams { ambient, emits: gbuffer.emits.into() },
            Groups::covering(luminance.size(), TILE),
        )
    }
}
