//! A buddy allocator of squares whose sides are of the form 2ⁿ or 3·2ⁿ. One of the second form takes three quarters of
//! the width of a square of the first, and leaves the seven sixteenths beside it free for smaller ones.

use std::collections::BTreeSet;

use glam::UVec2;

/// The least and greatest side of a slot.
pub(super) const SMALLEST: u32 = 16;
pub(super) const LARGEST: u32 = 4096;
const ORDERS: usize = LARGEST.ilog2() as usize + 1;

/// Its origin is a multiple of its side, rounded up to a power of two.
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

    pub fn take(&mut self, side: u32) -> Option<Slot> {
        let (whole, side) = (self.take_whole(side.next_power_of_two())?, side_taken(side));
        if side < whole.side {
            sixteenths(whole, side).filter(|(_, is_taken)| !is_taken).for_each(|(spare, _)| self.insert(spare));
        }
        Some(Slot { side, ..whole })
    }

    pub fn give_back(&mut self, slot: Slot) {
        if slot.side.is_power_of_two() {
            return self.give_back_whole(slot);
        }
        let whole = Slot { side: slot.side.next_power_of_two(), ..slot };
        sixteenths(whole, slot.side).filter(|(_, is_taken)| *is_taken).for_each(|(part, _)| self.give_back_whole(part));
    }

    /// Splits the smallest free square that will do.
    fn take_whole(&mut self, side: u32) -> Option<Slot> {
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

    fn give_back_whole(&mut self, slot: Slot) {
        self.insert(slot);
        let parent = Slot { origin: slot.origin & !(2 * slot.side - 1), side: 2 * slot.side };
        let siblings = quarters(parent).map(|quarter| (quarter.origin.y, quarter.origin.x));
        let free = &mut self.free[slot.side.ilog2() as usize];
        if parent.side <= LARGEST && siblings.iter().all(|sibling| free.contains(sibling)) {
            siblings.iter().for_each(|sibling| _ = free.remove(sibling));
            self.give_back_whole(parent);
        }
    }
}

/// A sixteenth that would be smaller than any slot is not worth keeping.
fn side_taken(side: u32) -> u32 {
    if side >= 3 * SMALLEST { side } else { side.next_power_of_two() }
}

/// Each with whether it lies within `side` of the origin.
fn sixteenths(whole: Slot, side: u32) -> impl Iterator<Item = (Slot, bool)> {
    let parts = quarters(whole).into_iter().flat_map(quarters);
    parts.map(move |part| (part, (part.origin - whole.origin).max_element() < side))
}

/// What some slots take from an atlas. For each log₂ of a side, it has the area of the squares of that side which are
/// split for them, and the area that they keep of those.
#[derive(Clone, Copy, Default)]
pub(super) struct Census([(u64, u64); ORDERS]);

impl Census {
    pub fn of(sides: impl IntoIterator<Item = u32>) -> Self {
        let mut census = Self::default();
        sides.into_iter().for_each(|side| census.count(side, 1));
        census
    }

    /// With one slot of another side.
    pub fn resized(mut self, from: u32, to: u32) -> Self {
        self.count(from, -1);
        self.count(to, 1);
        self
    }

    fn count(&mut self, side: u32, slots: i64) {
        let (whole, kept) = &mut self.0[side.next_power_of_two().ilog2() as usize];
        *whole = whole.wrapping_add_signed(slots * i64::from(side.next_power_of_two()).pow(2));
        *kept = kept.wrapping_add_signed(slots * i64::from(side_taken(side)).pow(2));
    }

    /// Whether they would all fit in `share` of an empty atlas of this size, if taken largest first.
    pub fn fits(&self, size: UVec2, share: f64) -> bool {
        let room = |order: usize| (size >> order as u32).as_u64vec2().element_product() << (2 * order);
        // What a slot leaves free is of use only to squares of a quarter of its width, or less.
        let denied = |order: usize| {
            (order..ORDERS).map(|at| if at < order + 2 { self.0[at].0 } else { self.0[at].1 }).sum::<u64>()
        };
        denied(0) as f64 <= share * room(0) as f64 && (0..ORDERS).all(|order| denied(order) <= room(order))
    }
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
                } else if let Some(slot) = slots.take((rng.u32(2..4) * SMALLEST / 2) << rng.u32(0..8)) {
                    assert!(
                        rect(&slot).max.cmple(size).all() && slot.origin % slot.side.next_power_of_two() == UVec2::ZERO,
                        "seed {seed}"
                    );
                    assert!(taken.iter().all(|other| !rect(other).overlaps(rect(&slot))), "seed {seed}");
                    taken.push(slot);
                }
            }
            taken.into_iter().for_each(|slot| slots.give_back(slot));
            assert_eq!(slots.free, Slots::new(size).free, "seed {seed}");
        }
    }

    #[test]
    fn a_census_says_whether_taking_the_largest_first_succeeds() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut slots = Slots::new(UVec2::new(rng.u32(1..40), rng.u32(1..40)) * SMALLEST);
            let mut sides =
                Vec::from_iter((0..rng.usize(0..20)).map(|_| (rng.u32(2..4) * SMALLEST / 2) << rng.u32(0..5)));
            sides.sort_by_key(|&side| std::cmp::Reverse(side));
            let promised = Census::of(sides.iter().copied()).fits(slots.size(), 1.0);
            assert_eq!(sides.iter().all(|&side| slots.take(side).is_some()), promised, "seed {seed}");
        }
    }
}
