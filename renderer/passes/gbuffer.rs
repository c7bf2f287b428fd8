//! Draws the visible surfaces into the G-buffer.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use crate::assets::{Assets, GpuMesh};
use crate::batch::Batcher;
use crate::error::Result;
use crate::gpu::{Frame, Gpu, Image, ImageSpec, Load, Pipeline, RasterSpec, Resource};
use crate::scene::{Scene, Viewpoint};
use crate::shaders::{GBUFFER_FRAG, GBUFFER_VERT, slot};
use crate::space::Rect;
use crate::visible::SurfaceKey;

const FORMATS: [Format; 4] =
    [Format::R16G16B16A16_SFLOAT, Format::R16G16B16A16_UNORM, Format::R16G16B16A16_SFLOAT, Format::R32_UINT];

/// `include/gbuffer.glsl` says what the channels hold.
pub(crate) struct GBuffer {
    color: Image,
    normal: Image,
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
            emission: image("G-buffer emission", FORMATS[2])?,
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

pub(crate) struct GBufferPass(Pipeline);

impl GBufferPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let spec = RasterSpec {
            vertex: &GBUFFER_VERT,
            fragment: Some(&GBUFFER_FRAG),
            streams: GpuMesh::SURFACE,
            colors: &FORMATS,
        };
        Pipeline::raster(gpu, &spec).map(Self)
    }

    pub fn record(
        &self,
        frame: &mut Frame,
        (scene, assets): (&Scene, &Assets),
        viewpoint: &Viewpoint,
        surfaces: Batcher<SurfaceKey>,
        target: &GBuffer,
    ) -> Result<()> {
        let (batches, placements) = surfaces.finish();
        let colors = [&target.color, &target.normal, &target.emission, &target.receiver];
        frame.raster("gbuffer", &colors, (&target.depth, Load::Clear), |pass| {
            let (placements, screen) = (pass.upload(&placements)?, Rect::at(UVec2::ZERO, viewpoint.size));
            pass.viewport(screen, screen);
            pass.push(&self.0, &viewpoint.clip_from_relative.as_mat4());
            let mut materials = HashMap::new();
            for batch in batches {
                let (material, mesh) = (&scene.materials[batch.key.material], &assets.meshes[batch.key.mesh]);
                let bound = match materials.entry(batch.key.material) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => *entry.insert(assets.materials.prepare(pass, &self.0, scene, material)?),
                };
                pass.bind(&self.0, Some(bound));
                pass.sides(material.double_sided, batch.key.mirrored);
                pass.draw(&mesh.streams(placements), mesh.indices(), batch.triangles, batch.instances);
            }
            Ok(())
        })
    }
}
