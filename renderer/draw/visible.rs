//! What the camera may see: opaque and blended surfaces, and the boxes that shadows may fall on.

use glam::{DAffine3, DVec3};

use super::{DrawList, Run};
use crate::assets::Placement;
use crate::gpu::Sides;
use crate::scene::{AlphaMode, InstanceId, MaterialId, Scene, Topology, Viewpoint};
use crate::shaders::Cuts;
use crate::space::Aabb;

/// The state that a draw of a surface needs. Near ones come first, so that hidden pixels are seldom shaded.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SurfaceKey {
    /// Coarse, so that instances at like distances still share a draw.
    remoteness: i32,
    pub topology: Topology,
    /// Whether holes or a section plane may remove some of its fragments.
    pub discards: bool,
    pub material: MaterialId,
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
    pub surfaces: DrawList<SurfaceKey, Placement>,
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
    pub run: Run,
    pub placement: Placement,
    /// In the world.
    pub bounds: Aabb,
    receives: bool,
    blended: bool,
    may_be_unlit: bool,
}

impl Piece {
    fn join(&mut self, next: &Self) -> bool {
        (self.instance, self.key) == (next.instance, next.key) && self.run.join(next.run)
    }
}

impl Visible {
    pub fn find(scene: &Scene, viewpoint: &Viewpoint) -> Self {
        let mut visible = Self::default();
        // The last opaque piece, which the next may go on from.
        let mut open: Option<Piece> = None;
        visit_pieces(scene, viewpoint, |piece| {
            visible.receivers.extend(piece.receives.then_some(piece.bounds));
            visible.has_unlit |= piece.may_be_unlit;
            if piece.blended {
                visible.blended.push(piece);
            } else if !open.as_mut().is_some_and(|open| open.join(&piece))
                && let Some(closed) = open.replace(piece)
            {
                visible.surfaces.add(closed.key, closed.run, closed.placement);
            }
        });
        open.into_iter().for_each(|last| visible.surfaces.add(last.key, last.run, last.placement));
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
        let is_cut = cuts.touch(&relative(&placed.bounds));
        let both = mesh.triangle_count() > 0 && (material.double_sided || is_cut);
        let key = SurfaceKey {
            remoteness: 0,
            topology: mesh.data().topology,
            discards: is_cut || matches!(material.alpha, AlphaMode::Mask { .. }),
            material: instance.material,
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
                run: Run::new(instance.mesh, instance.deformation().map(|_| placed.id), triangles),
                placement,
                bounds,
                receives: instance.receives_shadow,
                blended: material.is_blended(),
                may_be_unlit: material.unlit || mesh.triangle_count() == 0,
            });
        });
    });
}
