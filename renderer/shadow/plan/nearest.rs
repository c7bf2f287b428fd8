//! How near to each light a caster is, which bounds the light's kernels. It is kept while nothing near the light
//! changes.

use std::cell::Cell;

use glam::{DAffine3, DVec3, Vec3A};
use slotmap::SecondaryMap;

use super::changes::Changes;
use crate::scene::{LightId, Placed, Scene, SceneIndex};
use crate::shaders::ENDLESS_M;
use crate::space::Aabb;

/// Within this many radii of a light, casters are measured by their triangles and not by their boxes.
const EXACT_RADII: f64 = 16.0;
/// Multiplies a distance so that rounding cannot put the caster at it out of reach.
const SPARE: f64 = 1.001;

#[derive(Clone, Copy, Default)]
pub(super) struct Nearest {
    /// Within this distance nothing blocks the light.
    pub distance_m: f64,
    /// Whether some caster may be inside the light.
    pub touches: bool,
}

/// What of a light decides which casters count.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reach {
    pub position: DVec3,
    pub range_m: f64,
    pub radius_m: f64,
    /// A narrow spot's axis, since its face sees nothing behind it. Zero for any other light.
    pub forward: Vec3A,
}

struct Known {
    reach: Reach,
    nearest: Nearest,
    /// Whether no caster that near has changed since.
    is_current: bool,
}

#[derive(Default)]
pub(super) struct NearestCasters(SecondaryMap<LightId, Known>);

impl NearestCasters {
    /// Starts a frame.
    pub fn forget_near(&mut self, changes: &Changes, scene: &Scene) {
        self.0.retain(|id, Known { reach: Reach { position, .. }, nearest, is_current }| {
            let Some(light) = scene.light(id) else { return false };
            let is_near = |bounds: &Aabb| bounds.distance_squared(*position) <= (SPARE * nearest.distance_m).powi(2);
            *is_current = *is_current && light.position == *position && changes.within(is_near).is_empty();
            true
        });
    }

    pub fn find(&mut self, id: LightId, reach: Reach, scene: &Scene, index: &SceneIndex) -> Nearest {
        let known = self.0.get(id);
        if let Some(known) = known.filter(|known| known.is_current && known.reach == reach) {
            return known.nearest;
        }
        let within = |within_m: f64| {
            let search = Search { reach, scene, least: Cell::new(within_m * within_m), holds: false.into() };
            let may_be_nearer = |bounds: &Aabb| bounds.distance_squared(reach.position) < search.least.get();
            index.query(may_be_nearer, |placed| search.measure(placed));
            let (least_m, radius_m) = (search.least.get().sqrt(), reach.radius_m);
            let nearest =
                Nearest { distance_m: least_m.max(radius_m), touches: search.holds.get() || least_m <= radius_m };
            (nearest, search.least.get() < within_m * within_m)
        };
        // The caster that was nearest is most likely still there, which makes the search short.
        let range_m = reach.range_m.min(ENDLESS_M.into());
        let likely_m =
            known.map(|known| SPARE * (known.nearest.distance_m + known.reach.position.distance(reach.position)));
        let found = likely_m.filter(|&likely_m| likely_m < range_m).map(within).filter(|(_, is_found)| *is_found);
        let (nearest, _) = found.unwrap_or_else(|| within(range_m));
        self.0.insert(id, Known { reach, nearest, is_current: true });
        nearest
    }
}

struct Search<'a> {
    reach: Reach,
    scene: &'a Scene,
    /// The square of the least distance so far.
    least: Cell<f64>,
    /// Whether a triangle lies wholly inside the light, and so blocks nothing.
    holds: Cell<bool>,
}

impl Search<'_> {
    fn measure(&self, placed: &Placed) {
        let (Self { reach, scene, least, holds }, radius) = (self, self.reach.radius_m);
        let instance = &scene.instances[placed.id];
        if !instance.is_caster(scene) {
            return;
        } else if instance.deformation().is_some() {
            return least.set(least.get().min(placed.bounds.distance_squared(reach.position)));
        }
        let (mesh, translation) =
            (&scene.meshes[instance.mesh], instance.world_from_object.translation - reach.position);
        let transform = DAffine3 { translation, ..instance.world_from_object };
        let may_be_nearer = |bounds: &Aabb| {
            let (bounds, forward) = (bounds.transformed(&transform), reach.forward.as_dvec3());
            let is_behind = forward.dot(bounds.centre()) + forward.abs().dot(bounds.half()) < 0.0;
            Some(bounds.distance_squared(DVec3::ZERO)).filter(|&squared| squared < least.get() && !is_behind)
        };
        mesh.pieces.leaves(may_be_nearer, |triangles, squared| {
            if squared > (EXACT_RADII * radius).powi(2) {
                return least.set(squared);
            }
            let (transform, radius) = (transform.as_affine3a(), radius as f32);
            for corners in &mesh.data().indices.as_chunks::<3>().0[triangles] {
                let [a, b, c] =
                    corners.map(|at| transform.transform_point3a(mesh.data().positions[at as usize].into()));
                // A triangle is no nearer than its box, or than its plane.
                let to_box =
                    f64::from(a.min(b).min(c).max(-a.max(b).max(c)).max(Vec3A::ZERO).length_squared()).max(squared);
                if to_box >= least.get() || [a, b, c].iter().all(|corner| corner.dot(reach.forward) < 0.0) {
                    continue;
                } else if [a, b, c].iter().all(|corner| corner.length() <= radius) {
                    holds.set(true);
                } else {
                    let [a, b, c] = [a, b, c].map(|corner| corner.as_dvec3());
                    let to_plane = (b - a).cross(c - a).normalize_or_zero().dot(a).powi(2);
                    least.set(least.get().min(to_box.max(to_plane)));
                }
            }
        });
    }
}
