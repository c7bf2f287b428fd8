//! Recording into a command buffer: passes, barriers and compute dispatches. Submitting is someone else's job.

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::access::Access;
use super::arena::{Arena, Readback};
use super::buffer::{Buffer, Span};
use super::descriptors::{Descriptors, Resource, find};
use super::device::{Gpu, c_string};
use super::image::Image;
use super::pipeline::Pipeline;
use super::timer::{PassKind, PassTime, Timer};
use crate::error::Result;

/// What a frame uses up, and the next one in its place reuses.
pub(super) struct Scratch {
    pub uploads: Arena,
    pub readbacks: Arena,
    pub descriptors: Descriptors,
    timer: Timer,
}

impl Scratch {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            uploads: Arena::new("uploads", MemoryLocation::CpuToGpu),
            readbacks: Arena::new("readbacks", MemoryLocation::GpuToCpu),
            descriptors: Descriptors::new(gpu)?,
            timer: Timer::new(gpu)?,
        })
    }
}

/// The results of a frame that the device has finished.
pub(crate) struct Finished<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) scratch: &'a Scratch,
}

impl Finished<'_> {
    pub fn passes(&self) -> Result<Vec<PassTime>> {
        self.scratch.timer.read(self.gpu)
    }

    pub fn read<T: Pod>(&self, readback: Readback<T>) -> Vec<T> {
        self.scratch.readbacks.read(readback.0)
    }
}

/// How many workgroups to dispatch.
#[derive(Clone, Copy)]
pub(crate) enum Groups<'a> {
    Grid(UVec2),
    /// As the device wrote them at this offset in the buffer.
    Indirect(&'a Buffer, usize),
}

impl Groups<'_> {
    /// Enough groups of `side`×`side` invocations for one to each element of a grid.
    pub fn covering(size: UVec2, side: u32) -> Self {
        Self::Grid(size.map(|length| length.div_ceil(side)))
    }
}

/// A command buffer that is being recorded.
pub(crate) struct Frame<'a> {
    pub gpu: &'a Gpu,
    pub(super) commands: vk::CommandBuffer,
    pub(super) scratch: &'a mut Scratch,
    memory_barriers: Vec<vk::MemoryBarrier2<'static>>,
    image_barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
}

impl<'a> Frame<'a> {
    /// # Safety
    /// `commands` must be recording, outside a rendering, for as long as the frame lives. The last frame that used
    /// `scratch` must have finished, and the caller must hold a ticket until this one has.
    pub(super) unsafe fn begin(gpu: &'a Gpu, commands: vk::CommandBuffer, scratch: &'a mut Scratch) -> Result<Self> {
        scratch.uploads.reset();
        scratch.readbacks.reset();
        // SAFETY: the caller's promises.
        unsafe {
            scratch.descriptors.reset(gpu)?;
            scratch.timer.start(gpu, commands);
        }
        Ok(Self { gpu, commands, scratch, memory_barriers: Vec::new(), image_barriers: Vec::new() })
    }

    /// Records a pass under its label and timer.
    pub fn pass<T>(
        &mut self,
        name: &'static str,
        kind: PassKind,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.begin_label(name);
        let result = record(self);
        self.end_label();
        // SAFETY: a rendering never outlives the closure that began it.
        unsafe { self.scratch.timer.end_pass(self.gpu, self.commands, name, kind) };
        result
    }

    pub(super) fn begin_label(&self, name: &str) {
        if let Some(debug_utils) = &self.gpu.0.debug_utils {
            let name = c_string(name);
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the command buffer is recording.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.commands, &label) };
        }
    }

    pub(super) fn end_label(&self) {
        if let Some(debug_utils) = &self.gpu.0.debug_utils {
            // SAFETY: each call follows a `begin_label`.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.commands) };
        }
    }

    /// Copies values to where the device can read them during this frame.
    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Result<Span> {
        let (span, bytes) = self.scratch.uploads.take(self.gpu, size_of_val(values))?;
        bytes.copy_from_slice(bytemuck::cast_slice(values));
        Ok(span)
    }

    /// A pass of one dispatch.
    pub fn compute(
        &mut self,
        name: &'static str,
        pipeline: &Pipeline,
        resources: &[(u32, Resource)],
        push: &impl Pod,
        groups: Groups,
    ) -> Result<()> {
        self.pass(name, PassKind::Compute, |frame| frame.dispatch(pipeline, resources, push, groups))
    }

    /// Dispatches after whatever barriers the shader's resources need.
    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        resources: &[(u32, Resource)],
        push: &impl Pod,
        groups: Groups,
    ) -> Result<()> {
        let layout = &pipeline.layout;
        let set = self.scratch.descriptors.write(self.gpu, layout, resources)?;
        if let Groups::Indirect(buffer, _) = groups {
            self.use_buffer(buffer, Access::INDIRECT);
        }
        for binding in &layout.bindings {
            let access = match binding.kind {
                vk::DescriptorType::UNIFORM_BUFFER => Access::COMPUTE_UNIFORM,
                vk::DescriptorType::COMBINED_IMAGE_SAMPLER => Access::COMPUTE_SAMPLE,
                _ if binding.writes => Access::COMPUTE_WRITE,
                _ => Access::COMPUTE_READ,
            };
            match find(layout, resources, binding.slot) {
                Resource::Buffer(buffer) => self.use_buffer(buffer, access),
                Resource::Image(image) | Resource::Texture(image, _) => self.use_image(image, access),
                Resource::Span(_) => assert!(!binding.writes, "{} writes to an upload", layout.name),
            }
        }
        self.barrier();
        self.push(pipeline, push);
        let (device, point) = (self.gpu.raw(), vk::PipelineBindPoint::COMPUTE);
        // SAFETY: every binding is filled and synchronized, and callers keep group counts within Vulkan's least limit.
        unsafe {
            device.cmd_bind_pipeline(self.commands, point, pipeline.handle.raw);
            device.cmd_bind_descriptor_sets(self.commands, point, layout.handle.raw, 0, &[set], &[]);
            match groups {
                Groups::Grid(count) => device.cmd_dispatch(self.commands, count.x, count.y, 1),
                Groups::Indirect(buffer, at) => {
                    device.cmd_dispatch_indirect(self.commands, buffer.handle.raw, at as u64)
                }
            }
        }
        Ok(())
    }

    pub(super) fn push(&self, pipeline: &Pipeline, push: &impl Pod) {
        let (layout, bytes) = (&pipeline.layout, bytemuck::bytes_of(push));
        if !bytes.is_empty() {
            // SAFETY: every layout has one range, for all of its stages.
            unsafe { self.gpu.raw().cmd_push_constants(self.commands, layout.handle.raw, layout.stages, 0, bytes) };
        }
    }

    pub(super) fn use_buffer(&mut self, buffer: &Buffer, access: Access) {
        let mut history = buffer.history.get();
        if let Some((wait, then)) = history.then(access.of_buffer()) {
            self.order((wait.stage, wait.mask), then);
        }
        buffer.history.set(history);
    }

    pub(super) fn order(&mut self, (stage, mask): (vk::PipelineStageFlags2, vk::AccessFlags2), then: Access) {
        let barrier = vk::MemoryBarrier2::default().src_stage_mask(stage).src_access_mask(mask);
        self.memory_barriers.push(barrier.dst_stage_mask(then.stage).dst_access_mask(then.mask));
    }

    pub(super) fn use_image(&mut self, image: &Image, access: Access) {
        let mut history = image.history.get();
        self.image_barriers.extend(history.then(access).map(|(wait, then)| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(wait.stage)
                .src_access_mask(wait.mask)
                .old_layout(wait.layout)
                .dst_stage_mask(then.stage)
                .dst_access_mask(then.mask)
                .new_layout(then.layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(image.handle.raw)
                .subresource_range(image.spec.all_levels())
        }));
        image.history.set(history);
    }

    /// Emits what the uses since the last call need, as one barrier.
    pub(super) fn barrier(&mut self) {
        if !(self.memory_barriers.is_empty() && self.image_barriers.is_empty()) {
            let info = vk::DependencyInfo::default().memory_barriers(&self.memory_barriers);
            // SAFETY: no rendering is open, and the layouts are the tracked ones.
            unsafe {
                self.gpu.raw().cmd_pipeline_barrier2(self.commands, &info.image_memory_barriers(&self.image_barriers))
            };
            self.memory_barriers.clear();
            self.image_barriers.clear();
        }
    }
}
