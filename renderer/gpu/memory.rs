//! Device memory, and the count of it that shows a leak.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::adapter::Adapter;
use super::device::Gpu;
use super::garbage::lock;
use super::instance::Instance;
use crate::error::{Error, Result};

/// Our own part of what may be a shared allocator.
#[derive(Default)]
pub(super) struct Usage {
    bytes: u64,
    pub allocations: usize,
    until_failure: Option<u32>,
}

pub(super) fn new_allocator(
    instance: &Instance,
    adapter: &Adapter,
    device: &ash::Device,
) -> Result<Arc<Mutex<Allocator>>> {
    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: device.clone(),
        physical_device: adapter.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: AllocationSizes::new(64 << 20, 32 << 20),
    });
    Ok(Arc::new(Mutex::new(allocator.map_err(|source| Error::Memory { object: "the allocator".into(), source })?)))
}

impl Gpu {
    /// The bytes of device memory that the library is using.
    pub fn allocated_bytes(&self) -> u64 {
        lock(&self.0.usage).bytes
    }

    /// Lets this many more allocations succeed and has the next one fail, to test what running out of memory does.
    /// `None` calls that off.
    pub fn fail_allocation(&self, after: Option<u32>) {
        lock(&self.0.usage).until_failure = after;
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Memory> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let mut usage = lock(&self.0.usage);
        let fails = usage.until_failure == Some(0);
        usage.until_failure = usage.until_failure.and_then(|left| left.checked_sub(1));
        let wanted = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation =
            if fails { Err(AllocationError::OutOfMemory) } else { lock(&self.0.allocator).allocate(&wanted) };
        let allocation = allocation.map_err(|source| Error::Memory { object: name.into(), source })?;
        usage.bytes += allocation.size();
        usage.allocations += 1;
        Ok(Memory { allocation, gpu: self.clone() })
    }
}

/// An allocation that is freed once no frame can use it.
pub(super) struct Memory {
    pub allocation: Allocation,
    gpu: Gpu,
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.gpu.discard(move |device| {
            let mut usage = lock(&device.usage);
            usage.bytes -= allocation.size();
            usage.allocations -= 1;
            lock(&device.allocator).free(allocation).expect("it came from this allocator");
        });
    }
}
