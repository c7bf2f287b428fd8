//! Ownership of Vulkan objects: dropping one destroys it when the frames begun so far have finished.

use ash::prelude::VkResult;
use ash::vk;

use super::device::{Device, Gpu};
use super::lock::lock;
use crate::error::{During, Result};

/// Keeps whatever is alive now from being destroyed. A frame holds one until the device has finished it.
pub(super) struct Ticket {
    frame: u64,
    gpu: Gpu,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.gpu.0.garbage).finish_frame(self.frame, &self.gpu.0);
    }
}

impl Gpu {
    pub(super) fn ticket(&self) -> Ticket {
        Ticket { frame: lock(&self.0.garbage).begin_frame(), gpu: self.clone() }
    }

    pub(super) fn discard(&self, destroy: impl FnOnce(&Device) + Send + 'static) {
        lock(&self.0.garbage).discard(Box::new(destroy), &self.0);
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
