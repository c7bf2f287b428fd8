//! Copies to, from and within the device.

use std::marker::PhantomData;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use super::access::{Access, Wait};
use super::arena::Readback;
use super::buffer::{Buffer, Span};
use super::descriptors::Resource;
use super::frame::Frame;
use super::image::{Image, extent, offset};
use super::raster::Written;
use crate::error::Result;
use crate::space::Rect;

impl Frame<'_> {
    fn copy(&mut self, from: Span, to: Span) {
        assert!(from.size <= to.size, "a copy fits its destination");
        self.barrier();
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.size };
        // SAFETY: both spans lie inside their buffers.
        unsafe { self.commands.next().cmd_copy_buffer(self.commands.raw, from.buffer, to.buffer, &[region]) };
    }

    /// Overwrites the start of a buffer.
    pub(crate) fn write<T: Pod>(&mut self, buffer: &Buffer, values: &[T]) -> Result<()> {
        let staged = self.upload(values)?;
        self.use_buffer(buffer, Access::COPY_TO);
        self.copy(staged, buffer.whole());
        Ok(())
    }

    /// Fills buffers with zeros.
    pub(crate) fn clear(&mut self, buffers: &[&Buffer]) {
        buffers.iter().for_each(|buffer| self.use_buffer(buffer, Access::COPY_TO));
        self.barrier();
        for buffer in buffers {
            // SAFETY: the buffer is ready to be written.
            unsafe { self.commands.next().cmd_fill_buffer(self.commands.raw, buffer.handle.raw, 0, vk::WHOLE_SIZE, 0) };
        }
    }

    /// Copies each upload to its offset in a buffer. No two of them may overlap there.
    pub(crate) fn scatter(&mut self, buffer: &Buffer, uploads: &[(Span, u64)]) {
        self.use_buffer(buffer, Access::COPY_TO);
        self.barrier();
        for alike in uploads.chunk_by(|a, b| a.0.buffer == b.0.buffer) {
            let regions = Vec::from_iter(alike.iter().map(|&(from, dst_offset)| {
                assert!(dst_offset + from.size <= buffer.size(), "a copy fits its destination");
                vk::BufferCopy { src_offset: from.offset, dst_offset, size: from.size }
            }));
            // SAFETY: each region lies inside both buffers.
            unsafe {
                self.commands.next().cmd_copy_buffer(self.commands.raw, alike[0].0.buffer, buffer.handle.raw, &regions)
            };
        }
    }

    /// Lets draws read buffers as vertices or indices, until they are next written.
    pub(crate) fn seal_geometry<'b>(&mut self, buffers: impl IntoIterator<Item = &'b Buffer>) {
        buffers.into_iter().for_each(|buffer| self.use_buffer(buffer, Access::GEOMETRY));
        self.barrier();
    }

    /// Lets draws read the commands and the placements that a dispatch wrote.
    pub(crate) fn seal_draws(&mut self, commands: &Buffer, placements: &Buffer) -> Written {
        self.use_buffer(commands, Access::INDIRECT);
        self.seal_geometry([placements]);
        Written { commands: commands.whole(), placements: placements.whole() }
    }

    /// Overwrites the values at some places of a buffer, which are distinct.
    pub(crate) fn write_at<T: Pod>(&mut self, buffer: &Buffer, values: &[(usize, T)]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let fill = |staged: &mut [T]| staged.iter_mut().zip(values).for_each(|(staged, (_, value))| *staged = *value);
        let (staged, size) = (self.upload_with(values.len(), fill)?, size_of::<T>() as u64);
        let copy = |(from, &(to, _)): (u64, &(usize, T))| (staged.from(from * size).split_at(size).0, to as u64 * size);
        self.scatter(buffer, &Vec::from_iter((0..).zip(values).map(copy)));
        Ok(())
    }

    /// The same resources, for fragment shaders to read until they are next put to another use.
    pub(crate) fn for_draws<'r>(&mut self, resources: &[(u32, Resource<'r>)]) -> Vec<(u32, Resource<'r>)> {
        let mut sealed = resources.to_vec();
        for (_, resource) in &mut sealed {
            match *resource {
                Resource::Buffer(buffer) => {
                    self.use_buffer(buffer, Access::FRAGMENT_BUFFER);
                    *resource = buffer.whole().into();
                }
                Resource::Image(image) | Resource::Texture(image, _) => self.use_image(image, Access::TEXTURE),
                Resource::Span(_) => {}
            }
        }
        self.barrier();
        sealed
    }

    /// Fills an RGBA8 image, makes its mips and seals it, for any later draw to sample.
    pub(crate) fn fill_texture(&mut self, image: &Image, rgba: &[u8]) -> Result<()> {
        assert_eq!(rgba.len() as u64, image.size().as_u64vec2().element_product() * 4, "the texels fill the image");
        let staged = self.upload(rgba)?;
        let raw = image.raw;
        let (from, to) = (Access::COPY_FROM.layout, Access::COPY_TO.layout);
        let corners = |level: u32| {
            let size = (image.size() >> level).max(UVec2::ONE);
            [vk::Offset3D::default(), vk::Offset3D { z: 1, ..offset(size) }]
        };
        self.use_image(image, Access::COPY_TO);
        self.barrier();
        let written = image.history.get();
        for level in 0..image.spec.mips {
            if level == 0 {
                // SAFETY: the upload has exactly this level's size.
                unsafe {
                    self.commands.next().cmd_copy_buffer_to_image(
                        self.commands.raw,
                        staged.buffer,
                        raw,
                        to,
                        &[all_of(image, staged)],
                    )
                };
            } else {
                let blit = vk::ImageBlit {
                    src_subresource: image.spec.level(level - 1),
                    src_offsets: corners(level - 1),
                    dst_subresource: image.spec.level(level),
                    dst_offsets: corners(level),
                };
                // SAFETY: every device blits RGBA8 with a linear filter.
                unsafe {
                    self.commands.next().cmd_blit_image(
                        self.commands.raw,
                        raw,
                        from,
                        raw,
                        to,
                        &[blit],
                        vk::Filter::LINEAR,
                    )
                };
            }
            image.history.set(written);
            self.use_levels(image, image.spec.all_levels().base_mip_level(level).level_count(1), Access::COPY_FROM);
            self.barrier();
        }
        self.seal(image);
        Ok(())
    }

    /// Lets draws sample an image, until it is next put to another use.
    pub(crate) fn seal(&mut self, image: &Image) {
        self.use_image(image, Access::TEXTURE);
        self.barrier();
    }

    /// Copies each rectangle of one image to a place in another of the same format.
    pub(crate) fn copy_rects(&mut self, from: &Image, to: &Image, moves: &[(Rect, UVec2)]) {
        if moves.is_empty() {
            return;
        }
        let regions = Vec::from_iter(moves.iter().map(|&(rect, target)| {
            let inside = rect.max.cmple(from.size()).all() && (target + rect.size()).cmple(to.size()).all();
            assert!(inside, "a copy lies inside both images");
            vk::ImageCopy {
                src_subresource: from.spec.level(0),
                src_offset: offset(rect.min),
                dst_subresource: to.spec.level(0),
                dst_offset: offset(target),
                extent: extent(rect.size()),
            }
        }));
        self.use_image(from, Access::COPY_FROM);
        self.use_image(to, Access::COPY_TO);
        self.barrier();
        let (source, target) = (Access::COPY_FROM.layout, Access::COPY_TO.layout);
        // SAFETY: the regions were checked, and the images are in these layouts.
        unsafe { self.commands.next().cmd_copy_image(self.commands.raw, from.raw, source, to.raw, target, &regions) };
    }

    pub(crate) fn read_buffer<T>(&mut self, buffer: &Buffer) -> Result<Readback<T>> {
        let (span, _) = self.scratch.readbacks.take(self.gpu, buffer.size() as usize)?;
        self.use_buffer(buffer, Access::COPY_FROM);
        self.begin_label("read back");
        self.copy(buffer.whole(), span);
        self.end_label();
        Ok(self.hand_to_host(span))
    }

    /// `T` is one texel.
    pub(crate) fn read_image<T>(&mut self, image: &Image) -> Result<Readback<T>> {
        let texel_bytes = if image.spec.format == vk::Format::R32G32B32A32_SFLOAT { 16 } else { 4 };
        assert_eq!(size_of::<T>(), texel_bytes, "the type suits the format");
        let texels = image.size().as_usizevec2().element_product();
        let (span, _) = self.scratch.readbacks.take(self.gpu, texels * texel_bytes)?;
        self.use_image(image, Access::COPY_FROM);
        self.barrier();
        let (layout, region) = (Access::COPY_FROM.layout, all_of(image, span));
        // SAFETY: the span holds every texel.
        unsafe {
            self.commands.next().cmd_copy_image_to_buffer(self.commands.raw, image.raw, layout, span.buffer, &[region])
        };
        Ok(self.hand_to_host(span))
    }

    fn hand_to_host<T>(&mut self, span: Span) -> Readback<T> {
        let Access { stage, mask, layout, .. } = Access::COPY_TO;
        self.order(Wait { stage, mask, layout }, Access::HOST_READ);
        self.barrier();
        Readback(span, PhantomData)
    }
}

fn all_of(image: &Image, span: Span) -> vk::BufferImageCopy {
    let copy = vk::BufferImageCopy::default().buffer_offset(span.offset).image_subresource(image.spec.level(0));
    copy.image_extent(extent(image.size()))
}
