//! Device memory.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::Gpu;
use super::lock::lock;
use crate::error::{Error, Result};

impl Gpu {
    /// The bytes of device memory that the library is using.
    pub fn allocated_bytes(&self) -> u64 {
        lock(&self.0.usage).bytes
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
        let refused = |source| Error::Memory { object: name.into(), source };
        #[cfg(test)]
        if let Some(left) = usage.until_failure {
            usage.until_failure = left.checked_sub(1);
            usage.until_failure.ok_or(refused(gpu_allocator::AllocationError::OutOfMemory))?;
        }
        let wanted = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = lock(&self.0.allocator).allocate(&wanted).map_err(refused)?;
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
