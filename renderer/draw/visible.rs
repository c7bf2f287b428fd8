//! What the camera may see: opaque and blended surfaces, and the boxes that shadows may fall on.

use std::ops::Range;

use glam::{DAffine3, DVec3};

use super::{DrawList, Run};
use crate::assets::Placement;
use crate::gpu::Sides;
use crate::scene::{AlphaMode, InstanceId, Keeps, MaterialId, Scene, Topology, Viewpoint};
use crate::shaders::Cuts;
use crate::space::Aabb;

/// How far a simplified surface may be from the true one, in pixels, by the sum of the simplifier's estimates. It is
/// less than the filter's clearance on the finest face, 0.15 of a pixel, so a surface is not shaded by its own true
/// shape. Twice this gave acne on spheres.
const SIMPLIFYING_PIXELS: f64 = 0.1;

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
    /// Empty if an earlier piece's run stands for this piece too.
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
            } else if piece.run.first < piece.run.end
                && !open.as_mut().is_some_and(|open| open.join(&piece))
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
    let pixel_size = viewpoint.pixel_size_plane();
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
        // Blended surfaces are sorted by their pieces, so they keep those.
        let error_per_pixel_m = if material.is_blended() { 0.0 } else { SIMPLIFYING_PIXELS / instance.stretch() };
        let mut last_simplified = None;
        let mut simplify = |triangles: Range<usize>| {
            let chunk = mesh.proxy.chunk_of(triangles.start).filter(|_| error_per_pixel_m > 0.0)?;
            let bounds = relative(&chunk.bounds.transformed(&instance.world_from_object));
            let least_pixel_m =
                pixel_size.dot(bounds.centre().extend(1.0)) - pixel_size.truncate().abs().dot(bounds.half());
            let simplified = chunk.simplified(Keeps::Surface, (error_per_pixel_m * least_pixel_m) as f32)?;
            Some(if last_simplified.replace(simplified.start) == Some(simplified.start) { 0..0 } else { simplified })
        };
        instance.visit_runs(mesh, mesh.run_length(), in_view, |triangles, bounds| {
            let remoteness = (bounds.centre() - viewpoint.eye).length_squared().log2() as i32;
            visit(Piece {
                instance: placed.id,
                instance_centre: placed.bounds.centre(),
                key: SurfaceKey { remoteness, ..key },
                run: Run::new(
                    instance.mesh,
                    instance.deformation().map(|_| placed.id),
                    simplify(triangles.clone()).unwrap_or(triangles),
                ),
                placement,
                bounds,
                receives: instance.receives_shadow,
                blended: material.is_blended(),
                may_be_unlit: material.unlit || mesh.triangle_count() == 0,
            });
        });
    });
}
