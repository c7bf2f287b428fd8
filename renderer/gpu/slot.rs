//! What a frame holds until the device has finished it, and the results that it then gives.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::arena::Arena;
use super::descriptors::Descriptors;
use super::device::Gpu;
use super::frame::Frame;
use super::lock::lock;
use super::owned::Ticket;
use super::scratch::{Finished, Scratch};
use super::timer::Timer;
use crate::error::Result;

/// The library's share of one frame in flight. A host keeps one beside each command buffer and its fence.
pub struct FrameSlot {
    gpu: Gpu,
    scratch: Scratch,
    ticket: Option<Ticket>,
}

impl FrameSlot {
    /// It takes memory only as frames need it.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let scratch = Scratch {
            uploads: Arena::new("uploads", MemoryLocation::CpuToGpu),
            readbacks: Arena::new("readbacks", MemoryLocation::GpuToCpu),
            descriptors: Descriptors::new(gpu)?,
            timer: Timer::default(),
            readers: Vec::new(),
        };
        Ok(Self { gpu: gpu.clone(), scratch, ticket: None })
    }

    /// Starts a frame in `commands`, after [finishing](Self::finish) the slot's last one.
    ///
    /// # Safety
    /// - As for [`finish`](Self::finish), which must also hold when the slot is dropped.
    /// - `commands` is a primary command buffer of the [`Gpu`]'s queue family. Whenever the frame is passed to the
    ///   library it is recording, and outside any rendering.
    /// - It is submitted once if [`Frame::submitted`] is called, and otherwise never, and then the frame is dropped.
    /// - Frames that use the same objects are recorded one after another, and submitted in that order to one queue.
    pub unsafe fn begin(&mut self, commands: vk::CommandBuffer) -> Result<Frame<'_>> {
        // SAFETY: the caller's promises. The ticket is kept until the frame has finished.
        unsafe {
            self.finish()?;
            self.scratch.uploads.reset();
            self.scratch.readbacks.reset();
            self.scratch.timer.reset();
            self.scratch.descriptors.reset(&self.gpu)?;
            self.ticket = Some(self.gpu.ticket());
            Ok(Frame::new(&self.gpu, commands, &mut self.scratch))
        }
    }

    /// Delivers the last frame's [`Pending`] results, and destroys what was kept for its sake. It never waits.
    ///
    /// # Safety
    /// The device has finished the slot's last frame, or that frame was abandoned.
    pub unsafe fn finish(&mut self) -> Result<()> {
        self.ticket = None;
        let readers = std::mem::take(&mut self.scratch.readers);
        readers.into_iter().try_for_each(|read| read(&Finished { gpu: &self.gpu, scratch: &self.scratch }))
    }
}

/// A result that arrives when its frame is [finished](FrameSlot::finish), and never if that is abandoned.
#[derive(Debug)]
pub struct Pending<T>(Arc<Mutex<Option<T>>>);

impl<T> Pending<T> {
    /// The result, the first time that it is asked for after it has arrived. It never waits.
    pub fn take(&self) -> Option<T> {
        lock(&self.0).take()
    }
}

impl Frame<'_> {
    /// Has `read` run once the frame has finished, after those given before it, unless nobody wants the result.
    pub(crate) fn later<T: Send + 'static>(
        &mut self,
        read: impl FnOnce(&Finished) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let pending = Arc::default();
        let wanted = Arc::downgrade(&pending);
        self.scratch.readers.push(Box::new(move |finished| {
            if let Some(result) = wanted.upgrade() {
                *lock(&result) = Some(read(finished)?);
            }
            Ok(())
        }));
        Pending(pending)
    }
}
