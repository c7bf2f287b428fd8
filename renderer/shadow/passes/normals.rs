//! Derives face normals from depth, for a host that has none.

use ash::vk::{Format, ImageUsageFlags};

use crate::error::Result;
use crate::gpu::{Frame, Groups, Image, ImageSpec, LazyPipeline, Pipeline};
use crate::shaders::{NORMALS_COMP, TILE, slot};
use crate::shadow::Mask;

#[derive(Default)]
pub(in crate::shadow) struct NormalsPass(LazyPipeline);

impl NormalsPass {
    /// `kept` holds the image from frame to frame.
    pub fn record<'a>(
        &self,
        frame: &mut Frame,
        mask: &Mask,
        depth: &Image,
        kept: &'a mut Option<Image>,
    ) -> Result<&'a Image> {
        let (gpu, spec) = (frame.gpu, ImageSpec::new(depth.size(), Format::R32_UINT, ImageUsageFlags::STORAGE));
        let fitting = kept.take().filter(|image| image.size() == spec.size);
        let normals = &*kept.insert(fitting.map_or_else(|| Image::new(gpu, "derived normals", spec), Ok)?);
        let images = [(slot::DEPTH_IMAGE, depth.into()), (slot::DERIVED_NORMALS, normals.into())];
        let (pipeline, resources) =
            (self.0.get(|| Pipeline::compute(gpu, &NORMALS_COMP))?, [&mask.resources()[..], &images].concat());
        frame.compute("normals", pipeline, &resources, &(), Groups::covering(spec.size, TILE))?;
        Ok(normals)
    }
}
