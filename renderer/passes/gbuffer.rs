//! Draws the visible surfaces into the G-buffer.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use super::cull::{CullBuffers, CullPass};
use super::surfaces::{Prepared, SurfacePipelines, Surfaces, surface_spec};
use crate::assets::Uploaded;
use crate::draw::{Candidates, Sight};
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Image, ImageSpec, Load, RasterSpec, Resource};
use crate::shaders::{GBUFFER_EXACT_FRAG, GBUFFER_FRAG, GBufferParams, slot};
use crate::shadow::Mask;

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

/// The opaque surfaces of a frame and the shadows on them, which is what every pass that lights them reads.
#[derive(Clone, Copy)]
pub(crate) struct Shadowed<'a> {
    pub gbuffer: &'a GBuffer,
    pub mask: &'a Mask,
}

impl<'a> Shadowed<'a> {
    pub fn resources(self) -> Vec<(u32, Resource<'a>)> {
        [&self.gbuffer.resources()[..], &self.mask.all_resources()].concat()
    }
}

pub(crate) struct GBufferPass {
    cull: CullPass,
    /// Those that leave emission out, then those that write it.
    pipelines: [SurfacePipelines; 2],
}

impl GBufferPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { cull: CullPass::new(gpu)?, pipelines: Default::default() })
    }

    pub fn record(
        &self,
        frame: &mut Frame,
        world: Uploaded,
        sight: &Sight,
        candidates: &Candidates,
        buffers: &mut CullBuffers,
        target: &GBuffer,
    ) -> Result<()> {
        let (emits, viewpoint) = (world.scene.emits(), sight.viewpoint);
        let colors = [&target.color, &target.normal, &target.emission, &target.receiver];
        let (gpu, pipelines) = (frame.gpu, &self.pipelines[usize::from(emits)]);
        let fragment = Some(if gpu.has_coarse_raster() { &GBUFFER_EXACT_FRAG } else { &GBUFFER_FRAG });
        let spec = RasterSpec { fragment, colors: &FORMATS, unwritten: (!emits).then_some(EMISSION), ..surface_spec() };
        let clip_from_relative = viewpoint.clip_from_relative.as_mat4().to_cols_array();
        let params = GBufferParams { clip_from_relative, size: viewpoint.size.as_vec2() };
        let (surfaces, mut materials) =
            (Surfaces { gpu, world, viewpoint, pipelines, spec, resources: &[] }, Prepared::new());
        let mut draw = |frame: &mut Frame, name, load, written| {
            frame.raster(name, &colors, &target.depth, load, |pass| {
                let mut set_state = surfaces.begin(pass, &mut materials)?;
                candidates.draws.iter().try_for_each(|draw| {
                    set_state(pass, draw.key, params)?;
                    world.draw(pass, draw.mesh, draw.posed, written, draw.candidates.clone());
                    Ok(())
                })
            })
        };
        let (culling, early) = self.cull.begin(frame, world, sight, candidates, buffers)?;
        draw(frame, "gbuffer", Load::Clear, early)?;
        culling.finish(frame, &target.depth)?.map_or(Ok(()), |late| draw(frame, "late gbuffer", Load::Keep, late))
    }
}
