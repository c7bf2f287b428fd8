//! Uploading a scene in batches, on a queue that the library owns.

use crate::assets::Assets;
use crate::error::Result;
use crate::gpu::{Queue, Swapchain};
use crate::scene::Scene;

impl Queue {
    /// Submits one batch if the scene needs it, and returns whether it did.
    pub(crate) fn upload_batch(&mut self, assets: &mut Assets, scene: &Scene) -> Result<bool> {
        let is_needed = assets.needs_batch(scene);
        if is_needed {
            self.submit(|frame| assets.upload_batch(frame, scene))?;
        }
        Ok(is_needed)
    }
}

impl Swapchain {
    /// Submits one [batch](Assets::upload_batch) of the scene's meshes and textures, without touching the window.
    /// Returns false, having done nothing, once what is left is small enough to go with the frame that draws it.
    pub fn upload_batch(&mut self, assets: &mut Assets, scene: &Scene) -> Result<bool> {
        self.frames().upload_batch(assets, scene)
    }
}
