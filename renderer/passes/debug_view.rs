//! Pictures of the mask and the atlas that the last frame made.

use ash::vk::{Format, ImageUsageFlags};

use super::Shadowed;
use crate::error::Result;
use crate::gpu::{Frame, Groups, Image, ImageSpec, Pipeline};
use crate::scene::LightId;
use crate::shaders::{self, DebugParams, EVERY_LIGHT, TILE, slot};

/// A picture of how a frame's shadows were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum DebugView {
    /// The share of the light that arrives, each light weighted by the illuminance it would give; 1 where there is
    /// no light.
    Shadow = shaders::SHOW_SHADOW,
    /// For the brightest light, the penumbra's width in red and the blocker's distance in green. Dark red is a
    /// blocker that touches the surface, and blue is none.
    Penumbra = shaders::SHOW_PENUMBRA,
    /// The depth of each face in bands of grey, with guard bands in orange.
    Atlas = shaders::SHOW_ATLAS,
    /// The share of each tile's lights that were filtered (red), proved lit (green) and proved dark (blue). White is
    /// an overflow of the mask.
    Tiles = shaders::SHOW_TILES,
}

/// `pipeline` is made from `debug_view.comp`.
pub(crate) fn debug_view(
    frame: &mut Frame,
    pipeline: &Pipeline,
    shadowed: Shadowed,
    view: DebugView,
    light: Option<LightId>,
) -> Result<Image> {
    let size = shadowed.gbuffer.depth.size();
    let picture = Image::new(
        frame.gpu,
        "debug view",
        ImageSpec::new(size, Format::R32G32B32A32_SFLOAT, ImageUsageFlags::STORAGE),
    )?;
    // A light that does not reach the view has no index, and so shows nothing.
    let light = light.map_or(EVERY_LIGHT, |id| shadowed.mask.light_index(id).unwrap_or(EVERY_LIGHT - 1));
    let resources = [&shadowed.resources()[..], &[(slot::PICTURE, (&picture).into())]].concat();
    frame.compute(
        "debug view",
        pipeline,
        &resources,
        &DebugParams { show: view as u32, light },
        Groups::covering(size, TILE),
    )?;
    Ok(picture)
}
