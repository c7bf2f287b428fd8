//! Raster passes. They read only uploads and sealed resources, so no barrier falls inside one.

use std::ops::Range;

use ash::vk;
use bytemuck::Pod;

use super::access::Access;
use super::buffer::Span;
use super::descriptors::Resource;
use super::frame::Frame;
use super::image::Image;
use super::pipeline::Pipeline;
use super::timer::PassKind;
use crate::error::Result;
use crate::space::Rect;

/// What the depth attachment starts with. Colour attachments start undefined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Load {
    Clear,
    Keep,
}

/// Resources that are ready to bind, any number of times in one frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bound(vk::DescriptorSet);

/// An open rendering. It skips a command that would set what is set already.
pub(crate) struct RasterPass<'p, 'f> {
    frame: &'p mut Frame<'f>,
    area: Rect,
    pipeline: vk::Pipeline,
    bound: Option<Bound>,
    streams: [Option<Span>; 3],
    indices: Option<Span>,
    sides: Option<(bool, bool)>,
}

fn rect_2d(rect: Rect) -> vk::Rect2D {
    let offset = vk::Offset2D { x: rect.min.x as i32, y: rect.min.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: rect.size().x, height: rect.size().y } }
}

impl<'f> Frame<'f> {
    /// A pass that draws into images of one size.
    pub fn raster<T>(
        &mut self,
        name: &'static str,
        colors: &[&Image],
        (depth, load): (&Image, Load),
        draw: impl FnOnce(&mut RasterPass<'_, 'f>) -> Result<T>,
    ) -> Result<T> {
        self.pass(name, PassKind::Raster, |frame| {
            let mut attach = |image: &Image, access: Access, load_op| {
                assert_eq!(image.size(), depth.size(), "attachments have one size");
                frame.use_image(image, access);
                let info =
                    vk::RenderingAttachmentInfo::default().image_view(image.view.raw).image_layout(access.layout);
                info.load_op(load_op).store_op(vk::AttachmentStoreOp::STORE)
            };
            let colors =
                colors.iter().map(|image| attach(image, Access::COLOR_TARGET, vk::AttachmentLoadOp::DONT_CARE));
            let colors = Vec::from_iter(colors);
            let load_op = if load == Load::Clear { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD };
            let depth_target = attach(depth, Access::DEPTH_TARGET, load_op);
            frame.barrier();
            let area = Rect::at(glam::UVec2::ZERO, depth.size());
            let info = vk::RenderingInfo::default().render_area(rect_2d(area)).layer_count(1);
            let (device, commands) = (frame.gpu.raw(), frame.commands);
            // SAFETY: the attachments are in these layouts and cover the area.
            unsafe {
                device.cmd_begin_rendering(commands, &info.color_attachments(&colors).depth_attachment(&depth_target))
            };
            let pipeline = vk::Pipeline::null();
            let mut pass =
                RasterPass { frame, area, pipeline, bound: None, streams: [None; 3], indices: None, sides: None };
            let result = draw(&mut pass);
            // SAFETY: the rendering is still open.
            unsafe { device.cmd_end_rendering(commands) };
            result
        })
    }
}

impl RasterPass<'_, '_> {
    /// See [`Frame::upload`].
    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Result<Span> {
        self.frame.upload(values)
    }

    /// Groups commands under a name in a capture.
    pub fn labelled<T>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.begin_label(name);
        let result = record(self);
        self.frame.end_label();
        result
    }

    /// Resets parts of the depth attachment to infinitely far.
    pub fn clear_depth(&mut self, rects: impl IntoIterator<Item = Rect>) {
        let clear = |rect| vk::ClearRect { rect: self.checked(rect), base_array_layer: 0, layer_count: 1 };
        let rects = Vec::from_iter(rects.into_iter().map(clear));
        if !rects.is_empty() {
            let depth = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH);
            // SAFETY: the rectangles lie inside the rendering.
            unsafe { self.frame.gpu.raw().cmd_clear_attachments(self.frame.commands, &[depth], &rects) };
        }
    }

    fn checked(&self, rect: Rect) -> vk::Rect2D {
        assert!(!rect.is_empty() && rect.max.cmple(self.area.max).all(), "{rect:?} lies inside the attachments");
        rect_2d(rect)
    }

    pub fn viewport(&mut self, viewport: Rect, scissor: Rect) {
        let (at, size) = (viewport.min.as_vec2(), viewport.size().as_vec2());
        let viewport = vk::Viewport { x: at.x, y: at.y, width: size.x, height: size.y, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: both are dynamic in every pipeline.
        unsafe {
            self.frame.gpu.raw().cmd_set_viewport(self.frame.commands, 0, &[viewport]);
            self.frame.gpu.raw().cmd_set_scissor(self.frame.commands, 0, &[self.checked(scissor)]);
        }
    }

    /// Whether back faces are drawn, and whether front faces wind clockwise.
    pub fn sides(&mut self, both: bool, mirrored: bool) {
        if self.sides.replace((both, mirrored)) != Some((both, mirrored)) {
            let cull = if both { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
            let front = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
            // SAFETY: both are dynamic in every pipeline.
            unsafe {
                self.frame.gpu.raw().cmd_set_cull_mode(self.frame.commands, cull);
                self.frame.gpu.raw().cmd_set_front_face(self.frame.commands, front);
            }
        }
    }

    pub fn prepare(&mut self, pipeline: &Pipeline, resources: &[(u32, Resource)]) -> Result<Bound> {
        let sealed = |resource: &Resource| match resource {
            Resource::Texture(image, _) => image.history.get().then(Access::TEXTURE).is_none(),
            other => matches!(other, Resource::Span(_)),
        };
        assert!(resources.iter().all(|(_, resource)| sealed(resource)), "a draw reads only sealed resources");
        self.frame.scratch.descriptors.write(self.frame.gpu, &pipeline.layout, resources).map(Bound)
    }

    /// `bound` must have been prepared for this pipeline.
    pub fn bind(&mut self, pipeline: &Pipeline, bound: Option<Bound>) {
        let (device, commands, point) = (self.frame.gpu.raw(), self.frame.commands, vk::PipelineBindPoint::GRAPHICS);
        if std::mem::replace(&mut self.pipeline, pipeline.handle.raw) != pipeline.handle.raw {
            // SAFETY: a pass makes its pipelines for its own attachments.
            unsafe { device.cmd_bind_pipeline(commands, point, pipeline.handle.raw) };
        }
        if std::mem::replace(&mut self.bound, bound) != bound
            && let Some(Bound(set)) = bound
        {
            // SAFETY: the set has this pipeline's layout.
            unsafe { device.cmd_bind_descriptor_sets(commands, point, pipeline.layout.handle.raw, 0, &[set], &[]) };
        }
    }

    /// The values hold for every raster pipeline until the next call.
    pub fn push(&mut self, pipeline: &Pipeline, push: &impl Pod) {
        self.frame.push(pipeline, push);
    }

    /// Draws 32-bit indices, which the caller has checked against the streams.
    pub fn draw(&mut self, streams: &[Span], indices: Span, triangles: Range<u32>, instances: Range<u32>) {
        let (device, commands) = (self.frame.gpu.raw(), self.frame.commands);
        assert!(u64::from(triangles.end) * 12 <= indices.size, "the triangles lie inside the index buffer");
        // SAFETY: a mesh's indices are checked when it is made, and instances count what was uploaded.
        unsafe {
            for (binding, (bound, &stream)) in (0..).zip(self.streams.iter_mut().zip(streams)) {
                if bound.replace(stream) != Some(stream) {
                    device.cmd_bind_vertex_buffers(commands, binding, &[stream.buffer], &[stream.offset]);
                }
            }
            if self.indices.replace(indices) != Some(indices) {
                device.cmd_bind_index_buffer(commands, indices.buffer, indices.offset, vk::IndexType::UINT32);
            }
            let (count, first) = (triangles.len() as u32 * 3, triangles.start * 3);
            device.cmd_draw_indexed(commands, count, instances.len() as u32, first, 0, instances.start);
        }
    }
}
