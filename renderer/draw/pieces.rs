//! Surfaces one piece at a time, for the passes whose order or identity the CPU must know.

use glam::{DAffine3, DVec3};

use super::{Run, Sight};
use crate::gpu::Sides;
use crate::scene::{AlphaMode, InstanceId, MaterialId, Placed, Scene, Topology};
use crate::shaders::Placement;
use crate::space::Aabb;

/// The state that a draw of a surface needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SurfaceKey {
    pub topology: Topology,
    /// Whether holes or a section plane may remove some of its fragments.
    pub discards: bool,
    pub material: MaterialId,
    pub mirrored: bool,
    pub sides: Sides,
}

impl SurfaceKey {
    /// A section plane may lay an instance open, so that its back faces show.
    pub(super) fn of(scene: &Scene, id: InstanceId, is_cut: bool) -> Self {
        let instance = &scene.instances[id];
        let (topology, material) = (scene.meshes[instance.mesh].data().topology, &scene.materials[instance.material]);
        let both = topology == Topology::Triangles && (material.double_sided || is_cut);
        Self {
            topology,
            discards: is_cut || matches!(material.alpha, AlphaMode::Mask { .. }),
            material: instance.material,
            mirrored: instance.is_mirrored(),
            sides: if both { Sides::Both } else { Sides::Front },
        }
    }

    pub fn with_sides(self, sides: Sides) -> Self {
        Self { sides, ..self }
    }

    /// Whether the surface may show its colour unlit.
    pub fn may_be_unlit(self, scene: &Scene) -> bool {
        scene.materials[self.material].unlit || self.topology != Topology::Triangles
    }
}

/// A run of an instance's primitives that may be seen.
pub(crate) struct Piece {
    pub instance: InstanceId,
    pub instance_centre: DVec3,
    pub key: SurfaceKey,
    pub run: Run,
    pub placement: Placement,
    /// In the world.
    pub bounds: Aabb,
}

impl Sight<'_> {
    /// The pieces of the instances at these places of the index.
    pub fn pieces_at(&self, places: &[usize]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let in_view =
            places.iter().map(|&place| &self.index.all()[place]).filter(|placed| self.may_see(&placed.bounds));
        in_view.for_each(|placed| self.add_pieces(placed, &mut pieces));
        pieces
    }

    /// Those of every instance.
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        self.index.query(|bounds| self.may_see(bounds), |placed| self.add_pieces(placed, &mut pieces));
        pieces
    }

    fn add_pieces(&self, placed: &Placed, pieces: &mut Vec<Piece>) {
        let instance = &self.scene.instances[placed.id];
        let (mesh, key) =
            (&self.scene.meshes[instance.mesh], SurfaceKey::of(self.scene, placed.id, self.is_cut(&placed.bounds)));
        let transform = DAffine3::from_translation(-self.viewpoint.eye) * instance.world_from_object;
        let placement = Placement::new(transform.as_affine3a(), instance.receives_shadow);
        let in_view =
            |bounds: &Aabb| Some(bounds.transformed(&instance.world_from_object)).filter(|at| self.may_see(at));
        instance.visit_runs(mesh, mesh.run_length(), in_view, |primitives, bounds| {
            let run = Run::new(instance.mesh, instance.deformation().map(|_| placed.id), primitives);
            pieces.push(Piece {
                instance: placed.id,
                instance_centre: placed.bounds.centre(),
                key,
                run,
                placement,
                bounds,
            });
        });
    }
}
