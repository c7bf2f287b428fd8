//! One face's place in the atlas, and what has to be redrawn of it.
//!
//! A face has two layers. While no caster in it moves, the atlas holds the resting layer alone. Once one does, that
//! layer is copied to the cache, and each change restores a rectangle from there and draws the moving casters over it.

use glam::{UVec2, Vec2};

use super::changes::{Change, Changes};
use super::lens::{Lens, Tangents};
use super::slots::{Slot, Slots};
use crate::atlas::{Region, Window};
use crate::scene::InstanceId;
use crate::shaders::FaceData;
use crate::space::{Aabb, Rect};

pub(super) struct Face {
    pub slot: Slot,
    pub side: u32,
    /// What was asked for. [`Face::covered_window`] is within half a texel of it.
    pub window: Window,
    /// Whether the atlas holds what the last frame's casters would give.
    pub drawn: bool,
    /// What is drawn over the resting layer, and where.
    pub movers: Vec<(InstanceId, Rect)>,
    /// Where the cache holds the resting layer. There is one whenever there are movers.
    pub backing: Option<Slot>,
}

/// What a face needs after this frame's changes.
pub(super) enum Repair {
    None,
    /// Only the moving layer changed, in this rectangle.
    Movers(Rect),
    Redraw,
}

impl Face {
    pub fn new(slot: Slot, side: u32, window: Window) -> Self {
        Self { slot, side, window, drawn: false, movers: Vec::new(), backing: None }
    }

    /// The guard band holds most kernels that start inside the face. Taps beyond it find their own face.
    pub fn region(&self) -> Region {
        Region { origin: self.slot.origin, size: self.side, covered: self.side - 2 * (self.side / 48).max(2) }
    }

    pub fn rect(&self) -> Rect {
        Rect::at(self.slot.origin, UVec2::splat(self.side))
    }

    /// Texels for each unit of tangent.
    pub fn scale(&self) -> f32 {
        self.region().covered as f32 / (2.0 * self.window.half)
    }

    /// The region's middle, in whole texels from the face's axis, so that a window that moves keeps its texels.
    fn middle(&self) -> Vec2 {
        (self.window.centre * self.scale()).round()
    }

    pub fn covered_window(&self) -> Window {
        Window { centre: self.middle() / self.scale(), ..self.window }
    }

    /// What the whole region sees.
    pub fn guarded_window(&self) -> Window {
        Window { half: self.window.half * self.region().tangent(), ..self.covered_window() }
    }

    pub fn data(&self, lens: &Lens) -> FaceData {
        let (half_size, half_covered, middle) =
            (self.side as f32 / 2.0, self.region().covered as f32 / 2.0, self.middle());
        let centre = self.slot.origin.as_vec2() + half_size - middle;
        FaceData { centre, middle, half_size, half_covered, scale: self.scale(), inverse_near: lens.near_m().recip() }
    }

    /// The texels that a caster in this box can change, if there are any.
    pub fn footprint(&self, lens: &Lens, index: usize, bounds: &Aabb) -> Option<Rect> {
        let region = Tangents::of(self.guarded_window());
        let seen = lens.tangents(index, (bounds.centre() - lens.position).as_vec3a(), bounds.half().as_vec3a(), region);
        let texel = |tangents: Vec2, margin: f32| {
            let within = (tangents - region.low) * self.scale() + margin;
            self.slot.origin + within.clamp(Vec2::ZERO, Vec2::splat(self.side as f32)).as_uvec2()
        };
        (lens.in_range(bounds) && !seen.is_empty())
            .then(|| Rect { min: texel(seen.low, -1.0), max: texel(seen.high, 2.0) })
    }

    /// Takes in the changes near the light, and leaves `movers` as the repair must draw them.
    pub fn review(&mut self, lens: &Lens, index: usize, near: &[&Change], changes: &Changes) -> Repair {
        if !self.drawn {
            return Repair::Redraw;
        }
        let mut changed = Rect::EMPTY;
        if !near.is_empty() {
            let mut earlier = foldhash::HashMap::from_iter(self.movers.drain(..));
            for change in near {
                let footprint = |bounds: Option<Aabb>| self.footprint(lens, index, &bounds?);
                match earlier.remove(&change.id) {
                    Some(rect) => changed = changed.union(rect),
                    // What lies behind a resting caster was never kept.
                    None if footprint(change.before).is_some() => return Repair::Redraw,
                    None => {}
                }
                if let Some(rect) = footprint(change.after) {
                    changed = changed.union(rect);
                    self.movers.push((change.id, rect));
                }
            }
            // Casters that have come to rest would otherwise be drawn with each neighbour's move.
            if !changed.is_empty() && earlier.iter().any(|(&id, rect)| !changes.is_moving(id) && rect.overlaps(changed))
            {
                return Repair::Redraw;
            }
            self.movers.extend(earlier);
        }
        if changed.is_empty() { Repair::None } else { Repair::Movers(changed) }
    }

    pub fn free(mut self, atlas: &mut Slots, cache: &mut Slots) {
        self.settle(cache);
        atlas.give_back(self.slot);
    }

    /// Counts all that the atlas holds as resting, and frees the face's part of the cache.
    pub fn settle(&mut self, cache: &mut Slots) {
        self.movers.clear();
        if let Some(slot) = self.backing.take() {
            cache.give_back(slot);
        }
    }
}
