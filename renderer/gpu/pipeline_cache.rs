//! Keeping compiled pipelines from one run for the next.

use std::sync::{PoisonError, RwLockReadGuard};

use ash::vk;
use siphasher::sip::SipHasher13;

use super::device::Gpu;
use crate::error::{During, Result};

const OBJECT: &str = "the pipeline cache";

/// Drivers check that saved data is theirs, but may trust that it is whole.
fn checksum(data: &[u8]) -> [u8; 8] {
    SipHasher13::new().hash(data).to_le_bytes()
}

/// The driver's own data within saved bytes, which start with its checksum.
fn undamaged(saved: &[u8]) -> Option<&[u8]> {
    saved.split_first_chunk().filter(|(sum, data)| **sum == checksum(data)).map(|(_, data)| data)
}

/// How this device's data starts, after the header's length [Vulkan, "Pipeline Cache Header"].
fn header(device: &vk::PhysicalDeviceProperties) -> Vec<u8> {
    let words = [vk::PipelineCacheHeaderVersion::ONE.as_raw() as u32, device.vendor_id, device.device_id];
    [words.map(u32::to_le_bytes).as_flattened(), &device.pipeline_cache_uuid].concat()
}

impl Gpu {
    pub(super) fn pipeline_cache(&self) -> RwLockReadGuard<'_, vk::PipelineCache> {
        self.0.pipeline_cache.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The pipelines compiled so far, for [`load_pipelines`](Self::load_pipelines) in a later run.
    pub fn save_pipelines(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache is alive.
        let data = unsafe { self.raw().get_pipeline_cache_data(*self.pipeline_cache()) }.during(OBJECT)?;
        Ok([&checksum(&data)[..], &data].concat())
    }

    /// Adds saved pipelines to the cache; call it before making a renderer. Returns false, and does nothing, if the
    /// bytes are damaged or are those of another device or driver version.
    ///
    /// # Safety
    /// The bytes came from [`save_pipelines`](Self::save_pipelines), and nobody has tampered with them. They hold code
    /// that the device will run, and the checksum finds accidents but not forgery. So keep them where only the user
    /// can write, and never ship them inside a document.
    pub unsafe fn load_pipelines(&self, saved: &[u8]) -> Result<bool> {
        let header = header(&self.0.adapter.properties);
        let is_ours = |data: &&[u8]| data.get(size_of::<u32>()..).is_some_and(|rest| rest.starts_with(&header));
        let Some(data) = undamaged(saved).filter(is_ours) else { return Ok(false) };
        let cache = self.0.pipeline_cache.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: this driver wrote the data, and the lock keeps other threads from the cache that is merged into.
        unsafe {
            let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
            let loaded = self.own(OBJECT, self.raw().create_pipeline_cache(&info, None))?;
            self.raw().merge_pipeline_caches(*cache, &[loaded.raw]).during(OBJECT)?;
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::GpuOptions;

    #[test]
    fn a_cache_that_the_first_release_saved_is_whole() {
        let saved = include_bytes!("../../tests/formats/v1/pipelines");
        assert_eq!(undamaged(saved), Some(&saved[8..]));
    }

    #[test]
    fn whole_data_that_is_not_this_devices_never_reaches_the_driver() {
        let gpu = Gpu::new(GpuOptions { validate: true, device: None }).unwrap();
        let own = gpu.save_pipelines().unwrap().split_off(8);
        let changed = |at: usize| [&own[..at], &[!own[at]], &own[at + 1..]].concat();
        // SAFETY: all but the device's own data is refused.
        let loads = |data: &[u8]| unsafe { gpu.load_pipelines(&[&checksum(data)[..], data].concat()) }.unwrap();
        assert!(loads(&own));
        // The version, the vendor, the device and both ends of the UUID.
        assert!(![4, 8, 12, 16, 31].into_iter().any(|at| loads(&changed(at))));
        assert!(!loads(&own[..31]) && !loads(&[]));
        gpu.close().unwrap();
    }
}
