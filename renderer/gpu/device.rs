//! The logical device.

use std::collections::HashMap;
use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, RwLock};

use ash::ext::debug_utils;
use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::adapter::{Adapter, DeviceReport};
use super::allocator::{Usage, new_allocator};
use super::garbage::Garbage;
use super::instance::{Instance, Messages};
use super::lock::lock;
use crate::error::{During, Error, Limit, Result};

/// What Direct3D requires, and so what desktop GPUs have. Vulkan allows as few as 4.
const USUAL_SUB_PIXEL_BITS: u32 = 8;

/// How to open a [`Gpu`].
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuOptions {
    /// Runs under the Khronos validation layer, whose messages [`Gpu::check`] returns.
    pub validate: bool,
    /// An index into [`devices`](super::devices). By default, the fastest kind of device that is usable.
    pub device: Option<usize>,
}

/// A Vulkan device. Clones share it, and it closes when the last clone and the last renderer are dropped.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Device>);

pub(super) struct Device {
    pub garbage: Mutex<Garbage<Device>>,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pub pipeline_cache: RwLock<vk::PipelineCache>,
    /// SPIR-V by file name, which new pipelines take in place of the built-in.
    pub recompiled: Mutex<HashMap<&'static str, Vec<u32>>>,
    pub debug_utils: Option<debug_utils::Device>,
    pub raw: ash::Device,
    pub adapter: Adapter,
    pub instance: Arc<Instance>,
    pub usage: Mutex<Usage>,
    /// `None` if the device is the host's.
    queue: Option<Mutex<vk::Queue>>,
    owns_pipeline_cache: bool,
}

impl Drop for Device {
    fn drop(&mut self) {
        let cache = *self.pipeline_cache.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        // SAFETY: every object and frame holds a `Gpu`, so none is left. The instance is dropped after this.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            if self.owns_pipeline_cache {
                self.raw.destroy_pipeline_cache(cache, None);
            }
            if self.queue.is_some() {
                self.raw.destroy_device(None);
            }
        }
    }
}

/// What a host may share. The library makes its own of whatever is `None`.
pub(super) type Shared = (Option<Arc<Mutex<Allocator>>>, Option<vk::PipelineCache>);

impl Gpu {
    /// Opens a device.
    pub fn new(options: GpuOptions) -> Result<Self> {
        Self::open(Instance::new(options.validate, &[])?, options.device)
    }

    pub(super) fn open(instance: Instance, device: Option<usize>) -> Result<Self> {
        let adapter = Adapter::choose(&instance, device, None)?;
        let raw = adapter.open(&instance, false)?;
        Self::assemble(Arc::new(instance), adapter, raw, None)
    }

    /// Without `host`, the device is ours to submit to and to destroy.
    pub(super) fn assemble(
        instance: Arc<Instance>,
        adapter: Adapter,
        raw: ash::Device,
        host: Option<Shared>,
    ) -> Result<Self> {
        // SAFETY: our own device was created with this one queue.
        let queue = host.is_none().then(|| Mutex::new(unsafe { raw.get_device_queue(adapter.queue_family, 0) }));
        let (allocator, cache) = host.unwrap_or_default();
        let made = allocator.map_or_else(|| new_allocator(&instance, &adapter, &raw), Ok).and_then(|allocator| {
            // SAFETY: there is no initial data.
            let new_cache = || unsafe { raw.create_pipeline_cache(&Default::default(), None) };
            Ok((allocator, cache.map_or_else(new_cache, Ok).during("the pipeline cache")?))
        });
        match made {
            Ok((allocator, pipeline_cache)) => Ok(Self(Arc::new(Device {
                garbage: Mutex::new(Garbage::new()),
                allocator: ManuallyDrop::new(allocator),
                pipeline_cache: RwLock::new(pipeline_cache),
                recompiled: Mutex::default(),
                debug_utils: instance.has_debug_utils.then(|| debug_utils::Device::new(&instance.raw, &raw)),
                raw,
                adapter,
                instance,
                usage: Mutex::default(),
                queue,
                owns_pipeline_cache: cache.is_none(),
            }))),
            Err(error) => {
                if queue.is_some() {
                    // SAFETY: nothing that was made from it is left.
                    unsafe { raw.destroy_device(None) };
                }
                Err(error)
            }
        }
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.adapter.report.name
    }

    /// The device's kind, driver and versions, as [`devices`](super::devices) lists them.
    pub fn report(&self) -> &DeviceReport {
        &self.0.adapter.report
    }

    /// Whether the device is the CPU, whose timings say little about a GPU's.
    pub fn is_software(&self) -> bool {
        self.0.adapter.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Fails with the validation messages since the last call, if there are any.
    pub fn check(&self) -> Result<()> {
        drain(&self.0.instance.messages)
    }

    /// Closes the device, or lets go of a host's. Fails if anything still uses it, or on a validation message.
    pub fn close(self) -> Result<()> {
        let device = Arc::try_unwrap(self.0).map_err(|shared| Error::Leak(Arc::strong_count(&shared) - 1))?;
        let leaked = lock(&device.usage).allocations;
        let messages = Arc::clone(&device.instance.messages);
        drop(device);
        drain(&messages)?;
        if leaked > 0 { Err(Error::Leak(leaked)) } else { Ok(()) }
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.adapter.properties.limits
    }

    /// The step, in pixels, to which a triangle's corners are rounded. A finer one than usual is lost in floats.
    pub(crate) fn raster_step(&self) -> f32 {
        0.5f32.powi(self.report().sub_pixel_bits.min(USUAL_SUB_PIXEL_BITS) as i32)
    }

    /// Whether depth must be worked out again in the fragment shader, as `include/exact_depth.glsl` explains.
    pub(crate) fn has_coarse_raster(&self) -> bool {
        self.report().sub_pixel_bits < USUAL_SUB_PIXEL_BITS
    }

    pub(crate) fn is_debugged(&self) -> bool {
        self.0.adapter.is_debugged
    }

    /// The longest side of an image that can be drawn into as a whole.
    pub(crate) fn longest_attachment_side(&self) -> u32 {
        let limits = self.limits();
        let [width, height] = limits.max_viewport_dimensions;
        let framebuffer = limits.max_framebuffer_width.min(limits.max_framebuffer_height);
        limits.max_image_dimension2_d.min(framebuffer).min(width).min(height)
    }

    /// Refuses a size that no shader can address as one storage buffer.
    pub(crate) fn check_storage(&self, name: impl std::fmt::Display, bytes: u64) -> Result<()> {
        let most = self.limits().max_storage_buffer_range.into();
        if bytes > most { Err(Limit::BufferSize { name: name.to_string(), bytes, most }.into()) } else { Ok(()) }
    }

    pub(crate) fn can_blend(&self, format: vk::Format) -> bool {
        // SAFETY: the adapter came from this instance.
        let properties =
            unsafe { self.0.instance.raw.get_physical_device_format_properties(self.0.adapter.raw, format) };
        properties.optimal_tiling_features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND)
    }

    pub(super) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    pub(super) fn queue(&self) -> Result<MutexGuard<'_, vk::Queue>> {
        self.0
            .queue
            .as_ref()
            .map(lock)
            .ok_or_else(|| Error::Host("the library never submits to a host's device".into()))
    }

    pub(super) fn set_name(&self, handle: impl vk::Handle, name: &str) {
        let Some(debug_utils) = &self.0.debug_utils else { return };
        let name = c_string(name);
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: the caller has just made the object, so no other thread has it. A lost name harms nothing.
        let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}

fn drain(messages: &Messages) -> Result<()> {
    let messages = std::mem::take(&mut *lock(messages));
    if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages)) }
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("no NUL is left")
}
