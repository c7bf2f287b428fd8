//! Raster passes. They read only uploads and sealed resources, so no barrier falls inside one.

use std::ops::Range;

use ash::vk::{self, AttachmentLoadOp as LoadOp};
use bytemuck::Pod;

use super::access::Access;
use super::buffer::Span;
use super::descriptors::Resource;
use super::frame::Frame;
use super::image::Image;
use super::pipeline::Pipeline;
use super::timer::PassKind;
use crate::error::Result;
use crate::shaders::DrawCommand;
use crate::space::Rect;

/// What the attachments start with. `Clear` leaves the colours undefined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Load {
    Clear,
    Keep,
}

/// Which faces of triangles are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sides {
    Front,
    Back,
    Both,
}

/// Resources that are ready to bind, any number of times in one frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bound(vk::DescriptorSet);

/// The vertices and 32-bit indices that draws read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Geometry {
    pub positions: Span,
    pub attributes: Span,
    pub indices: Span,
}

/// Indirect commands that are ready to draw, and the placements that their instances number.
#[derive(Clone, Copy)]
pub(crate) struct Written {
    pub commands: Span,
    pub placements: Span,
}

/// What a pass draws into, and what each starts with.
struct Attachments<'a> {
    colors: &'a [&'a Image],
    color_load: LoadOp,
    depth: &'a Image,
    depth_load: LoadOp,
}

/// An open rendering. It skips a command that would set what is set already.
pub(crate) struct RasterPass<'p, 'f> {
    frame: &'p mut Frame<'f>,
    area: Rect,
    pipeline: vk::Pipeline,
    bound: Option<Bound>,
    geometry: Option<(Geometry, Span)>,
    sides: Option<(Sides, bool)>,
}

fn rect_2d(rect: Rect) -> vk::Rect2D {
    let offset = vk::Offset2D { x: rect.min.x as i32, y: rect.min.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: rect.size().x, height: rect.size().y } }
}

impl<'f> Frame<'f> {
    /// A pass that draws into images of one size.
    pub(crate) fn raster<T>(
        &mut self,
        name: &'static str,
        colors: &[&Image],
        depth: &Image,
        load: Load,
        draw: impl FnOnce(&mut RasterPass<'_, 'f>) -> Result<T>,
    ) -> Result<T> {
        let (color_load, depth_load) =
            if load == Load::Clear { (LoadOp::DONT_CARE, LoadOp::CLEAR) } else { (LoadOp::LOAD, LoadOp::LOAD) };
        self.draw_into(name, Attachments { colors, color_load, depth, depth_load }, draw)
    }

    /// A pass that blends into images which start at 0, in front of the depth that is there.
    pub(crate) fn blend<T>(
        &mut self,
        name: &'static str,
        colors: &[&Image],
        depth: &Image,
        draw: impl FnOnce(&mut RasterPass<'_, 'f>) -> Result<T>,
    ) -> Result<T> {
        self.draw_into(name, Attachments { colors, color_load: LoadOp::CLEAR, depth, depth_load: LoadOp::LOAD }, draw)
    }

    fn draw_into<T>(
        &mut self,
        name: &'static str,
        Attachments { colors, color_load, depth, depth_load }: Attachments,
        draw: impl FnOnce(&mut RasterPass<'_, 'f>) -> Result<T>,
    ) -> Result<T> {
        assert!(colors.iter().all(|image| image.size() == depth.size()), "attachments have one size");
        self.pass(name, PassKind::Raster, |frame| {
            let colors =
                Vec::from_iter(colors.iter().map(|image| frame.attach(image, Access::COLOR_TARGET, color_load)));
            let depth_target = frame.attach(depth, Access::DEPTH_TARGET, depth_load);
            frame.rendering(depth.size(), &colors, Some(&depth_target), draw)
        })
    }

    /// A pass that draws over what an image holds, and has no depth.
    pub(crate) fn paint<T>(
        &mut self,
        name: &'static str,
        target: &Image,
        draw: impl FnOnce(&mut RasterPass<'_, 'f>) -> Result<T>,
    ) -> Result<T> {
        self.pass(name, PassKind::Raster, |frame| {
            let color = frame.attach(target, Access::COLOR_TARGET, LoadOp::LOAD);
            frame.rendering(target.size(), &[color], None, draw)
        })
    }

    pub(super) fn attach(
        &mut self,
        image: &Image,
        access: Access,
        load: LoadOp,
    ) -> vk::RenderingAttachmentInfo<'static> {
        self.use_image(image, access);
        let store = if access.writes { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::NONE };
        let info = vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(access.layout);
        info.load_op(load).store_op(store)
    }

    /// The attachments come from [`Frame::attach`], and are no smaller than `size`.
    pub(super) fn rendering<T>(
        &mut self,
        size: glam::UVec2,
        colors: &[vk::RenderingAttachmentInfo],
        depth: Option<&vk::RenderingAttachmentInfo>,
        draw: impl FnOnce(&mut RasterPass<'_, 'f>) -> T,
    ) -> T {
        self.barrier();
        let area = Rect::at(glam::UVec2::ZERO, size);
        let info = vk::RenderingInfo::default().render_area(rect_2d(area)).layer_count(1).color_attachments(colors);
        let commands = &self.commands;
        // SAFETY: the attachments are in their layouts and cover the area.
        unsafe {
            commands.next().cmd_begin_rendering(commands.raw, &depth.map_or(info, |depth| info.depth_attachment(depth)))
        };
        let (frame, pipeline) = (self, vk::Pipeline::null());
        draw(&mut RasterPass { frame, area, pipeline, bound: None, geometry: None, sides: None })
    }
}

/// The rendering ends even if a host's overlay panics, since the host may catch that and go on with the frame.
impl Drop for RasterPass<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: a pass exists only while its rendering is open.
        unsafe { self.frame.commands.next().cmd_end_rendering(self.frame.commands.raw) };
    }
}

impl RasterPass<'_, '_> {
    /// See [`Frame::upload`].
    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Result<Span> {
        self.frame.upload(values)
    }

    /// See [`Frame::upload_with`].
    pub fn upload_with<T: Pod>(&mut self, count: usize, fill: impl FnOnce(&mut [T])) -> Result<Span> {
        self.frame.upload_with(count, fill)
    }

    /// Whether a person will read the commands, so that they should be many and labelled.
    pub fn is_debugged(&self) -> bool {
        self.frame.gpu.is_debugged()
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
            unsafe { self.frame.commands.next().cmd_clear_attachments(self.frame.commands.raw, &[depth], &rects) };
        }
    }

    fn checked(&self, rect: Rect) -> vk::Rect2D {
        assert!(!rect.is_empty() && rect.max.cmple(self.area.max).all(), "{rect:?} lies inside the attachments");
        rect_2d(rect)
    }

    /// Also the scissor.
    pub fn viewport(&mut self, area: Rect) {
        let (at, size) = (area.min.as_vec2(), area.size().as_vec2());
        let viewport = vk::Viewport { x: at.x, y: at.y, width: size.x, height: size.y, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: both are dynamic in every pipeline.
        unsafe {
            self.frame.commands.next().cmd_set_viewport(self.frame.commands.raw, 0, &[viewport]);
            self.frame.commands.next().cmd_set_scissor(self.frame.commands.raw, 0, &[self.checked(area)]);
        }
    }

    /// Which faces are drawn, and whether front faces wind clockwise.
    pub fn sides(&mut self, sides: Sides, mirrored: bool) {
        if self.sides.replace((sides, mirrored)) != Some((sides, mirrored)) {
            let cull = match sides {
                Sides::Front => vk::CullModeFlags::BACK,
                Sides::Back => vk::CullModeFlags::FRONT,
                Sides::Both => vk::CullModeFlags::NONE,
            };
            let front = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
            // SAFETY: both are dynamic in every pipeline.
            unsafe {
                self.frame.commands.next().cmd_set_cull_mode(self.frame.commands.raw, cull);
                self.frame.commands.next().cmd_set_front_face(self.frame.commands.raw, front);
            }
        }
    }

    pub fn prepare(&mut self, pipeline: &Pipeline, resources: &[(u32, Resource)]) -> Result<Bound> {
        let sealed = |resource: &Resource| match resource {
            Resource::Texture(image, _) | Resource::Image(image) => image.is_sealed(),
            other => matches!(other, Resource::Span(_)),
        };
        assert!(resources.iter().all(|(_, resource)| sealed(resource)), "a draw reads only sealed resources");
        self.frame.scratch.descriptors.write(self.frame.gpu, &pipeline.layout, resources).map(Bound)
    }

    /// `bound` must have been prepared for this pipeline.
    pub fn bind(&mut self, pipeline: &Pipeline, bound: Option<Bound>) {
        let (commands, point) = (&self.frame.commands, vk::PipelineBindPoint::GRAPHICS);
        if std::mem::replace(&mut self.pipeline, pipeline.handle.raw) != pipeline.handle.raw {
            // SAFETY: a pass makes its pipelines for its own attachments.
            unsafe { commands.next().cmd_bind_pipeline(commands.raw, point, pipeline.handle.raw) };
        }
        if std::mem::replace(&mut self.bound, bound) != bound
            && let Some(Bound(set)) = bound
        {
            // SAFETY: the set has this pipeline's layout.
            unsafe {
                commands.next().cmd_bind_descriptor_sets(
                    commands.raw,
                    point,
                    pipeline.layout.handle.raw,
                    0,
                    &[set],
                    &[],
                )
            };
        }
    }

    /// The values hold for every raster pipeline until the next call.
    pub fn push(&mut self, pipeline: &Pipeline, push: &impl Pod) {
        self.frame.push(pipeline, push);
    }

    /// Covers the viewport, with a pipeline from [`Pipeline::screen`].
    pub fn cover(&mut self) {
        self.sides(Sides::Both, false);
        // SAFETY: such a pipeline reads no vertex buffer.
        unsafe { self.frame.commands.next().cmd_draw(self.frame.commands.raw, 3, 1, 0, 0) };
    }

    /// Binds positions, placements and attributes as streams 0, 1 and 2.
    pub fn bind_geometry(&mut self, geometry: Geometry, placements: Span) {
        if self.geometry.replace((geometry, placements)) != Some((geometry, placements)) {
            let (commands, indices) = (&self.frame.commands, geometry.indices);
            let streams = [geometry.positions, placements, geometry.attributes];
            let (buffers, offsets) = (streams.map(|span| span.buffer), streams.map(|span| span.offset));
            // SAFETY: a span lies inside its buffer.
            unsafe {
                commands.next().cmd_bind_vertex_buffers(commands.raw, 0, &buffers, &offsets);
                commands.next().cmd_bind_index_buffer(
                    commands.raw,
                    indices.buffer,
                    indices.offset,
                    vk::IndexType::UINT32,
                );
            }
        }
    }

    /// Draws some of the commands in a span. They must keep within the bound geometry and placements.
    pub fn draw_indirect(&mut self, commands: Span, which: Range<usize>) {
        let (stride, most) = (size_of::<DrawCommand>(), self.frame.gpu.limits().max_draw_indirect_count as usize);
        assert!((which.end * stride) as u64 <= commands.size, "the commands lie in their span");
        for first in which.clone().step_by(most) {
            let offset = commands.offset + (first * stride) as u64;
            let count = (which.end - first).min(most) as u32;
            // SAFETY: `Meshes::command` checks each range of indices, a mesh's indices are checked when it is made, and
            // the count is within the device's limit.
            unsafe {
                self.frame.commands.next().cmd_draw_indexed_indirect(
                    self.frame.commands.raw,
                    commands.buffer,
                    offset,
                    count,
                    stride as u32,
                )
            };
        }
    }
}
