//! Recording into a command buffer: passes, barriers and compute dispatches. Submitting is someone else's job.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use super::access::{Access, History, Tracked, Wait};
use super::buffer::{Buffer, Span};
use super::commands::Commands;
use super::descriptors::{Resource, find};
use super::device::{Gpu, c_string};
use super::image::Image;
use super::pipeline::{Layout, Pipeline};
use super::scratch::{Fate, Scratch};
use super::timer::PassKind;
use crate::error::{Error, Result};
use crate::shaders::GROUPS_PER_ROW;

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

    /// Enough groups of 64 for one invocation to each item, in the rows that `GROUP_INDEX` counts.
    pub fn in_rows(items: u32) -> Self {
        let groups = items.div_ceil(64);
        Self::Grid(UVec2::new(groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW)))
    }
}

/// The library's part in a command buffer that is being recorded.
///
/// Dropping it without [`submitted`](Self::submitted) abandons it: all that it recorded is taken never to run, and
/// later frames do again whatever they need of that.
pub struct Frame<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(super) commands: Commands<'a>,
    pub(super) scratch: &'a mut Scratch,
    memory_barriers: Vec<vk::MemoryBarrier2<'static>>,
    image_barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    /// Each history before each use.
    journal: Vec<(Tracked, History)>,
    fate: Fate,
    submitted: bool,
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        if !self.submitted {
            self.journal.iter().rev().for_each(|(tracked, before)| tracked.set(*before));
            self.scratch.readers.clear();
            self.fate.abandon();
        }
    }
}

impl<'a> Frame<'a> {
    /// # Safety
    /// As for [`FrameSlot::begin`](super::FrameSlot::begin), which has reset `scratch`.
    pub(super) unsafe fn new(gpu: &'a Gpu, commands: vk::CommandBuffer, scratch: &'a mut Scratch) -> Self {
        let (memory_barriers, image_barriers, journal, fate) = Default::default();
        let commands = Commands::new(gpu, commands);
        Self { gpu, commands, scratch, memory_barriers, image_barriers, journal, fate, submitted: false }
    }

    /// Says that the command buffer has been submitted, or will be before any later frame's.
    pub fn submitted(mut self) {
        self.submitted = true;
    }

    /// Refuses an object of another device, whose handles would mean nothing to this frame's. Every public function
    /// that takes a frame asks this of each object that it is given, before it records anything.
    pub(crate) fn admit(&self, object: &'static str, owner: &Gpu) -> Result<()> {
        if Arc::ptr_eq(&self.gpu.0, &owner.0) { Ok(()) } else { Err(Error::OtherDevice(object)) }
    }

    pub(crate) fn fate(&self) -> Fate {
        self.fate.clone()
    }

    /// Starts timing afresh, as the host may have recorded work of its own. Returns the number of the next pass.
    pub(crate) fn start_timing(&mut self) -> Result<usize> {
        // SAFETY: a rendering never outlives the closure that began it.
        unsafe { self.scratch.timer.stamp(self.gpu, &self.commands, None) }?;
        Ok(self.next_pass())
    }

    /// How many commands the library has recorded in this frame so far.
    pub(crate) fn command_count(&self) -> u64 {
        self.commands.count()
    }

    pub(crate) fn next_pass(&self) -> usize {
        self.scratch.timer.stamps()
    }

    /// Records a pass under its label and timer.
    pub(crate) fn pass<T>(
        &mut self,
        name: &'static str,
        kind: PassKind,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.next_pass() == 0 {
            self.start_timing()?;
        }
        self.begin_label(name);
        let result = record(self);
        self.end_label();
        // SAFETY: a rendering never outlives the closure that began it.
        unsafe { self.scratch.timer.stamp(self.gpu, &self.commands, Some((name, kind))) }?;
        result
    }

    pub(super) fn begin_label(&self, name: &str) {
        if let Some(debug_utils) = self.commands.next_label() {
            let name = c_string(name);
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the command buffer is recording.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.commands.raw, &label) };
        }
    }

    pub(super) fn end_label(&self) {
        if let Some(debug_utils) = self.commands.next_label() {
            // SAFETY: each call follows a `begin_label`.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.commands.raw) };
        }
    }

    /// Copies values to where the device can read them during this frame.
    pub(crate) fn upload<T: Pod>(&mut self, values: &[T]) -> Result<Span> {
        self.upload_with(values.len(), |places| places.copy_from_slice(values))
    }

    /// The same for values that `fill` writes in place. It must write them all, and reading them may be very slow.
    pub(crate) fn upload_with<T: Pod>(&mut self, count: usize, fill: impl FnOnce(&mut [T])) -> Result<Span> {
        let (span, bytes) = self.scratch.uploads.take(self.gpu, count * size_of::<T>())?;
        fill(bytemuck::cast_slice_mut(bytes));
        Ok(span)
    }

    /// A pass of one dispatch.
    pub(crate) fn compute(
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
    pub(crate) fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        resources: &[(u32, Resource)],
        push: &impl Pod,
        groups: Groups,
    ) -> Result<()> {
        let layout = &pipeline.layout;
        if let Groups::Indirect(buffer, _) = groups {
            self.use_buffer(buffer, Access::INDIRECT);
        }
        let set = self.scratch.descriptors.write(self.gpu, layout, resources).inspect_err(|_| self.barrier())?;
        self.make_ready(layout, resources);
        self.push(pipeline, push);
        let point = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: every binding is filled and synchronized, and callers keep group counts within Vulkan's least limit.
        unsafe {
            self.commands.next().cmd_bind_pipeline(self.commands.raw, point, pipeline.handle.raw);
            self.commands.next().cmd_bind_descriptor_sets(self.commands.raw, point, layout.handle.raw, 0, &[set], &[]);
            match groups {
                Groups::Grid(count) => self.commands.next().cmd_dispatch(self.commands.raw, count.x, count.y, 1),
                Groups::Indirect(buffer, at) => {
                    self.commands.next().cmd_dispatch_indirect(self.commands.raw, buffer.handle.raw, at as u64)
                }
            }
        }
        Ok(())
    }

    /// Makes a set's resources ready for a compute shader, or for any of the host's if the layout is shared.
    pub(crate) fn make_ready(&mut self, layout: &Layout, resources: &[(u32, Resource)]) {
        for binding in &layout.bindings {
            let access = match binding.kind {
                vk::DescriptorType::UNIFORM_BUFFER => Access::COMPUTE_UNIFORM,
                vk::DescriptorType::COMBINED_IMAGE_SAMPLER => Access::COMPUTE_SAMPLE,
                _ if binding.writes => Access::COMPUTE_WRITE,
                _ => Access::COMPUTE_READ,
            };
            let access = if layout.is_shared() { Access::any_read(access.layout) } else { access };
            match find(layout, resources, binding.slot) {
                Resource::Buffer(buffer) => self.use_buffer(buffer, access),
                Resource::Image(image) | Resource::Texture(image, _) => self.use_image(image, access),
                Resource::Span(_) => assert!(!binding.writes, "{} writes to an upload", layout.name),
            }
        }
        self.barrier();
    }

    pub(super) fn push(&self, pipeline: &Pipeline, push: &impl Pod) {
        let (layout, bytes) = (&pipeline.layout, bytemuck::bytes_of(push));
        if !bytes.is_empty() {
            // SAFETY: every layout has one range, for all of its stages.
            unsafe {
                self.commands.next().cmd_push_constants(self.commands.raw, layout.handle.raw, layout.stages, 0, bytes)
            };
        }
    }

    fn note(&mut self, tracked: &Tracked, access: Access) -> Option<(Wait, Access)> {
        let mut history = tracked.get();
        self.journal.push((tracked.clone(), history));
        let barrier = history.then(access);
        tracked.set(history);
        barrier
    }

    pub(super) fn use_buffer(&mut self, buffer: &Buffer, access: Access) {
        if let Some((wait, then)) = self.note(&buffer.history, access.of_buffer()) {
            self.order(wait, then);
        }
    }

    pub(super) fn order(&mut self, Wait { stage, mask, .. }: Wait, then: Access) {
        let barrier = vk::MemoryBarrier2::default().src_stage_mask(stage).src_access_mask(mask);
        self.memory_barriers.push(barrier.dst_stage_mask(then.stage).dst_access_mask(then.mask));
    }

    pub(super) fn use_image(&mut self, image: &Image, access: Access) {
        self.use_levels(image, image.spec.all_levels(), access);
    }

    /// An image has one history, so the caller must bring its other levels to the same state.
    pub(super) fn use_levels(&mut self, image: &Image, levels: vk::ImageSubresourceRange, access: Access) {
        let barrier = self.note(&image.history, access);
        self.image_barriers.extend(barrier.map(|(wait, then)| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(wait.stage)
                .src_access_mask(wait.mask)
                .old_layout(wait.layout)
                .dst_stage_mask(then.stage)
                .dst_access_mask(then.mask)
                .new_layout(then.layout)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(image.raw)
                .subresource_range(levels)
        }));
    }

    /// Emits what the uses since the last call need, as one barrier.
    pub(super) fn barrier(&mut self) {
        if !(self.memory_barriers.is_empty() && self.image_barriers.is_empty()) {
            let info = vk::DependencyInfo::default().memory_barriers(&self.memory_barriers);
            // SAFETY: no rendering is open, and the layouts are the tracked ones.
            unsafe {
                self.commands
                    .next()
                    .cmd_pipeline_barrier2(self.commands.raw, &info.image_memory_barriers(&self.image_barriers))
            };
            self.memory_barriers.clear();
            self.image_barriers.clear();
        }
    }
}
