//! Draws the visible surfaces into the G-buffer.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use super::surfaces::{SurfacePipelines, draw_surfaces};
use crate::assets::Uploaded;
use crate::batch::Batcher;
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Image, ImageSpec, Load, Pipeline, Resource};
use crate::scene::{Topology, Viewpoint};
use crate::shaders::{GBUFFER_FRAG, slot};
use crate::visible::SurfaceKey;

const FORMATS: [Format; 4] =
    [Format::R16G16B16A16_SFLOAT, Format::R16G16B16A16_UNORM, Format::R16G16B16A16_SFLOAT, Format::R32_UINT];

const EMISSION: usize = 2;

/// `include/gbuffer.glsl` says what the channels hold.
pub(crate) struct GBuffer {
    color: Image,
    normal: Image,
    /// Written only if the scene emits.
    emission: Image,
    pub receiver: Image,
    pub depth: Image,
}

impl GBuffer {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let image =
            |name, format| Image::new(gpu, name, ImageSpec::new(size, format, ImageUsageFlags::COLOR_ATTACHMENT));
        Ok(Self {
            depth: Image::new(gpu, "the picture's depth", ImageSpec::depth(size))?,
            color: image("G-buffer colour", FORMATS[0])?,
            normal: image("G-buffer normal", FORMATS[1])?,
            emission: image("G-buffer emission", FORMATS[EMISSION])?,
            receiver: image("G-buffer receiver", FORMATS[3])?,
        })
    }

    pub fn resources(&self) -> [(u32, Resource<'_>); 5] {
        [
            (slot::COLOR_IMAGE, &self.color),
            (slot::NORMAL_IMAGE, &self.normal),
            (slot::EMISSION_IMAGE, &self.emission),
            (slot::RECEIVER_IMAGE, &self.receiver),
            (slot::DEPTH_IMAGE, &self.depth),
        ]
        .map(|(slot, image)| (slot, image.into()))
    }
}

/// Its pipelines that leave emission out, then those that write it.
#[derive(Default)]
pub(crate) struct GBufferPass([SurfacePipelines; 2]);

impl GBufferPass {
    fn pipeline(&self, gpu: &Gpu, emits: bool, topology: Topology) -> Result<&Pipeline> {
        self.0[usize::from(emits)].get(gpu, (&GBUFFER_FRAG, false), (&FORMATS, (!emits).then_some(EMISSION)), topology)
    }

    pub fn record(
        &self,
        frame: &mut Frame,
        world: Uploaded,
        viewpoint: &Viewpoint,
        surfaces: Batcher<SurfaceKey>,
        target: &GBuffer,
    ) -> Result<()> {
        let emits = world.scene.emits();
        let colors = [&target.color, &target.normal, &target.emission, &target.receiver];
        let (gpu, clip_from_relative) = (frame.gpu, viewpoint.clip_from_relative.as_mat4());
        frame.raster("gbuffer", &colors, (&target.depth, Load::Clear), |pass| {
            let pipelines = |topology| self.pipeline(gpu, emits, topology);
            draw_surfaces(pass, (pipelines, &[]), (world, viewpoint), surfaces, |key| (key, clip_from_relative))
        })
    }
}
