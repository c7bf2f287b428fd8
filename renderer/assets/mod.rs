//! The device's copy of a scene's meshes, textures and materials.

mod material;
mod mesh;

use slotmap::SecondaryMap;

pub(crate) use material::Materials;
pub(crate) use mesh::{GpuMesh, Placement};

use crate::error::Result;
use crate::gpu::{Frame, PassKind};
use crate::scene::{MeshId, Scene, Stamp};

#[derive(Default)]
pub(crate) struct Assets {
    pub meshes: SecondaryMap<MeshId, GpuMesh>,
    pub materials: Materials,
    /// When the scene's meshes, textures and materials had last changed.
    seen: [Stamp; 3],
}

impl Assets {
    /// Uploads what is new or changed, and lets go of what the scene no longer has.
    pub fn update(&mut self, frame: &mut Frame, scene: &Scene) -> Result<()> {
        let now = [scene.meshes.changed(), scene.textures.changed(), scene.materials.changed()];
        if now == self.seen {
            return Ok(());
        }
        frame.pass("upload", PassKind::Transfer, |frame| {
            self.meshes.retain(|id, mesh| scene.meshes.stamp(id) == Some(mesh.stamp));
            for (id, mesh) in scene.meshes.iter().filter(|(_, mesh)| mesh.triangle_count() > 0) {
                if !self.meshes.contains_key(id) {
                    let stamp = scene.meshes.stamp(id).expect("the mesh is in the scene");
                    self.meshes.insert(id, GpuMesh::new(frame, mesh, stamp)?);
                }
            }
            self.materials.update(frame, scene)
        })?;
        self.seen = now;
        Ok(())
    }
}
