//! A hierarchy over the visible instances, so that a query costs what it finds.

use std::ops::Range;

use slotmap::SecondaryMap;

use super::{InstanceId, Scene, Stamp};
use crate::space::{Aabb, Bvh};

/// Refitting loosens the hierarchy, so it is rebuilt once there have been this many moves for each instance.
const MOVES_BEFORE_REBUILDING: usize = 16;

/// A visible instance and its box in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub id: InstanceId,
    pub bounds: Aabb,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SceneIndex {
    /// When the instances and the meshes had last changed.
    pub(super) seen: [Stamp; 2],
    /// It changes whenever instances get new places in [`all`](Self::all).
    pub order: Stamp,
    placed: Vec<Placed>,
    places: SecondaryMap<InstanceId, usize>,
    bvh: Bvh,
    moves: usize,
}

impl SceneIndex {
    pub(super) fn update(&mut self, scene: &Scene) {
        let shown = |id| scene.instance(id).is_some_and(|instance| instance.is_drawn(&scene.meshes[instance.mesh]));
        let place = |id| {
            let instance = &scene.instances[id];
            Placed { id, bounds: instance.bounds(&scene.meshes[instance.mesh]) }
        };
        let now = [scene.instances.changed(), scene.meshes.changed()];
        let stay = |ids: &Vec<InstanceId>| ids.iter().all(|&id| shown(id) == self.places.contains_key(id));
        let is_tight = self.moves < MOVES_BEFORE_REBUILDING * self.placed.len();
        match scene.reshaped_since(self.seen).filter(|ids| is_tight && stay(ids)) {
            Some(ids) => {
                let mut moved = Vec::from_iter(ids.into_iter().filter_map(|id| self.place_of(id)));
                moved.sort_unstable();
                moved.iter().for_each(|&at| self.placed[at] = place(self.placed[at].id));
                self.bvh.refit_around(&moved, &self.placed, |placed| placed.bounds);
                self.moves += moved.len();
            }
            None => {
                self.placed = scene.instances().map(|(id, _)| id).filter(|&id| shown(id)).map(place).collect();
                self.bvh = Bvh::of_boxes(&mut self.placed, |placed| placed.bounds);
                self.places = self.placed.iter().zip(0..).map(|(placed, at)| (placed.id, at)).collect();
                (self.moves, self.order) = (0, now[0].max(now[1]));
            }
        }
        self.seen = now;
    }

    /// Where an instance is in [`all`](Self::all), if it is visible.
    pub fn place_of(&self, id: InstanceId) -> Option<usize> {
        self.places.get(id).copied()
    }

    pub fn bounds(&self) -> Aabb {
        self.bvh.bounds()
    }

    pub fn all(&self) -> &[Placed] {
        &self.placed
    }

    /// [`Bvh::walk`], whose items are places in [`all`](Self::all).
    pub fn walk(&self, descend: impl FnMut(&Aabb, Range<usize>, bool) -> bool) {
        self.bvh.walk(descend);
    }

    /// Visits each instance whose box `accept` passes.
    pub fn query(&self, accept: impl Fn(&Aabb) -> bool, visit: impl FnMut(&Placed)) {
        self.bvh.query(&self.placed, |placed| placed.bounds, accept, visit);
    }
}
