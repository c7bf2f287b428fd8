//! Submitting frames to our own device's queue, with up to two in flight.

use ash::vk;

use super::device::Gpu;
use super::frame::Frame;
use super::owned::Owned;
use super::slot::FrameSlot;
use crate::error::{During, Result};

pub(super) const FRAMES_IN_FLIGHT: usize = 2;

struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    frames: FrameSlot,
    in_flight: bool,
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
            Ok(Self { pool, commands, fence, frames: FrameSlot::new(gpu)?, in_flight: false })
        }
    }

    fn wait(&mut self, gpu: &Gpu) -> Result<()> {
        // SAFETY: a frame in flight was submitted with this fence. Any other has finished or was abandoned.
        unsafe {
            if self.in_flight {
                gpu.raw().wait_for_fences(&[self.fence.raw], true, u64::MAX).during("a frame")?;
                self.in_flight = false;
            }
            self.frames.finish()
        }
    }
}

/// The host that the library is to itself when it owns the device.
pub(crate) struct Queue {
    gpu: Gpu,
    /// From the one that was submitted longest ago.
    slots: Vec<Slot>,
}

impl Queue {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        gpu.queue().map(drop)?;
        let slots = (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(gpu)).collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), slots })
    }

    /// Records and submits a frame, after waiting for the one before the last. If it fails, the frame is abandoned.
    pub fn submit<T>(&mut self, record: impl FnOnce(&mut Frame) -> Result<T>) -> Result<T> {
        self.submit_between(None, None, record)
    }

    /// Likewise, for a frame that waits for one semaphore and signals another.
    pub(super) fn submit_between<T>(
        &mut self,
        wait: Option<vk::Semaphore>,
        signal: Option<vk::Semaphore>,
        record: impl FnOnce(&mut Frame) -> Result<T>,
    ) -> Result<T> {
        let (gpu, device, slot) = (&self.gpu, self.gpu.raw(), &mut self.slots[0]);
        slot.wait(gpu)?;
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last frame has finished, and `drop` waits for this one.
        let mut frame = unsafe {
            device.reset_fences(&[slot.fence.raw]).during("a fence")?;
            device.reset_command_pool(slot.pool.raw, Default::default()).during("a command pool")?;
            device.begin_command_buffer(slot.commands, &begin).during("a command buffer")?;
            slot.frames.begin(slot.commands)?
        };
        let recorded = record(&mut frame)?;
        let stage = vk::SemaphoreSubmitInfo::default().stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
        let [wait, signal] = [wait, signal].map(|semaphore| semaphore.map(|semaphore| stage.semaphore(semaphore)));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(slot.commands)];
        let submit = vk::SubmitInfo2::default().command_buffer_infos(&buffers);
        let submit = [submit.wait_semaphore_infos(wait.as_slice()).signal_semaphore_infos(signal.as_slice())];
        // SAFETY: recording is over, and the lock keeps other threads from the queue.
        unsafe {
            device.end_command_buffer(slot.commands).during("a command buffer")?;
            device.queue_submit2(*gpu.queue()?, &submit, slot.fence.raw).during("a submission")?;
        }
        frame.submitted();
        slot.in_flight = true;
        self.slots.rotate_left(1);
        Ok(recorded)
    }

    /// Waits for every frame, and delivers its results.
    pub fn wait(&mut self) -> Result<()> {
        self.slots.iter_mut().try_for_each(|slot| slot.wait(&self.gpu))
    }

    /// Likewise for every frame but the last.
    pub fn wait_for_earlier(&mut self) -> Result<()> {
        self.slots[..FRAMES_IN_FLIGHT - 1].iter_mut().try_for_each(|slot| slot.wait(&self.gpu))
    }

    /// Delivers the results of the frames that have finished. Returns whether all have.
    pub(super) fn poll(&mut self) -> Result<bool> {
        for slot in self.slots.iter_mut().filter(|slot| slot.in_flight) {
            // SAFETY: the fence is alive.
            if !unsafe { self.gpu.raw().get_fence_status(slot.fence.raw) }.during("a frame")? {
                return Ok(false);
            }
            slot.wait(&self.gpu)?;
        }
        Ok(true)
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
