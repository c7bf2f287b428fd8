//! Draws a picture of sRGB codes into a target. It draws, as no other use is certain of a swapchain's images.

use ash::vk::Format;
use glam::UVec2;

use crate::error::{Error, Result};
use crate::gpu::{Frame, Image, LazyPipeline, Pipeline};
use crate::shaders::{PRESENT_FRAG, PresentParams, slot};
use crate::space::Rect;

/// Each with whether it encodes sRGB by itself.
const FORMATS: [(Format, bool); 4] = [
    (Format::B8G8R8A8_UNORM, false),
    (Format::R8G8B8A8_UNORM, false),
    (Format::B8G8R8A8_SRGB, true),
    (Format::R8G8B8A8_SRGB, true),
];

#[derive(Default)]
pub(crate) struct Present([LazyPipeline; FORMATS.len()]);

impl Present {
    pub fn record(&self, frame: &mut Frame, picture: &Image, target: &Image, origin: UVec2) -> Result<()> {
        let (format, size, room) = (target.format(), picture.size(), target.size());
        let index = FORMATS.iter().position(|&(known, _)| known == format);
        let index = index.ok_or_else(|| Error::Host(format!("a target must be RGBA8 or BGRA8, not {format:?}")))?;
        if size.cmpgt(room.saturating_sub(origin)).any() {
            return Err(Error::Host(format!("a picture of {size} at {origin} does not fit a target of {room}")));
        }
        let pipeline = self.0[index].get(|| Pipeline::screen(frame.gpu, &PRESENT_FRAG, format))?;
        frame.seal(picture);
        frame.paint("present", target, |pass| {
            let (bound, area) = (pass.prepare(pipeline, &[(slot::PICTURE, picture.into())])?, Rect::at(origin, size));
            pass.bind(pipeline, Some(bound));
            pass.viewport(area);
            pass.push(pipeline, &PresentParams { origin, decodes: FORMATS[index].1.into() });
            pass.cover();
            Ok(())
        })
    }
}
