//! The device's copy of a scene's meshes, textures and materials.

mod catalogue;
mod clusters;
mod material;
mod mesh;
mod pages;
mod poses;
mod vertex;

use std::ops::Range;

pub(crate) use catalogue::{Catalogue, Kind};
pub(crate) use clusters::Clusters;
pub(crate) use material::Materials;
use mesh::Meshes;
pub(crate) use pages::PageId;
use poses::Poses;

use crate::error::{Error, Result};
use crate::gpu::{Fate, Frame, Gpu, PassKind, RasterPass, Written};
use crate::scene::{InstanceId, MeshId, Scene, Stamp};

/// How much [`Assets::upload_batch`] stages: enough to hide the cost of a submission.
const BATCH_BYTES: usize = 16 << 20;

/// The device's copy of a scene's meshes and textures, which any number of views may share. It stays with the device
/// of the first frame that it is given.
pub struct Assets {
    pub(crate) meshes: Meshes,
    pub(crate) materials: Materials,
    /// `None` before the first update, and after one that failed.
    clusters: Option<Clusters>,
    /// `None` unless some mesh can be posed.
    poses: Option<Poses>,
    /// When the scene's meshes, textures and materials had last changed, and the frame that uploaded that.
    seen: Option<([Stamp; 3], Fate)>,
    /// The device, and the last frame that recorded for these assets.
    last: Option<(Gpu, Fate)>,
}

/// A scene whose meshes and textures are on the device.
#[derive(Clone, Copy)]
pub struct Uploaded<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) assets: &'a Assets,
}

impl<'a> Uploaded<'a> {
    pub(crate) fn clusters(self) -> &'a Clusters {
        self.assets.clusters.as_ref().expect("they were updated")
    }

    /// Draws commands from the page of `mesh`, or from the vertices of an instance that poses it. Under a debugger they
    /// are labelled with the mesh's name, so they should all be of that mesh.
    pub(crate) fn draw(
        self,
        pass: &mut RasterPass,
        mesh: MeshId,
        posed: Option<InstanceId>,
        written: Written,
        commands: Range<usize>,
    ) {
        let posed = posed.map(|id| self.assets.poses.as_ref().expect("a pose fits its mesh").vertices(id));
        pass.bind_geometry(self.assets.meshes.geometry(mesh, posed), written.placements);
        if pass.is_debugged() {
            let label = format!("mesh {}", self.scene.meshes[mesh].data().name);
            pass.labelled(label.trim_end(), |pass| pass.draw_indirect(written.commands, commands));
        } else {
            pass.draw_indirect(written.commands, commands);
        }
    }

    /// Refuses a frame of another device, or any frame if the upload was abandoned and so left the buffers unwritten.
    pub(crate) fn check(&self, frame: &Frame) -> Result<()> {
        let (gpu, fate) = self.assets.last.as_ref().expect("they were updated");
        if fate.is_abandoned() {
            return Err(Error::Host("the frame that uploaded the scene was abandoned, so update it again".into()));
        }
        frame.admit("uploaded scene", gpu)
    }
}

impl Assets {
    pub(crate) fn for_surfaces() -> Self {
        let (meshes, materials) = Default::default();
        Self { meshes, materials, clusters: None, poses: None, seen: None, last: None }
    }

    /// For casting shadows alone. Of the textures, it holds only those that make holes.
    pub fn for_casters() -> Self {
        Self { materials: Materials::of_casters(), ..Self::for_surfaces() }
    }

    /// Records the upload of what is new or changed, and lets go of what the scene no longer has. The result is for
    /// use in this frame.
    pub fn update<'a>(&'a mut self, frame: &mut Frame, scene: &'a Scene) -> Result<Uploaded<'a>> {
        self.enter(frame)?;
        if !self.is_current(scene) {
            self.upload(frame, scene, usize::MAX)?;
            self.seen = Some((stamps(scene), frame.fate()));
        }
        if let Some(poses) = &mut self.poses {
            poses.update(frame, scene, &self.meshes)?;
        }
        self.clusters = Some(Clusters::update(self.clusters.take(), frame, scene, &self.meshes)?);
        Ok(Uploaded { scene, assets: self })
    }

    /// Whether more is new or changed than one [batch](Self::upload_batch) holds.
    pub fn needs_batch(&self, scene: &Scene) -> bool {
        !self.is_current(scene) && self.meshes.missing_bytes(scene) + self.materials.missing_bytes(scene) > BATCH_BYTES
    }

    /// Records a part of the upload. [`update`](Self::update) stages all that is left at once, which holds a second
    /// copy of it until that frame ends. Frames of one batch each reuse the same few MiB.
    pub fn upload_batch(&mut self, frame: &mut Frame, scene: &Scene) -> Result<()> {
        self.enter(frame)?;
        self.upload(frame, scene, BATCH_BYTES)
    }

    fn enter(&mut self, frame: &Frame) -> Result<()> {
        self.last.iter().try_for_each(|(gpu, _)| frame.admit("uploaded scene", gpu))?;
        self.last = Some((frame.gpu.clone(), frame.fate()));
        Ok(())
    }

    fn is_current(&self, scene: &Scene) -> bool {
        self.seen.as_ref().is_some_and(|(seen, fate)| *seen == stamps(scene) && !fate.is_abandoned())
    }

    /// Stops once it has staged `room` bytes.
    fn upload(&mut self, frame: &mut Frame, scene: &Scene, room: usize) -> Result<()> {
        self.seen = None;
        frame.pass("upload", PassKind::Transfer, |frame| {
            let room = self.meshes.update(frame, scene, room)?;
            self.poses = self.meshes.can_be_posed().then(|| self.poses.take().unwrap_or_default());
            self.materials.update(frame, scene, room)
        })
    }
}

fn stamps(scene: &Scene) -> [Stamp; 3] {
    [scene.meshes.changed(), scene.textures.changed(), scene.materials.changed()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use crate::gpu::{Gpu, GpuOptions, Queue};
    use crate::scene::{Material, Mesh, Texture};

    #[test]
    fn batches_leave_less_than_one_to_upload_and_an_abandoned_one_is_done_again() {
        let (gpu, mut scene) = (Gpu::new(GpuOptions { validate: true, device: None }).unwrap(), Scene::new());
        scene.add_mesh(Mesh::new(crate::shapes::sphere(1.0, 8)).unwrap());
        for _ in 0..10 {
            let texture = scene.add_texture(Texture::new("4 MiB", 1024, 1024, vec![0; 4 << 20]).unwrap());
            scene.add_material(Material { normal_texture: Some(texture.into()), ..Material::default() }).unwrap();
        }
        let (mut queue, mut assets) = (Queue::new(&gpu).unwrap(), Assets::for_surfaces());
        queue.submit(|frame| assets.upload_batch(frame, &scene).and(Err::<(), _>(Error::NoFrame))).unwrap_err();
        let mut left_mib = Vec::new();
        while assets.needs_batch(&scene) {
            queue.submit(|frame| assets.upload_batch(frame, &scene)).unwrap();
            left_mib.push(assets.materials.missing_bytes(&scene) >> 20);
        }
        assert_eq!(left_mib, [24, 8]);
        queue.submit(|frame| assets.update(frame, &scene).map(drop)).unwrap();
        assert_eq!((assets.materials.missing_bytes(&scene), assets.meshes.missing_bytes(&scene)), (0, 0));
        drop((queue, assets));
        gpu.close().unwrap();
    }
}
