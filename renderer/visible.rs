//! What the camera may see: opaque and blended surfaces, and the boxes that shadows may fall on.

use std::ops::Range;

use glam::{DAffine3, DVec3};

use crate::assets::Placement;
use crate::batch::Batcher;
use crate::gpu::Sides;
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
    /// The instance, if it has vertices of its own.
    pub posed: Option<InstanceId>,
    pub mirrored: bool,
    pub sides: Sides,
}

impl SurfaceKey {
    pub fn with_sides(self, sides: Sides) -> Self {
        Self { sides, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Visible {
    /// The opaque ones.
    pub surfaces: Batcher<SurfaceKey>,
    pub blended: Vec<Piece>,
    pub receivers: Vec<Aabb>,
    /// Whether any surface may show its colour unlit.
    pub has_unlit: bool,
}

/// A run of an instance's primitives that may be seen.
pub(crate) struct Piece {
    pub instance: InstanceId,
    pub instance_centre: DVec3,
    pub key: SurfaceKey,
    pub triangles: Range<usize>,
    pub placement: Placement,
    /// In the world.
    pub bounds: Aabb,
    receives: bool,
    blended: bool,
    may_be_unlit: bool,
}

impl Visible {
    pub fn find(scene: &Scene, viewpoint: &Viewpoint) -> Self {
        let mut visible = Self::default();
        visit_pieces(scene, viewpoint, |piece| {
            visible.receivers.extend(piece.receives.then_some(piece.bounds));
            visible.has_unlit |= piece.may_be_unlit;
            if piece.blended {
                visible.blended.push(piece);
            } else {
                visible.surfaces.add(piece.key, piece.triangles, piece.placement);
            }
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
        let (mesh, material) = (&scene.meshes[instance.mesh], &scene.materials[instance.material]);
        let transform = (relative_from_world * instance.world_from_object).as_affine3a();
        // A section plane may lay the instance open, so that its back faces show.
        let both = mesh.triangle_count() > 0 && (material.double_sided || cuts.touch(&relative(&placed.bounds)));
        let key = SurfaceKey {
            remoteness: 0,
            material: instance.material,
            mesh: instance.mesh,
            posed: instance.deformation().map(|_| placed.id),
            mirrored: instance.is_mirrored(),
            sides: if both { Sides::Both } else { Sides::Front },
        };
        let placement = Placement::new(transform, instance.receives_shadow);
        let in_view = |bounds: &Aabb| Some(bounds.transformed(&instance.world_from_object)).filter(may_be_seen);
        instance.visit_runs(mesh, mesh.run_length(), in_view, |triangles, bounds| {
            let remoteness = (bounds.centre() - viewpoint.eye).length_squared().log2() as i32;
            visit(Piece {
                instance: placed.id,
                instance_centre: placed.bounds.centre(),
                key: SurfaceKey { remoteness, ..key },
                triangles,
                placement,
                bounds,
                receives: instance.receives_shadow,
                blended: material.is_blended(),
                may_be_unlit: material.unlit || mesh.triangle_count() == 0,
            });
        });
    });
}
