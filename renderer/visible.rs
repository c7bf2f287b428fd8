//! What the camera may see: the draws of the G-buffer, and the boxes that shadows may fall on.

use glam::DAffine3;

use crate::assets::Placement;
use crate::batch::Batcher;
use crate::scene::{MaterialId, MeshId, Scene, Viewpoint};
use crate::space::Aabb;

/// The state that a draw of a surface needs. Near ones come first, so that hidden pixels are seldom shaded.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SurfaceKey {
    /// Coarse, so that instances at like distances still share a draw.
    remoteness: i32,
    pub material: MaterialId,
    pub mesh: MeshId,
    pub mirrored: bool,
}

#[derive(Default)]
pub(crate) struct Visible {
    pub surfaces: Batcher<SurfaceKey>,
    pub receivers: Vec<Aabb>,
}

impl Visible {
    pub fn find(scene: &Scene, viewpoint: &Viewpoint) -> Self {
        let (frustum, mut visible) = (viewpoint.frustum(), Self::default());
        let relative_from_world = DAffine3::from_translation(-viewpoint.eye);
        scene.index().query(
            |bounds| frustum.touches(bounds),
            |placed| {
                let instance = &scene.instances[placed.id];
                if scene.meshes[instance.mesh].triangle_count() == 0 {
                    return;
                }
                let (material, mesh, mirrored) = (instance.material, instance.mesh, instance.is_mirrored());
                let transform = (relative_from_world * instance.world_from_object).as_affine3a();
                let placement = Placement::new(transform, instance.receives_shadow);
                let in_view = |bounds: &Aabb| {
                    Some(bounds.transformed(&instance.world_from_object)).filter(|bounds| frustum.touches(bounds))
                };
                scene.meshes[mesh].visit_pieces(in_view, |triangles, bounds| {
                    let remoteness = (bounds.centre() - viewpoint.eye).length_squared().log2() as i32;
                    visible.surfaces.add(SurfaceKey { remoteness, material, mesh, mirrored }, triangles, placement);
                    visible.receivers.extend(instance.receives_shadow.then_some(bounds));
                });
            },
        );
        visible
    }
}
