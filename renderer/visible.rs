//! What the camera may see: the draws of the G-buffer, and the boxes that shadows may fall on.

use std::ops::Range;

use glam::DAffine3;

use crate::assets::Placement;
use crate::batch::Batcher;
use crate::scene::{InstanceId, MaterialId, MeshId, Scene, Viewpoint};
use crate::shaders::Cuts;
use crate::space::Aabb;

/// The state that a draw of a surface needs. Near ones come first, so that hidden pixels are seldom shaded.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SurfaceKey {
    /// Coarse, so that instances at like distances still share a draw.
    remoteness: i32,
    pub material: MaterialId,
    pub mesh: MeshId,
    pub mirrored: bool,
    /// Whether a section plane may lay the instance open, so that its back faces show.
    pub opened: bool,
}

#[derive(Default)]
pub(crate) struct Visible {
    pub surfaces: Batcher<SurfaceKey>,
    pub receivers: Vec<Aabb>,
}

/// A run of an instance's triangles that may be seen.
pub(crate) struct Piece {
    pub instance: InstanceId,
    pub key: SurfaceKey,
    pub triangles: Range<usize>,
    pub placement: Placement,
    /// Its box in the world, if shadows fall on it.
    receiver: Option<Aabb>,
}

impl Visible {
    pub fn find(scene: &Scene, viewpoint: &Viewpoint) -> Self {
        let mut visible = Self::default();
        visit_pieces(scene, viewpoint, |piece| {
            visible.surfaces.add(piece.key, piece.triangles, piece.placement);
            visible.receivers.extend(piece.receiver);
        });
        visible
    }
}

pub(crate) fn visit_pieces(scene: &Scene, viewpoint: &Viewpoint, mut visit: impl FnMut(Piece)) {
    let (frustum, cuts) = (viewpoint.frustum(), Cuts::around(scene, viewpoint.eye, f64::INFINITY));
    let relative_from_world = DAffine3::from_translation(-viewpoint.eye);
    let relative = |bounds: &Aabb| Aabb { min: bounds.min - viewpoint.eye, max: bounds.max - viewpoint.eye };
    let may_be_seen = |bounds: &Aabb| frustum.touches(bounds) && !cuts.remove(&relative(bounds));
    scene.index().query(may_be_seen, |placed| {
        let instance = &scene.instances[placed.id];
        if scene.meshes[instance.mesh].triangle_count() == 0 {
            return;
        }
        let (material, mesh, mirrored) = (instance.material, instance.mesh, instance.is_mirrored());
        let transform = (relative_from_world * instance.world_from_object).as_affine3a();
        let placement = Placement::new(transform, instance.receives_shadow);
        let opened = cuts.touch(&relative(&placed.bounds));
        let in_view = |bounds: &Aabb| Some(bounds.transformed(&instance.world_from_object)).filter(may_be_seen);
        scene.meshes[mesh].visit_pieces(in_view, |triangles, bounds| {
            let remoteness = (bounds.centre() - viewpoint.eye).length_squared().log2() as i32;
            let key = SurfaceKey { remoteness, material, mesh, mirrored, opened };
            let receiver = instance.receives_shadow.then_some(bounds);
            visit(Piece { instance: placed.id, key, triangles, placement, receiver });
        });
    });
}
