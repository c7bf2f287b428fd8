//! Skinned and morphed vertices: a copy for each posed instance, made by `pose.comp` when its pose changes.

use std::sync::Arc;

use glam::Vec3;
use slotmap::SecondaryMap;

use super::mesh::{GpuMesh, Meshes};
use super::vertex::Attributes;
use crate::error::Result;
use crate::gpu::{Buffer, Fate, Frame, Groups, LazyPipeline, PassKind, Pipeline};
use crate::scene::{Influence, InstanceId, MeshData, MeshId, Pose, Scene, Stamp};
use crate::shaders::{Morph, NOT_DISPLACED, POSE_COMP, PoseParams, slot};

/// What a pose needs of a mesh, besides its vertices.
pub(super) struct Deformers {
    influences: Buffer,
    displacements: Buffer,
    /// For each morph target, where its positions, normals and tangents start.
    targets: Vec<[u32; 3]>,
}

impl Deformers {
    /// `None` for a mesh that no pose can change.
    pub fn new(frame: &mut Frame, data: &MeshData) -> Result<Option<Self>> {
        if data.influences.is_empty() && data.morph_targets.is_empty() {
            return Ok(None);
        }
        let mut all = Vec::new();
        let mut append = |displacements: &[Vec3], is_used: bool| {
            if displacements.is_empty() || !is_used {
                return NOT_DISPLACED;
            }
            all.extend_from_slice(displacements);
            (all.len() - displacements.len()) as u32
        };
        let targets = Vec::from_iter(data.morph_targets.iter().map(|target| {
            let positions = append(&target.positions, true);
            let normals = append(&target.normals, !data.normals.is_empty());
            [positions, normals, append(&target.tangents, !data.tangents.is_empty())]
        }));
        let name = |part| format!("{part} of mesh {}", data.name);
        let influences = Buffer::new::<Influence>(frame.gpu, &name("influences"), data.influences.len())?;
        let displacements = Buffer::new::<Vec3>(frame.gpu, &name("morph targets"), all.len())?;
        frame.write(&influences, &data.influences)?;
        frame.write(&displacements, &all)?;
        Ok(Some(Self { influences, displacements, targets }))
    }
}

struct Posed {
    vertices: Buffer,
    /// The mesh and the pose that they were made from, and the frame that made them.
    made: Option<(Stamp, Arc<Pose>, Fate)>,
}

#[derive(Default)]
pub(super) struct Poses {
    pipeline: LazyPipeline,
    posed: SecondaryMap<InstanceId, Posed>,
}

impl Poses {
    pub fn update(&mut self, frame: &mut Frame, scene: &Scene, meshes: &Meshes) -> Result<()> {
        let pose_of = |id| {
            let instance = scene.instance(id).filter(|instance| instance.visible)?;
            Some((instance.deformation()?, meshes.get(instance.mesh)?, instance.mesh))
        };
        self.posed.retain(|id, _| pose_of(id).is_some());
        let is_current = |id, pose: &Arc<Pose>, mesh: &GpuMesh| {
            self.posed.get(id).and_then(|posed| posed.made.as_ref()).is_some_and(|(stamp, made, fate)| {
                *stamp == mesh.stamp && !fate.is_abandoned() && (Arc::ptr_eq(made, pose) || made == pose)
            })
        };
        let posed = scene.instances().filter_map(|(id, _)| Some((id, pose_of(id)?)));
        let stale = Vec::from_iter(posed.filter(|&(id, (pose, mesh, _))| !is_current(id, pose, mesh)));
        if stale.is_empty() {
            return Ok(());
        }
        let pipeline = self.pipeline.get(|| Pipeline::compute(frame.gpu, &POSE_COMP))?;
        frame.pass("pose", PassKind::Compute, |frame| {
            for &(id, (pose, _, mesh)) in &stale {
                let (name, bytes) = (&scene.meshes[mesh].data().name, meshes.page(mesh).size.offsets()[1]);
                let kept = self.posed.remove(id).map(|posed| posed.vertices);
                let vertices = match kept.filter(|vertices| vertices.size() == bytes) {
                    Some(kept) => kept,
                    None => Buffer::new::<u8>(frame.gpu, &format!("posed {name}"), bytes as usize)?,
                };
                deform(frame, pipeline, Rest::of(scene, meshes, mesh), pose, &vertices)?;
                self.posed.insert(id, Posed { vertices, made: None });
            }
            // After them all, so that no dispatch waits for another.
            frame.seal_geometry(stale.iter().map(|(id, _)| &self.posed[*id].vertices));
            for (id, (pose, mesh, _)) in stale {
                self.posed[id].made = Some((mesh.stamp, Arc::clone(pose), frame.fate()));
            }
            Ok(())
        })
    }

    pub fn vertices(&self, id: InstanceId) -> &Buffer {
        &self.posed[id].vertices
    }
}

/// A mesh as it is before any pose.
struct Rest<'a> {
    data: &'a MeshData,
    /// Its own page.
    vertices: &'a Buffer,
    deformers: &'a Deformers,
}

impl<'a> Rest<'a> {
    fn of(scene: &'a Scene, meshes: &'a Meshes, id: MeshId) -> Self {
        let deformers = meshes.get(id).and_then(|mesh| mesh.deformers.as_ref()).expect("a pose fits its mesh");
        Self { data: scene.meshes[id].data(), vertices: &meshes.page(id).buffer, deformers }
    }
}

fn deform(frame: &mut Frame, pipeline: &Pipeline, rest: Rest, pose: &Pose, posed: &Buffer) -> Result<()> {
    let Rest { data, vertices, deformers: Deformers { influences, displacements, targets } } = rest;
    let largest = vertices.size().max(influences.size()).max(displacements.size());
    frame.gpu.check_storage(format_args!("posed mesh {}", data.name), largest)?;
    let weighted = targets.iter().zip(&pose.morph_weights).filter(|(_, weight)| **weight != 0.0);
    let morphs = Vec::from_iter(weighted.map(|(&first, &weight)| Morph { first, weight }));
    let joints = Vec::from_iter(pose.joints.iter().map(|joint| joint.to_cols_array()));
    let params = PoseParams {
        morphs: morphs.len() as u32,
        influences: if joints.is_empty() { 0 } else { data.influences_per_vertex() as u32 },
        ..Attributes::pose_params(data.positions.len() as u32)
    };
    let resources = [
        (slot::REST_VERTICES, vertices.into()),
        (slot::POSED_VERTICES, posed.into()),
        (slot::INFLUENCES, influences.into()),
        (slot::DISPLACEMENTS, displacements.into()),
        (slot::MORPHS, frame.upload(&morphs)?.into()),
        (slot::JOINTS, frame.upload(&joints)?.into()),
    ];
    frame.dispatch(pipeline, &resources, &params, Groups::in_rows(params.vertices))
}
