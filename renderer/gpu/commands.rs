//! A command buffer that counts what is recorded into it.

use std::cell::Cell;

use ash::vk;

use super::device::Gpu;

pub(super) struct Commands<'a> {
    pub raw: vk::CommandBuffer,
    gpu: &'a Gpu,
    count: Cell<u64>,
}

impl<'a> Commands<'a> {
    pub fn new(gpu: &'a Gpu, raw: vk::CommandBuffer) -> Self {
        Self { raw, gpu, count: Cell::new(0) }
    }

    /// The device, to record one command with.
    pub fn next(&self) -> &'a ash::Device {
        self.count.set(self.count.get() + 1);
        self.gpu.raw()
    }

    /// The same for a label, if the instance has those.
    pub fn next_label(&self) -> Option<&'a ash::ext::debug_utils::Device> {
        self.gpu.0.debug_utils.as_ref().inspect(|_| _ = self.next())
    }

    pub fn count(&self) -> u64 {
        self.count.get()
    }
}
