//! Finding out which casters changed since the last frame. Nobody has to mark them.

use std::sync::Arc;

use glam::DAffine3;
use slotmap::SecondaryMap;

use crate::scene::{AlphaMode, Instance, InstanceId, Pose, Scene, SceneIndex, Stamp, TextureRef};
use crate::space::{Aabb, Bvh};

/// A caster counts as moving for this many frames after it changed.
const RESTING_AFTER: u64 = 60;

/// All that a caster's shadow depends on.
#[derive(PartialEq)]
struct Shape {
    transform: DAffine3,
    mesh: Option<Stamp>,
    pose: Option<Arc<Pose>>,
    holes: Option<Holes>,
}

#[derive(PartialEq)]
struct Holes {
    /// The cutoff and the factor.
    alpha: (Option<f32>, f32),
    texture: Option<(TextureRef, Option<Stamp>)>,
}

impl Shape {
    fn of(scene: &Scene, instance: &Instance) -> Self {
        let material = &scene.materials[instance.material];
        let holes = (material.alpha != AlphaMode::Opaque).then(|| Holes {
            alpha: (material.shadow_cutoff(), material.base_color.w),
            texture: material.base_color_texture.map(|used| (used, scene.textures.stamp(used.texture))),
        });
        Self {
            transform: instance.world_from_object,
            mesh: scene.meshes.stamp(instance.mesh),
            pose: instance.pose.clone(),
            holes,
        }
    }
}

struct Caster {
    shape: Shape,
    bounds: Aabb,
    moving_until: u64,
}

/// A caster that came, went or changed. The box of one that was or is absent is `None`.
pub(super) struct Change {
    pub id: InstanceId,
    pub before: Option<Aabb>,
    pub after: Option<Aabb>,
}

impl Change {
    fn bounds(&self) -> Aabb {
        self.before.into_iter().chain(self.after).fold(Aabb::EMPTY, Aabb::union)
    }
}

#[derive(Default)]
pub(super) struct Changes {
    frame: u64,
    /// When the scene's instances, and then its meshes, materials and textures, had last changed.
    seen: (Stamp, [Stamp; 3]),
    casters: SecondaryMap<InstanceId, Caster>,
    changes: Vec<Change>,
    bvh: Bvh,
    /// The casters that count as moving, with their boxes.
    moving: Vec<(InstanceId, Aabb)>,
    moving_bvh: Bvh,
}

impl Changes {
    /// Starts a frame.
    pub fn update(&mut self, scene: &Scene, index: &SceneIndex) {
        self.frame += 1;
        self.changes.clear();
        let now =
            (scene.instances.changed(), [scene.meshes.changed(), scene.materials.changed(), scene.textures.changed()]);
        if now != self.seen {
            let (instances, [meshes, looks @ ..]) = self.seen;
            let edited = scene.reshaped_since([instances, meshes]).filter(|_| looks == now.1[1..]);
            let every = || self.casters.keys().chain(index.all().iter().map(|placed| placed.id)).collect();
            self.compare(scene, index, edited.unwrap_or_else(every));
            self.seen = now;
        }
        self.bvh = Bvh::of_boxes(&mut self.changes, Change::bounds);

        let mut ids =
            Vec::from_iter(self.moving.iter().map(|(id, _)| *id).chain(self.changes.iter().map(|new| new.id)));
        ids.sort_unstable();
        ids.dedup();
        self.moving =
            ids.into_iter().filter(|&id| self.is_moving(id)).map(|id| (id, self.casters[id].bounds)).collect();
        self.moving_bvh = Bvh::of_boxes(&mut self.moving, |(_, bounds)| *bounds);
    }

    /// An instance may be among the `suspects` more than once.
    fn compare(&mut self, scene: &Scene, index: &SceneIndex, suspects: Vec<InstanceId>) {
        let casts = |id| scene.instance(id).is_some_and(|instance| instance.is_caster(scene));
        for &id in suspects.iter().filter(|&&id| !casts(id)) {
            let gone = self.casters.remove(id);
            self.changes.extend(gone.map(|caster| Change { id, before: Some(caster.bounds), after: None }));
        }
        // A load is not movement.
        let newcomers_move = 2 * self.casters.len() > index.all().len();
        for id in suspects.into_iter().filter(|&id| casts(id)) {
            let (shape, known) = (Shape::of(scene, &scene.instances[id]), self.casters.get(id));
            if known.is_none_or(|known| known.shape != shape) {
                let bounds = index.all()[index.place_of(id).expect("a caster is visible")].bounds;
                let before = known.map(|known| known.bounds);
                let moving_until = if before.is_some() || newcomers_move { self.frame + RESTING_AFTER } else { 0 };
                self.changes.push(Change { id, before, after: Some(bounds) });
                self.casters.insert(id, Caster { shape, bounds, moving_until });
            }
        }
    }

    pub fn is_moving(&self, id: InstanceId) -> bool {
        self.casters.get(id).is_some_and(|caster| caster.moving_until > self.frame)
    }

    /// The moving casters whose boxes `accept` passes.
    pub fn moving_within(&self, accept: impl Fn(&Aabb) -> bool) -> Vec<&(InstanceId, Aabb)> {
        let mut found = Vec::new();
        self.moving_bvh.query(&self.moving, |(_, bounds)| *bounds, accept, |caster| found.push(caster));
        found
    }

    /// This frame's changes whose boxes `accept` passes.
    pub fn within(&self, accept: impl Fn(&Aabb) -> bool) -> Vec<&Change> {
        let mut found = Vec::new();
        self.bvh.query(&self.changes, Change::bounds, accept, |change| found.push(change));
        found
    }
}
