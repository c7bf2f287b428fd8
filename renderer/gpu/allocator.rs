//! The allocator of device memory, and the count of our part in it that shows a leak.

use std::sync::{Arc, Mutex};

use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::Adapter;
use super::instance::Instance;
use crate::error::{Error, Result};

/// Our own part of what may be a shared allocator.
#[derive(Default)]
pub(super) struct Usage {
    pub bytes: u64,
    pub allocations: usize,
    /// How many more allocations succeed before one fails, in a test of running out of memory.
    #[cfg(test)]
    pub until_failure: Option<u32>,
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
