//! Ownership of Vulkan objects: dropping one destroys it when the frames begun so far have finished.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::prelude::VkResult;
use ash::vk;

use super::device::{Device, Gpu};
use crate::error::{During, Result};

/// Locks even after a panic elsewhere, so that objects are still destroyed while unwinding.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Destructor = Box<dyn FnOnce(&Device) + Send>;

#[derive(Default)]
pub(super) struct Garbage {
    newest_frame: u64,
    unfinished_frames: BTreeSet<u64>,
    /// Each with the newest frame that may use it.
    waiting: VecDeque<(u64, Destructor)>,
}

impl Garbage {
    fn collect(&mut self, device: &Device) {
        let oldest = self.unfinished_frames.first().copied().unwrap_or(u64::MAX);
        while let Some((_, destroy)) = self.waiting.pop_front_if(|(frame, _)| *frame < oldest) {
            destroy(device);
        }
    }
}

/// Keeps whatever is alive now from being destroyed. A frame holds one until the device has finished it.
pub(super) struct Ticket {
    frame: u64,
    gpu: Gpu,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut garbage = lock(&self.gpu.0.garbage);
        garbage.unfinished_frames.remove(&self.frame);
        garbage.collect(&self.gpu.0);
    }
}

impl Gpu {
    pub(super) fn ticket(&self) -> Ticket {
        let mut garbage = lock(&self.0.garbage);
        garbage.newest_frame += 1;
        let frame = garbage.newest_frame;
        garbage.unfinished_frames.insert(frame);
        Ticket { frame, gpu: self.clone() }
    }

    pub(super) fn discard(&self, destroy: impl FnOnce(&Device) + Send + 'static) {
        let mut garbage = lock(&self.0.garbage);
        let frame = garbage.newest_frame;
        garbage.waiting.push_back((frame, Box::new(destroy)));
        garbage.collect(&self.0);
    }

    /// Takes ownership of what a `vkCreate…` call returned, and names it.
    pub(super) fn own<H: Object>(&self, name: &str, created: VkResult<H>) -> Result<Owned<H>> {
        let raw = created.during(name)?;
        self.set_name(raw, name);
        Ok(Owned { raw, gpu: self.clone() })
    }
}

pub(super) struct Owned<H: Object> {
    pub raw: H,
    gpu: Gpu,
}

impl<H: Object> Drop for Owned<H> {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: this was the only owner, and `discard` waits for every frame that could have used it.
        self.gpu.discard(move |device| unsafe { raw.destroy(&device.raw) });
    }
}

pub(super) trait Object: vk::Handle + Copy + Send + 'static {
    /// # Safety
    /// The object must come from `device`, and nothing may use it now or later.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($handle:ident: $destroy:ident,)*) => {$(
        impl Object for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    Fence: destroy_fence,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineCache: destroy_pipeline_cache,
    PipelineLayout: destroy_pipeline_layout,
    QueryPool: destroy_query_pool,
    Sampler: destroy_sampler,
    Semaphore: destroy_semaphore,
    ShaderModule: destroy_shader_module,
}
