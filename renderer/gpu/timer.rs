//! GPU timestamps around passes.

use ash::vk;

use super::device::Gpu;
use super::garbage::Owned;
use crate::error::{During, Result};

const MAX_PASSES: usize = 64;

/// The part of the device that a pass keeps busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    /// Draws triangles.
    Raster,
    /// Dispatches compute shaders.
    Compute,
    /// Copies.
    Transfer,
}

/// One pass of a frame, timed by the device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// Also its label in a capture.
    pub name: &'static str,
    /// Raster, compute or transfer.
    pub kind: PassKind,
    /// From the start of the frame's first pass.
    pub start_ms: f64,
    /// From the end of the pass before it to its own end.
    pub ms: f64,
}

/// Query 0 starts the frame, and query `n` ends pass `n - 1`.
pub(super) struct Timer {
    pool: Owned<vk::QueryPool>,
    passes: Vec<(&'static str, PassKind)>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_PASSES as u32 + 1);
        // SAFETY: the queue was chosen for having timestamps.
        let pool = gpu.own("pass timer", unsafe { gpu.raw().create_query_pool(&info, None) })?;
        Ok(Self { pool, passes: Vec::new() })
    }

    /// # Safety
    /// `commands` must be recording, outside a rendering, here and in [`Timer::end_pass`].
    pub unsafe fn start(&mut self, gpu: &Gpu, commands: vk::CommandBuffer) {
        self.passes.clear();
        // SAFETY: the caller's promise.
        unsafe {
            gpu.raw().cmd_reset_query_pool(commands, self.pool.raw, 0, MAX_PASSES as u32 + 1);
            self.stamp(gpu, commands);
        }
    }

    /// # Safety
    /// As for [`Timer::start`], which must have been called on `commands`.
    pub unsafe fn end_pass(&mut self, gpu: &Gpu, commands: vk::CommandBuffer, name: &'static str, kind: PassKind) {
        assert!(self.passes.len() < MAX_PASSES, "a frame has at most {MAX_PASSES} passes");
        self.passes.push((name, kind));
        // SAFETY: the caller's promise.
        unsafe { self.stamp(gpu, commands) };
    }

    /// lavapipe takes a timestamp only when it next rasterizes, on the last attachments that it saw. So there it gets
    /// an empty rendering before and a barrier after. That barrier could hide a missing one from validation.
    unsafe fn stamp(&self, gpu: &Gpu, commands: vk::CommandBuffer) {
        let all = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: `commands` is recording outside a rendering, and the query was reset.
        unsafe {
            if gpu.is_software() {
                let area = vk::Extent2D { width: 1, height: 1 }.into();
                gpu.raw().cmd_begin_rendering(commands, &vk::RenderingInfo::default().render_area(area).layer_count(1));
                gpu.raw().cmd_end_rendering(commands);
            }
            gpu.raw().cmd_write_timestamp2(commands, all, self.pool.raw, self.passes.len() as u32);
            if gpu.is_software() && !gpu.0.instance.is_validating() {
                let barrier = [vk::MemoryBarrier2::default().src_stage_mask(all).dst_stage_mask(all)];
                gpu.raw().cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&barrier));
            }
        }
    }

    /// Call it once the frame has finished.
    pub fn read(&self, gpu: &Gpu) -> Result<Vec<PassTime>> {
        let mut ticks = vec![0u64; self.passes.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: each of these queries was written.
        unsafe { gpu.raw().get_query_pool_results(self.pool.raw, 0, &mut ticks, flags) }.during("the pass timer")?;
        let valid = u64::MAX >> (64 - gpu.0.adapter.timestamp_bits);
        let ms = |from: u64, to: u64| {
            (to.wrapping_sub(from) & valid) as f64 * f64::from(gpu.limits().timestamp_period) / 1e6
        };
        let time = |(&(name, kind), ends): (_, &[u64])| PassTime {
            name,
            kind,
            start_ms: ms(ticks[0], ends[0]),
            ms: ms(ends[0], ends[1]),
        };
        Ok(self.passes.iter().zip(ticks.windows(2)).map(time).collect())
    }
}
