//! The device's copy of the [catalogue](super::catalogue). A frame uploads only what changed.

use bytemuck::Pod;

use super::catalogue::Catalogue;
use super::mesh::Meshes;
use crate::error::Result;
use crate::gpu::{Buffer, Fate, Frame, PassKind, Resource};
use crate::scene::Scene;
use crate::shaders::{InstanceData, slot};

pub(crate) struct Clusters {
    pub catalogue: Catalogue,
    /// It differs for each catalogue that these assets have had.
    pub edition: u64,
    instances: Buffer,
    shapes: Buffer,
    /// In the index's order, and in the camera's.
    clusters: [Buffer; 2],
    /// That of the last frame which wrote to them.
    fate: Fate,
}

impl Clusters {
    /// The meshes are up to date.
    pub(super) fn update(kept: Option<Self>, frame: &mut Frame, scene: &Scene, meshes: &Meshes) -> Result<Self> {
        let (index, edition) = (scene.index(), kept.as_ref().map_or(0, |kept| kept.edition + 1));
        if let Some(mut kept) = kept.filter(|kept| !kept.fate.is_abandoned())
            && let Some(edits) = kept.catalogue.follow(scene, &index, meshes)
        {
            if !edits.instances.is_empty() {
                kept.fate = frame.fate();
                frame.pass("instances", PassKind::Transfer, |frame| {
                    frame.write_at(&kept.instances, &edits.instances)?;
                    frame.write_at(&kept.shapes, &edits.shapes)
                })?;
            }
            return Ok(kept);
        }
        let catalogue = Catalogue::new(scene, &index, meshes);
        let instances = Vec::from_iter(index.all().iter().map(|placed| InstanceData::of(scene, placed.id)));
        frame.pass("instances", PassKind::Transfer, |frame| {
            let clusters = [
                filled(frame, "clusters", &catalogue.clusters)?,
                filled(frame, "shown clusters", &catalogue.shown_clusters())?,
            ];
            let (instances, shapes) =
                (filled(frame, "instances", &instances)?, filled(frame, "shapes", &catalogue.shapes)?);
            Ok(Self { catalogue, edition, instances, shapes, clusters, fate: frame.fate() })
        })
    }

    /// What `include/clusters.glsl` binds, with the clusters in the index's order.
    pub fn for_casters(&self) -> [(u32, Resource<'_>); 3] {
        self.resources(&self.clusters[0])
    }

    /// The same in the camera's order.
    pub fn for_camera(&self) -> [(u32, Resource<'_>); 3] {
        self.resources(&self.clusters[1])
    }

    fn resources<'a>(&'a self, clusters: &'a Buffer) -> [(u32, Resource<'a>); 3] {
        [
            (slot::INSTANCES, (&self.instances).into()),
            (slot::SHAPES, (&self.shapes).into()),
            (slot::CLUSTERS, clusters.into()),
        ]
    }
}

fn filled<T: Pod>(frame: &mut Frame, name: &str, values: &[T]) -> Result<Buffer> {
    frame.gpu.check_storage(name, size_of_val(values) as u64)?;
    let buffer = Buffer::new::<T>(frame.gpu, name, values.len())?;
    frame.write(&buffer, values).map(|()| buffer)
}
