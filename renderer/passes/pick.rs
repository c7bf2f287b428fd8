//! Finds the instance under a pixel by drawing that one pixel again, so that a frame which picks nothing pays nothing.

use ash::vk::{Format, ImageUsageFlags};
use glam::{DVec2, DVec3, UVec2};

use super::surfaces::{SurfacePipelines, Surfaces, surface_spec};
use crate::assets::Uploaded;
use crate::draw::{DrawList, Sight};
use crate::error::Result;
use crate::gpu::{Frame, Image, ImageSpec, Load, Pending, RasterSpec};
use crate::scene::{InstanceId, Viewpoint};
use crate::shaders::{PICK_FRAG, PickParams};

const FORMAT: Format = Format::R32_UINT;

/// The surface that a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// It may have been removed since.
    pub instance: InstanceId,
    /// In the world, at the pixel's centre.
    pub position: DVec3,
}

#[derive(Default)]
pub(crate) struct Pick(SurfacePipelines);

impl Pick {
    pub fn record(
        &self,
        frame: &mut Frame,
        world: Uploaded,
        viewpoint: &Viewpoint,
        pixel: UVec2,
    ) -> Result<Pending<Option<Hit>>> {
        if pixel.cmpge(viewpoint.size).any() {
            return Ok(frame.later(|_| Ok(None)));
        }
        let (gpu, viewpoint) = (frame.gpu, viewpoint.of_pixel(pixel));
        let spec = RasterSpec { fragment: Some(&PICK_FRAG), colors: &[FORMAT], ..surface_spec() };
        let numbers = Image::new(gpu, "pick", ImageSpec::new(UVec2::ONE, FORMAT, ImageUsageFlags::COLOR_ATTACHMENT))?;
        let depth = Image::new(gpu, "pick depth", ImageSpec::depth(UVec2::ONE))?;

        let (mut surfaces, mut drawn) = (DrawList::default(), Vec::new());
        for piece in Sight::new(world.scene, &world.scene.index(), &viewpoint).pieces() {
            surfaces.add((piece.key, piece.instance), piece.run, piece.placement);
        }
        let clip_from_relative = viewpoint.clip_from_relative.as_mat4().to_cols_array();
        frame.raster("pick", &[&numbers], &depth, Load::Clear, |pass| {
            let one_pixel = Surfaces { gpu, world, viewpoint: &viewpoint, pipelines: &self.0, spec, resources: &[] };
            one_pixel.draw(pass, surfaces, |(key, instance)| {
                drawn.push(instance);
                (key, PickParams { clip_from_relative, number: drawn.len() as u32 - 1 })
            })
        })?;
        let (number, depth) = (frame.read_image::<u32>(&numbers)?, frame.read_image::<f32>(&depth)?);
        Ok(frame.later(move |finished| {
            let (number, depth) = (finished.read(number)[0], finished.read(depth)[0]);
            let position = viewpoint.world_from_pixel(DVec2::splat(0.5), depth.into());
            Ok((depth != viewpoint.far_depth).then(|| Hit { instance: drawn[number as usize], position }))
        }))
    }
}
