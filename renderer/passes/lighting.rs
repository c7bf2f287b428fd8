//! Lights the G-buffer through the shadow mask.

use super::GBuffer;
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, Image, Pipeline};
use crate::scene::Scene;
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
        scene: &Scene,
        (gbuffer, mask): (&GBuffer, &Mask),
        luminance: &Image,
    ) -> Result<()> {
        let resources = [&gbuffer.resources()[..], &mask.resources(), &[(slot::LUMINANCE, luminance.into())]].concat();
        let params = LightingParams { ambient: scene.ambient(), emits: scene.emits().into() };
        frame.compute("lighting", &self.0, &resources, &params, Groups::covering(luminance.size(), TILE))
    }
}
