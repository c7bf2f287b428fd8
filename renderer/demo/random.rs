//! Random numbers that are the same on every machine and in every release.

use std::ops::Range;

/// SplitMix64 [Steele, Lea and Flood 2014], holding its seed.
pub(super) struct Random(pub u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn within(&mut self, range: Range<f32>) -> f32 {
        let share = (self.bits() >> 40) as f32 / (1 << 24) as f32;
        range.start + (range.end - range.start) * share
    }

    pub fn vector(&mut self, range: Range<f32>) -> glam::Vec3 {
        [(); 3].map(|()| self.within(range.clone())).into()
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.bits() % items.len() as u64) as usize]
    }
}
