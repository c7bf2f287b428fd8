//! The logical device and its memory.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use ash::ext::debug_utils;
use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::adapter::Adapter;
use super::garbage::{Garbage, lock};
use super::instance::{Instance, Messages};
use crate::error::{Error, Result};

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

/// Fields drop in order, which is the order that Vulkan requires.
pub(super) struct Device {
    pub garbage: Mutex<Garbage>,
    pub allocator: Mutex<Allocator>,
    pub queue: Mutex<vk::Queue>,
    pub debug_utils: Option<debug_utils::Device>,
    pub raw: RawDevice,
    pub adapter: Adapter,
    pub instance: Instance,
}

pub(super) struct RawDevice(pub ash::Device);

impl Drop for RawDevice {
    fn drop(&mut self) {
        // SAFETY: every object and frame holds a `Gpu`, so none is left.
        unsafe { self.0.destroy_device(None) };
    }
}

impl Gpu {
    /// Opens a device.
    pub fn new(options: GpuOptions) -> Result<Self> {
        let instance = Instance::new(options.validate)?;
        let adapter = Adapter::choose(&instance, options.device)?;
        let raw = RawDevice(adapter.open(&instance)?);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.0.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(64 << 20, 32 << 20),
        })
        .map_err(|source| Error::Memory { object: "the allocator".into(), source })?;
        // SAFETY: the device was created with this one queue.
        let queue = unsafe { raw.0.get_device_queue(adapter.queue_family, 0) };
        Ok(Self(Arc::new(Device {
            garbage: Mutex::default(),
            allocator: Mutex::new(allocator),
            queue: Mutex::new(queue),
            debug_utils: instance.has_debug_utils.then(|| debug_utils::Device::new(&instance.raw, &raw.0)),
            raw,
            adapter,
            instance,
        })))
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.adapter.report.name
    }

    /// Whether the device is the CPU, whose timings say little about a GPU's.
    pub fn is_software(&self) -> bool {
        self.0.adapter.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Fails with the validation messages since the last call, if there are any.
    pub fn check(&self) -> Result<()> {
        drain(&self.0.instance.messages)
    }

    /// The bytes of device memory that are in use.
    pub fn allocated_bytes(&self) -> u64 {
        lock(&self.0.allocator).generate_report().total_allocated_bytes
    }

    /// Closes the device. Fails if anything still uses it, or on a validation message.
    pub fn close(self) -> Result<()> {
        let device = Arc::try_unwrap(self.0).map_err(|shared| Error::Leak(Arc::strong_count(&shared) - 1))?;
        let leaked = lock(&device.allocator).generate_report().allocations.len();
        let messages = Arc::clone(&device.instance.messages);
        drop(device);
        drain(&messages)?;
        if leaked > 0 { Err(Error::Leak(leaked)) } else { Ok(()) }
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.adapter.properties.limits
    }

    pub(super) fn raw(&self) -> &ash::Device {
        &self.0.raw.0
    }

    pub(super) fn set_name(&self, handle: impl vk::Handle, name: &str) {
        let Some(debug_utils) = &self.0.debug_utils else { return };
        let name = c_string(name);
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: the caller has just made the object, so no other thread has it. A lost name harms nothing.
        let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Memory> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let allocation = lock(&self.0.allocator)
            .allocate(&AllocationCreateDesc { name, requirements, location, linear, allocation_scheme })
            .map_err(|source| Error::Memory { object: name.into(), source })?;
        Ok(Memory { allocation, gpu: self.clone() })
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

/// An allocation that is freed once no frame can use it.
pub(super) struct Memory {
    pub allocation: Allocation,
    gpu: Gpu,
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.gpu.discard(move |device| lock(&device.allocator).free(allocation).expect("it came from this allocator"));
    }
}
