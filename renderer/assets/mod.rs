//! The device's copy of a scene's meshes, textures and materials.

mod material;
mod mesh;

use slotmap::SecondaryMap;

pub(crate) use material::Materials;
pub(crate) use mesh::{GpuMesh, Placement};

use crate::error::Result;
use crate::gpu::{Fate, Frame, PassKind};
use crate::scene::{MeshId, Scene, Stamp};

/// The device's copy of a scene's meshes and textures, which any number of views may share.
pub struct Assets {
    pub(crate) meshes: SecondaryMap<MeshId, GpuMesh>,
    pub(crate) materials: Materials,
    /// When the scene's meshes, textures and materials had last changed, and the frame that uploaded that.
    seen: Option<([Stamp; 3], Fate)>,
}

/// A scene whose meshes and textures are on the device.
#[derive(Clone, Copy)]
pub struct Uploaded<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) assets: &'a Assets,
}

impl Assets {
    pub(crate) fn for_surfaces() -> Self {
        Self { meshes: SecondaryMap::new(), materials: Materials::default(), seen: None }
    }

    /// For casting shadows alone. Of the textures, it holds only those that make holes.
    pub fn for_casters() -> Self {
        Self { materials: Materials::of_casters(), ..Self::for_surfaces() }
    }

    /// Records the upload of what is new or changed, and lets go of what the scene no longer has. The result is for
    /// use in this frame.
    pub fn update<'a>(&'a mut self, frame: &mut Frame, scene: &'a Scene) -> Result<Uploaded<'a>> {
        let now = [scene.meshes.changed(), scene.textures.changed(), scene.materials.changed()];
        if self.seen.as_ref().is_none_or(|(seen, fate)| *seen != now || fate.is_abandoned()) {
            self.seen = None;
            self.upload(frame, scene)?;
            self.seen = Some((now, frame.fate()));
        }
        Ok(Uploaded { scene, assets: self })
    }

    fn upload(&mut self, frame: &mut Frame, scene: &Scene) -> Result<()> {
        frame.pass("upload", PassKind::Transfer, |frame| {
            self.meshes.retain(|id, mesh| scene.meshes.stamp(id) == Some(mesh.stamp) && mesh.is_uploaded());
            for (id, mesh) in scene.meshes.iter().filter(|(_, mesh)| mesh.triangle_count() > 0) {
                if !self.meshes.contains_key(id) {
                    let stamp = scene.meshes.stamp(id).expect("the mesh is in the scene");
                    self.meshes.insert(id, GpuMesh::new(frame, mesh, stamp)?);
                }
            }
            self.materials.update(frame, scene)
        })
    }
}
