//! A hierarchy over the visible instances, so that a query costs what it finds.

use super::{InstanceId, Scene, Stamp};
use crate::space::{Aabb, Bvh};

/// A visible instance and its box in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub id: InstanceId,
    pub bounds: Aabb,
    stamp: Option<Stamp>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SceneIndex {
    pub(super) stamp: Stamp,
    meshes: Stamp,
    placed: Vec<Placed>,
    bvh: Bvh,
    /// Refitting loosens the hierarchy, so it is rebuilt once there have been several moves for each instance.
    moves: usize,
}

impl SceneIndex {
    pub(super) fn update(&mut self, scene: &Scene) {
        let shown = |id| scene.instance(id).is_some_and(|instance| instance.is_drawn(&scene.meshes[instance.mesh]));
        let place = |id| {
            let instance = &scene.instances[id];
            let bounds = instance.bounds(&scene.meshes[instance.mesh]);
            Placed { id, bounds, stamp: scene.instances.stamp(id) }
        };
        let all = || scene.instances().map(|(id, _)| id).filter(|&id| shown(id));
        let same_members = all().count() == self.placed.len() && self.placed.iter().all(|placed| shown(placed.id));
        if same_members && self.moves < 16 * self.placed.len() {
            let is_reshaped = |id| scene.meshes.stamp(scene.instances[id].mesh) > Some(self.meshes);
            let any_reshaped = self.meshes != scene.meshes.changed();
            let has_changed = |placed: &&mut Placed| {
                placed.stamp != scene.instances.stamp(placed.id) || (any_reshaped && is_reshaped(placed.id))
            };
            for placed in self.placed.iter_mut().filter(has_changed) {
                *placed = place(placed.id);
                self.moves += 1;
            }
            self.bvh.refit(&self.placed, |placed| placed.bounds);
        } else {
            self.placed = all().map(place).collect();
            self.bvh = Bvh::of_boxes(&mut self.placed, |placed| placed.bounds);
            self.moves = 0;
        }
        self.meshes = scene.meshes.changed();
        self.stamp = scene.instances.changed().max(self.meshes);
    }

    pub fn bounds(&self) -> Aabb {
        self.bvh.bounds()
    }

    pub fn all(&self) -> &[Placed] {
        &self.placed
    }

    /// Visits each instance for whose box `accept` gives something, with what it gave.
    pub fn query_with<R>(&self, accept: impl Fn(&Aabb) -> Option<R>, mut visit: impl FnMut(&Placed, R)) {
        self.bvh.leaves(&accept, |leaf, _| {
            for placed in &self.placed[leaf] {
                accept(&placed.bounds).into_iter().for_each(|found| visit(placed, found));
            }
        });
    }

    /// Visits each instance whose box `accept` passes.
    pub fn query(&self, accept: impl Fn(&Aabb) -> bool, visit: impl FnMut(&Placed)) {
        self.bvh.query(&self.placed, |placed| placed.bounds, accept, visit);
    }
}
