//! How large the atlas and its cache are: as large as the faces need, up to what the budget allows.

use glam::UVec2;

use super::slots::{SMALLEST, could_hold};

/// No atlas has a shorter side, unless the budget's does. Less would save under a megabyte.
const LEAST_SIDE: u32 = 256;
/// An atlas is replaced by a larger one when its faces' slots would take more than this share of it.
const FULL: f64 = 0.9;
/// A new atlas has at most this share taken, so that the next few changes fit too.
const FRESH: f64 = 0.6;
/// A new atlas redraws every face, so a smaller one must save at least this factor of memory...
const WORTH_SHRINKING: u32 = 4;
/// ...and have been enough for this many frames: two seconds at 60 a second.
const FRAMES_BEFORE_SHRINKING: u32 = 120;

pub(super) struct Extent {
    /// The size that the budget allows.
    pub most: UVec2,
    /// `None` before the first frame.
    size: Option<UVec2>,
    frames_too_large: u32,
}

impl Extent {
    pub fn new(most: UVec2) -> Self {
        Self { most, size: None, frames_too_large: 0 }
    }

    /// The sizes that an atlas may have, from the largest, each about half of the one before.
    fn steps(&self) -> impl Iterator<Item = UVec2> {
        std::iter::successors(Some(self.most), |&size| {
            let axis = usize::from(size.y + SMALLEST >= size.x);
            let mut half = size;
            half[axis] = (size[axis] / 2).next_multiple_of(SMALLEST);
            (half[axis] >= LEAST_SIDE).then_some(half)
        })
    }

    /// The size for a frame whose faces have these slots, if it is a new one. The atlas shrinks only in a frame that
    /// `draws` a face anyway, so a picture at rest never does.
    pub fn follow(&mut self, slots: impl Iterator<Item = u32> + Clone, draws: bool) -> Option<UVec2> {
        let fresh = self.steps().take_while(|&size| could_hold(size, slots.clone(), FRESH)).last().unwrap_or(self.most);
        let stays = self.size.is_some_and(|size| {
            let is_too_large = size.element_product() >= WORTH_SHRINKING * fresh.element_product() * 9 / 10;
            self.frames_too_large = if is_too_large { self.frames_too_large.saturating_add(1) } else { 0 };
            let shrinks = draws && self.frames_too_large > FRAMES_BEFORE_SHRINKING;
            !shrinks && (size == self.most || could_hold(size, slots, FULL))
        });
        (!stays).then(|| *self.size.insert(fresh))
    }

    /// The cache of an atlas of this size. The budget allows for half of the largest atlas.
    pub fn cache_for(&self, atlas: UVec2) -> UVec2 {
        atlas.with_x(atlas.x.min((self.most.x / 2).next_multiple_of(SMALLEST)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_atlas_always_holds_its_faces_and_shrinks_only_late_and_while_drawing() {
        let most = UVec2::new(8208, 4096);
        for seed in 0..50 {
            let (mut rng, mut extent, mut size) = (fastrand::Rng::with_seed(seed), Extent::new(most), UVec2::ZERO);
            for _ in 0..20 {
                let largest = rng.u32(1..8);
                let slots = Vec::from_iter((0..rng.usize(0..25)).map(|_| SMALLEST << rng.u32(0..largest)));
                let new = extent.follow(slots.iter().copied(), true).unwrap_or(size);
                assert!(new.cmpge(size).all() && new.cmple(most).all(), "seed {seed}");
                assert!(could_hold(new, slots.into_iter(), 1.0), "seed {seed}");
                size = new;
            }
            assert!((0..200).all(|_| extent.follow([16].into_iter(), false).is_none()));
            assert!(extent.follow([16].into_iter(), true).unwrap().max_element() < 512, "seed {seed}");
        }
    }
}
