//! The device's copy of a scene's meshes, textures and materials.

mod material;
mod mesh;
mod poses;

use slotmap::SecondaryMap;

pub(crate) use material::Materials;
pub(crate) use mesh::{GpuMesh, Placement};
use poses::Poses;

use crate::error::Result;
use crate::gpu::{Fate, Frame, PassKind, Span};
use crate::scene::{InstanceId, MeshId, Scene, Stamp};

/// The device's copy of a scene's meshes and textures, which any number of views may share.
pub struct Assets {
    pub(crate) meshes: SecondaryMap<MeshId, GpuMesh>,
    pub(crate) materials: Materials,
    /// `None` unless some mesh can be posed.
    poses: Option<Poses>,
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
        Self { meshes: SecondaryMap::new(), materials: Materials::default(), poses: None, seen: None }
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
        if let Some(poses) = &mut self.poses {
            poses.update(frame, scene, &self.meshes)?;
        }
        Ok(Uploaded { scene, assets: self })
    }

    /// The vertex streams of a mesh, or of an instance that poses it.
    pub(crate) fn streams(&self, mesh: MeshId, posed: Option<InstanceId>, placements: Span) -> [Span; 3] {
        let posed = posed.map(|id| self.poses.as_ref().expect("a pose fits its mesh").vertices(id));
        self.meshes[mesh].streams(posed, placements)
    }

    fn upload(&mut self, frame: &mut Frame, scene: &Scene) -> Result<()> {
        frame.pass("upload", PassKind::Transfer, |frame| {
            self.meshes.retain(|id, mesh| scene.meshes.stamp(id) == Some(mesh.stamp) && mesh.is_uploaded());
            for (id, mesh) in scene.meshes.iter().filter(|(_, mesh)| mesh.primitive_count() > 0) {
                if !self.meshes.contains_key(id) {
                    let stamp = scene.meshes.stamp(id).expect("the mesh is in the scene");
                    self.meshes.insert(id, GpuMesh::new(frame, mesh, stamp)?);
                }
            }
            let can_be_posed = self.meshes.values().any(|mesh| mesh.deformers.is_some());
            self.poses = can_be_posed.then(|| self.poses.take().unwrap_or_default());
            self.materials.update(frame, scene)
        })
    }
}
