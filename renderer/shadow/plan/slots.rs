//! A buddy allocator of squares whose sides are powers of two.

use std::collections::BTreeSet;

use glam::UVec2;

/// The least and greatest side of a slot.
pub(super) const SMALLEST: u32 = 16;
pub(super) const LARGEST: u32 = 4096;
const ORDERS: usize = LARGEST.ilog2() as usize + 1;

/// Its origin is a multiple of its side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot {
    pub origin: UVec2,
    pub side: u32,
}

pub(super) struct Slots {
    size: UVec2,
    /// For each log₂ of a side, the (y, x) of each free square.
    free: [BTreeSet<(u32, u32)>; ORDERS],
}

impl Slots {
    /// Both sides must be multiples of [`SMALLEST`].
    pub fn new(size: UVec2) -> Self {
        let mut slots = Self { size, free: Default::default() };
        for y in (0..size.y).step_by(LARGEST as usize) {
            for x in (0..size.x).step_by(LARGEST as usize) {
                slots.add_what_fits(Slot { origin: UVec2::new(x, y), side: LARGEST });
            }
        }
        slots
    }

    fn add_what_fits(&mut self, slot: Slot) {
        if (slot.origin + slot.side).cmple(self.size).all() {
            self.insert(slot);
        } else if slot.origin.cmplt(self.size).all() && slot.side > SMALLEST {
            quarters(slot).into_iter().for_each(|quarter| self.add_what_fits(quarter));
        }
    }

    fn insert(&mut self, slot: Slot) {
        self.free[slot.side.ilog2() as usize].insert((slot.origin.y, slot.origin.x));
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Splits the smallest free square that will do.
    pub fn take(&mut self, side: u32) -> Option<Slot> {
        let order = (side.ilog2() as usize..ORDERS).find(|&order| !self.free[order].is_empty())?;
        let (y, x) = self.free[order].pop_first()?;
        let mut slot = Slot { origin: UVec2::new(x, y), side: 1 << order };
        while slot.side > side {
            let [first, rest @ ..] = quarters(slot);
            rest.into_iter().for_each(|quarter| self.insert(quarter));
            slot = first;
        }
        Some(slot)
    }

    pub fn give_back(&mut self, slot: Slot) {
        self.insert(slot);
        let parent = Slot { origin: slot.origin & !(2 * slot.side - 1), side: 2 * slot.side };
        let siblings = quarters(parent).map(|quarter| (quarter.origin.y, quarter.origin.x));
        let free = &mut self.free[slot.side.ilog2() as usize];
        if parent.side <= LARGEST && siblings.iter().all(|sibling| free.contains(sibling)) {
            siblings.iter().for_each(|sibling| _ = free.remove(sibling));
            self.give_back(parent);
        }
    }
}

/// Whether slots of these sides would all fit in `share` of an empty atlas of this size, if taken largest first.
pub(super) fn could_hold(size: UVec2, sides: impl Iterator<Item = u32>, share: f64) -> bool {
    let mut areas = [0; ORDERS];
    sides.for_each(|side| areas[side.ilog2() as usize] += u64::from(side).pow(2));
    let room = |order: usize| (size >> order as u32).as_u64vec2().element_product() << (2 * order);
    (0..ORDERS).all(|order| areas[order..].iter().sum::<u64>() <= room(order))
        && areas.iter().sum::<u64>() as f64 <= share * room(0) as f64
}

fn quarters(slot: Slot) -> [Slot; 4] {
    let side = slot.side / 2;
    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| Slot { origin: slot.origin + corner * side, side })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Rect;

    #[test]
    fn slots_never_overlap_and_all_come_back() {
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let size = UVec2::new(rng.u32(1..600), rng.u32(1..600)) * SMALLEST;
            let (mut slots, mut taken) = (Slots::new(size), Vec::<Slot>::new());
            let rect = |slot: &Slot| Rect::at(slot.origin, UVec2::splat(slot.side));
            for _ in 0..400 {
                if rng.u8(0..3) == 0 && !taken.is_empty() {
                    slots.give_back(taken.swap_remove(rng.usize(0..taken.len())));
                } else if let Some(slot) = slots.take(SMALLEST << rng.u32(0..9)) {
                    assert!(rect(&slot).max.cmple(size).all() && slot.origin % slot.side == UVec2::ZERO, "seed {seed}");
                    assert!(taken.iter().all(|other| !rect(other).overlaps(rect(&slot))), "seed {seed}");
                    taken.push(slot);
                }
            }
            taken.into_iter().for_each(|slot| slots.give_back(slot));
            assert_eq!(slots.free, Slots::new(size).free, "seed {seed}");
        }
    }

    #[test]
    fn could_hold_says_whether_taking_the_largest_first_succeeds() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut slots = Slots::new(UVec2::new(rng.u32(1..40), rng.u32(1..40)) * SMALLEST);
            let mut sides = Vec::from_iter((0..rng.usize(0..20)).map(|_| SMALLEST << rng.u32(0..5)));
            sides.sort_by_key(|&side| std::cmp::Reverse(side));
            let promised = could_hold(slots.size(), sides.iter().copied(), 1.0);
            assert_eq!(sides.iter().all(|&side| slots.take(side).is_some()), promised, "seed {seed}");
        }
    }
}
