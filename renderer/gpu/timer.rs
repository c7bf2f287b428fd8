//! GPU timestamps around passes.

use std::ops::Range;

use ash::vk;

use super::commands::Commands;
use super::device::Gpu;
use super::owned::Owned;
use crate::error::{During, Result};

const STAMPS_PER_POOL: usize = 64;

/// The part of the device that a pass keeps busy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassKind {
    /// Draws triangles.
    Raster,
    /// Dispatches compute shaders.
    #[default]
    Compute,
    /// Copies.
    Transfer,
}

impl PassKind {
    /// A word for it, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raster => "raster",
            Self::Compute => "compute",
            Self::Transfer => "transfer",
        }
    }
}

/// One pass of a frame, timed by the device.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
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

#[derive(Default)]
pub(super) struct Timer {
    pools: Vec<Owned<vk::QueryPool>>,
    /// The pass that each one ends. One that starts timing ends none.
    stamps: Vec<Option<(&'static str, PassKind)>>,
}

impl Timer {
    pub fn reset(&mut self) {
        self.stamps.clear();
    }

    pub fn stamps(&self) -> usize {
        self.stamps.len()
    }

    fn query(&self, stamp: usize) -> (vk::QueryPool, u32) {
        (self.pools[stamp / STAMPS_PER_POOL].raw, (stamp % STAMPS_PER_POOL) as u32)
    }

    /// lavapipe takes a timestamp only when it next rasterizes, on the last attachments that it saw. So there it gets
    /// an empty rendering before and a barrier after. That barrier could hide a missing one from validation.
    ///
    /// # Safety
    /// `commands` must be recording, outside a rendering, and be the same since the last reset.
    pub unsafe fn stamp(
        &mut self,
        gpu: &Gpu,
        commands: &Commands,
        ends: Option<(&'static str, PassKind)>,
    ) -> Result<()> {
        if self.stamps.len() == self.pools.len() * STAMPS_PER_POOL {
            let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
            // SAFETY: the queue was chosen for having timestamps.
            let pool = unsafe { gpu.raw().create_query_pool(&info.query_count(STAMPS_PER_POOL as u32), None) };
            self.pools.push(gpu.own("pass timer", pool)?);
        }
        let (all, (pool, query)) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.query(self.stamps.len()));
        self.stamps.push(ends);
        // SAFETY: the caller's promise, and a pool is reset before its first query is written.
        unsafe {
            if query == 0 {
                commands.next().cmd_reset_query_pool(commands.raw, pool, 0, STAMPS_PER_POOL as u32);
            }
            if gpu.is_software() {
                let area = vk::Extent2D { width: 1, height: 1 }.into();
                commands
                    .next()
                    .cmd_begin_rendering(commands.raw, &vk::RenderingInfo::default().render_area(area).layer_count(1));
                commands.next().cmd_end_rendering(commands.raw);
            }
            commands.next().cmd_write_timestamp2(commands.raw, all, pool, query);
            if gpu.is_software() && !gpu.0.instance.may_be_validating() {
                let barrier = [vk::MemoryBarrier2::default().src_stage_mask(all).dst_stage_mask(all)];
                commands
                    .next()
                    .cmd_pipeline_barrier2(commands.raw, &vk::DependencyInfo::default().memory_barriers(&barrier));
            }
        }
        Ok(())
    }

    /// The passes that these stamps end. Call it once the frame has finished.
    pub fn read(&self, gpu: &Gpu, stamps: Range<usize>) -> Result<Vec<PassTime>> {
        let mut ticks = vec![0u64; stamps.end];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        for (pool, ticks) in self.pools.iter().zip(ticks.chunks_mut(STAMPS_PER_POOL)) {
            // SAFETY: each of these queries was written.
            unsafe { gpu.raw().get_query_pool_results(pool.raw, 0, ticks, flags) }.during("the pass timer")?;
        }
        let valid = u64::MAX >> (64 - gpu.0.adapter.timestamp_bits);
        let ms = |from: usize, to: usize| {
            (ticks[to].wrapping_sub(ticks[from]) & valid) as f64 * f64::from(gpu.limits().timestamp_period) / 1e6
        };
        let time = |stamp: usize| {
            let (name, kind) = self.stamps[stamp]?;
            Some(PassTime { name, kind, start_ms: ms(stamps.start - 1, stamp - 1), ms: ms(stamp - 1, stamp) })
        };
        Ok(stamps.clone().filter_map(time).collect())
    }
}
