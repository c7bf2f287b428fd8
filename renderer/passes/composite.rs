//! Joins blended and unlit surfaces to the luminance.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use super::GBuffer;
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, Image, ImageSpec, LazyPipeline, Pipeline};
use crate::shaders::{COMPOSITE_COMP, CompositeParams, TILE, slot};

const HALF: Format = Format::R16G16B16A16_SFLOAT;
const FULL: Format = Format::R32G32B32A32_SFLOAT;

/// What blended surfaces are drawn into, since not every device can blend into the luminance itself.
pub(crate) struct Layers {
    pub(super) lit: Image,
    /// After the composite, all that unlit surfaces add to the luminance.
    pub unlit: Image,
    pub(super) optical_depth: Image,
}

impl Layers {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let usage = ImageUsageFlags::COLOR_ATTACHMENT | ImageUsageFlags::STORAGE;
        let image = |name, format| Image::new(gpu, name, ImageSpec::new(size, format, usage));
        Ok(Self {
            lit: image("blended luminance", if gpu.can_blend(FULL) { FULL } else { HALF })?,
            unlit: image("unlit colour", HALF)?,
            optical_depth: image("optical depth", HALF)?,
        })
    }

    /// The greatest luminance that a blended surface can have.
    pub(super) fn brightest(&self) -> f32 {
        if self.lit.format() == FULL { 1e30 } else { 65504.0 }
    }
}

#[derive(Default)]
pub(crate) struct Composite(LazyPipeline);

impl Composite {
    /// `blended` says whether this frame drew into the layers.
    pub fn record(
        &self,
        frame: &mut Frame,
        gbuffer: &GBuffer,
        layers: &Layers,
        blended: bool,
        luminance: &Image,
    ) -> Result<()> {
        let pipeline = self.0.get(|| Pipeline::compute(frame.gpu, &COMPOSITE_COMP))?;
        let images = [
            (slot::LUMINANCE, luminance.into()),
            (slot::UNLIT, (&layers.unlit).into()),
            (slot::BLENDED_LIT, (&layers.lit).into()),
            (slot::OPTICAL_DEPTH, (&layers.optical_depth).into()),
        ];
        let (resources, params) =
            ([&gbuffer.resources()[..], &images].concat(), CompositeParams { blended: blended.into() });
        frame.compute("composite", pipeline, &resources, &params, Groups::covering(luminance.size(), TILE))
    }
}
