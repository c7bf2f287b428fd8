//! Submitting frames to our own device's queue, with up to two in flight.

use ash::vk;

use super::device::Gpu;
use super::frame::{Finished, Frame, Scratch};
use super::garbage::{Owned, Ticket, lock};
use crate::error::{During, Result};

const FRAMES_IN_FLIGHT: usize = 2;

struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    scratch: Scratch,
    /// Held from submission until the fence has been waited for.
    ticket: Option<Ticket>,
}

impl Slot {
    fn new(gpu: &Gpu) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.0.adapter.queue_family);
        // SAFETY: the device has a queue of this family, and the pool frees its buffer.
        unsafe {
            let pool = gpu.own("frame", gpu.raw().create_command_pool(&info, None))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
            let commands = gpu.raw().allocate_command_buffers(&info).during("a command buffer")?[0];
            gpu.set_name(commands, "frame");
            let fence = gpu.own("frame", gpu.raw().create_fence(&Default::default(), None))?;
            Ok(Self { pool, commands, fence, scratch: Scratch::new(gpu)?, ticket: None })
        }
    }

    fn wait(&mut self, gpu: &Gpu) -> Result<()> {
        let Some(_until_finished) = self.ticket.take() else { return Ok(()) };
        // SAFETY: there is a ticket only after a submission with this fence.
        unsafe { gpu.raw().wait_for_fences(&[self.fence.raw], true, u64::MAX) }.during("a frame")
    }
}

/// A submitted frame. Its results can be read until its slot is reused.
#[derive(Clone, Copy)]
pub(crate) struct Submitted(u64);

pub(crate) struct Queue {
    gpu: Gpu,
    slots: Vec<Slot>,
    frames: u64,
}

impl Queue {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let slots = (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(gpu)).collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), slots, frames: 0 })
    }

    /// Records and submits a frame, after waiting for the one before the last.
    ///
    /// If it fails, what resources remember of their last use is wrong: drop those that `record` touched.
    pub fn submit<T>(&mut self, record: impl FnOnce(&mut Frame) -> Result<T>) -> Result<(T, Submitted)> {
        let (gpu, submitted) = (&self.gpu, Submitted(self.frames));
        let slot = &mut self.slots[self.frames as usize % FRAMES_IN_FLIGHT];
        self.frames += 1;
        slot.wait(gpu)?;
        let (device, ticket) = (gpu.raw(), gpu.ticket());
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last frame has finished, and the ticket is kept until this one has.
        let mut frame = unsafe {
            device.reset_fences(&[slot.fence.raw]).during("a fence")?;
            device.reset_command_pool(slot.pool.raw, Default::default()).during("a command pool")?;
            device.begin_command_buffer(slot.commands, &begin).during("a command buffer")?;
            Frame::begin(gpu, slot.commands, &mut slot.scratch)?
        };
        let recorded = record(&mut frame)?;
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(slot.commands)];
        let submit = [vk::SubmitInfo2::default().command_buffer_infos(&buffers)];
        // SAFETY: recording is over, and the lock keeps other threads from the queue.
        unsafe {
            device.end_command_buffer(slot.commands).during("a command buffer")?;
            device.queue_submit2(*lock(&gpu.0.queue), &submit, slot.fence.raw).during("a submission")?;
        }
        slot.ticket = Some(ticket);
        Ok((recorded, submitted))
    }

    /// Waits for one of the frames in flight.
    pub fn finish(&mut self, Submitted(frame): Submitted) -> Result<Finished<'_>> {
        assert!(self.frames - frame <= FRAMES_IN_FLIGHT as u64, "the frame's slot has not been reused");
        let slot = &mut self.slots[frame as usize % FRAMES_IN_FLIGHT];
        slot.wait(&self.gpu)?;
        Ok(Finished { gpu: &self.gpu, scratch: &slot.scratch })
    }

    /// Submits a frame, waits for it and reads its results.
    pub fn run<T, R>(
        &mut self,
        record: impl FnOnce(&mut Frame) -> Result<T>,
        read: impl FnOnce(&Finished, T) -> Result<R>,
    ) -> Result<R> {
        let (recorded, submitted) = self.submit(record)?;
        read(&self.finish(submitted)?, recorded)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        for slot in &mut self.slots {
            // A lost device has stopped, which is all that is needed here.
            let _ = slot.wait(&self.gpu);
        }
    }
}
