//! Keeping compiled pipelines from one run for the next.

use std::hash::{DefaultHasher, Hasher};
use std::sync::{PoisonError, RwLockReadGuard};

use ash::vk;

use super::device::Gpu;
use crate::error::{During, Result};

const OBJECT: &str = "the pipeline cache";

/// Drivers check that saved data is theirs, but may trust that it is whole.
fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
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
    /// bytes are damaged. The driver ignores those of another device or version.
    pub fn load_pipelines(&self, saved: &[u8]) -> Result<bool> {
        let Some((_, data)) = saved.split_first_chunk().filter(|(sum, data)| **sum == checksum(data)) else {
            return Ok(false);
        };
        let cache = self.0.pipeline_cache.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: a driver wrote the data, and the lock keeps other threads from the cache that is merged into.
        unsafe {
            let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
            let loaded = self.own(OBJECT, self.raw().create_pipeline_cache(&info, None))?;
            self.raw().merge_pipeline_caches(*cache, &[loaded.raw]).during(OBJECT)?;
        }
        Ok(true)
    }
}
