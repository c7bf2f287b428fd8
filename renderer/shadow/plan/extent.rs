//! How large the atlas and its cache are: as large as the faces need, up to what the budget allows.

use glam::UVec2;

use super::slots::{Census, SMALLEST};
use crate::shadow::budget::{AtlasRoom, ROW_PADDING};

/// No atlas has a shorter side, unless the budget's does. Less would save under a megabyte.
const LEAST_SIDE: u32 = 256;
/// An atlas is replaced by a larger one when its faces' slots would take more than this share of it.
const FULL: f64 = 0.95;
/// A new atlas has at most this share taken, so that the next few changes fit too.
const FRESH: f64 = 0.8;
/// A new atlas redraws every face, so a smaller one must save at least this factor of memory...
const WORTH_SHRINKING: u32 = 2;
/// ...and have been enough for this many frames: two seconds at 60 a second.
const FRAMES_BEFORE_SHRINKING: u32 = 120;

pub(super) struct Extent {
    /// The size that the budget allows.
    pub most: UVec2,
    /// As [`AtlasRoom::with_cache`].
    with_cache: u32,
    /// `None` before the first frame.
    size: Option<UVec2>,
    frames_too_large: u32,
}

impl Extent {
    pub fn new(AtlasRoom { largest, with_cache }: AtlasRoom) -> Self {
        Self { most: largest, with_cache, size: None, frames_too_large: 0 }
    }

    /// The sizes that an atlas may have: its height is a power of two, and its width goes in eighths of that.
    fn sizes(&self) -> impl Iterator<Item = UVec2> {
        let heights = (LEAST_SIDE.ilog2()..=self.most.y.ilog2()).map(|order| 1 << order);
        let of_height =
            |height: u32| (8..32).map(move |eighths| UVec2::new(eighths * height / 8 + ROW_PADDING, height));
        heights.flat_map(of_height).filter(|size| size.x <= self.most.x)
    }

    /// The size for a frame whose faces take this much, if it is a new one. The atlas shrinks only in a frame that
    /// `draws` a face anyway, so a picture at rest never does.
    pub fn follow(&mut self, census: &Census, draws: bool) -> Option<UVec2> {
        let roomy = self.sizes().filter(|&size| census.fits(size, FRESH));
        let fresh = roomy.min_by_key(|size| size.element_product()).unwrap_or(self.most);
        let stays = self.size.is_some_and(|size| {
            let is_too_large = size.element_product() >= WORTH_SHRINKING * fresh.element_product();
            self.frames_too_large = if is_too_large { self.frames_too_large.saturating_add(1) } else { 0 };
            let shrinks = draws && self.frames_too_large > FRAMES_BEFORE_SHRINKING;
            !shrinks && (size == self.most || census.fits(size, FULL))
        });
        (!stays).then(|| *self.size.insert(fresh))
    }

    /// The most that the cache of an atlas of this size may take.
    pub fn cache_for(&self, atlas: UVec2) -> UVec2 {
        let spare = self.with_cache - atlas.element_product();
        atlas.with_x(atlas.x.min(spare / atlas.y / SMALLEST * SMALLEST))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_atlas_always_holds_its_faces_and_shrinks_only_late_and_while_drawing() {
        let most = UVec2::new(8208, 4096);
        let room = AtlasRoom { largest: most, with_cache: most.element_product() };
        for seed in 0..50 {
            let (mut rng, mut extent, mut size) = (fastrand::Rng::with_seed(seed), Extent::new(room), UVec2::ZERO);
            for _ in 0..20 {
                let largest = rng.u32(1..8);
                let slots = Vec::from_iter((0..rng.usize(0..25)).map(|_| SMALLEST << rng.u32(0..largest)));
                let census = Census::of(slots);
                let new = extent.follow(&census, true).unwrap_or(size);
                assert!(new == size || !census.fits(size, FULL) || size == UVec2::ZERO, "seed {seed}");
                assert!(new.cmple(most).all() && census.fits(new, 1.0), "seed {seed}");
                size = new;
            }
            assert!((0..200).all(|_| extent.follow(&Census::of([16]), false).is_none()));
            assert!(extent.follow(&Census::of([16]), true).unwrap().max_element() < 512, "seed {seed}");
        }
    }
}
