//! Letting the host draw over a picture.

use ash::vk;

use super::access::Access;
use super::frame::Frame;
use super::image::Image;
use super::timer::PassKind;
use crate::error::{Error, Result};

/// A picture's depth, which the host's commands may test against, sample or copy until the view is next passed to a
/// renderer. It is reversed: 0 where there is no surface, and greater is nearer.
#[derive(Clone, Copy)]
pub struct Depth<'a>(&'a Image);

impl<'a> Depth<'a> {
    /// The image's format.
    pub const FORMAT: vk::Format = vk::Format::D32_SFLOAT;
    /// The layout that it is in, and must be left in.
    pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL;

    pub(crate) fn new(frame: &mut Frame, image: &'a Image) -> Self {
        frame.use_image(image, Access::any_read(Self::LAYOUT));
        frame.barrier();
        Self(image)
    }

    /// The image, which stays the library's.
    pub fn image(&self) -> vk::Image {
        self.0.raw
    }

    /// A view of all of it.
    pub fn view(&self) -> vk::ImageView {
        self.0.view
    }
}

impl Frame<'_> {
    /// Calls `record` with the command buffer inside a dynamic rendering, whose one colour attachment is `target` as
    /// it stands. With `depth`, which must be of the same size, there is a read-only depth attachment too.
    pub fn overlay<T>(
        &mut self,
        target: &Image,
        depth: Option<Depth>,
        record: impl FnOnce(vk::CommandBuffer) -> T,
    ) -> Result<T> {
        if target.is_depth() || depth.is_some_and(|depth| depth.0.size() != target.size()) {
            return Err(Error::Host("an overlay needs a colour image, and depth only of that size".into()));
        }
        self.borrowing(&Vec::from_iter([target].into_iter().chain(depth.map(|depth| depth.0))), |frame| {
            frame.pass("overlay", PassKind::Raster, |frame| {
                let (commands, load) = (frame.commands.raw, vk::AttachmentLoadOp::LOAD);
                let color = frame.attach(target, Access::COLOR_TARGET, load);
                let depth = depth.map(|depth| frame.attach(depth.0, Access::any_read(Depth::LAYOUT), load));
                Ok(frame.rendering(target.size(), &[color], depth.as_ref(), |_| record(commands)))
            })
        })
    }
}
