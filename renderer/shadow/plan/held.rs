//! The faces that the atlas holds, and finding each a slot.
//!
//! Views share a light's faces where those suit them all. Where they do not, the light has several sets of faces. A
//! face that another view's last frame used is pinned: it keeps its texels, so that view's mask stays readable.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::UVec2;

use super::extent::Extent;
use super::face::Face;
use super::lens::Lens;
use super::sizes;
use super::slots::{Census, Slots};
use crate::atlas::Window;
use crate::error::{Limit, Result};
use crate::scene::LightId;
use crate::shadow::budget::AtlasRoom;

/// Pinned faces keep their sides while they would get within this factor of them. Past it, the atlas is made anew.
const PINNED_SLACK: u32 = 2;

/// A light, and the number of one of its sets of faces.
pub(super) type SetId = (LightId, u32);

/// One set of a light's faces. Those that go out of use stay until their room is needed.
pub(super) struct Held {
    pub lens: Lens,
    /// Whether the lens changed in this frame.
    pub moved: bool,
    /// The light's position in [`Scene::lights`](crate::scene::Scene::lights).
    pub number: usize,
    pub trims: bool,
    /// A bit for each face that this frame uses.
    pub used: u32,
    /// A bit for each face that some view's receivers fall on, in this frame and in the last. Only a face that has
    /// served all along keeps a side and a window that it would not get afresh.
    pub serving: [u32; 2],
    /// For each pinned face, the greatest side that it deserves in another view.
    pub pins: [Option<f32>; 6],
    pub faces: [Option<Face>; 6],
}

/// A face that a frame uses.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub set: SetId,
    pub index: usize,
    pub window: Window,
    /// The side that it deserves.
    pub side: f32,
    /// That, were there no limit on texels to a pixel.
    pub unlimited_side: f32,
}

pub(super) struct Holdings {
    extent: Extent,
    pub atlas: Slots,
    pub cache: Slots,
    pub sets: BTreeMap<SetId, Held>,
}

/// A face with the side that it gets.
#[derive(Clone, Copy)]
struct Sized {
    set: SetId,
    index: usize,
    window: Window,
    side: u32,
}

impl Held {
    pub fn new(lens: Lens) -> Self {
        Self {
            lens,
            moved: false,
            number: 0,
            trims: false,
            used: 0,
            serving: [0; 2],
            pins: [None; 6],
            faces: Default::default(),
        }
    }

    pub fn is_pinned(&self) -> bool {
        self.pins.iter().any(Option::is_some)
    }

    /// The face, if it is to keep what it has for as long as that will do.
    pub fn settled(&self, index: usize) -> Option<&Face> {
        self.faces[index].as_ref().filter(|_| self.serving[1] & 1 << index != 0 || self.pins[index].is_some())
    }

    fn is_wanted(&self, index: usize) -> bool {
        self.used & 1 << index != 0 || self.pins[index].is_some()
    }
}

impl Holdings {
    pub fn new(room: AtlasRoom) -> Self {
        let [atlas, cache] = [UVec2::ZERO; 2].map(Slots::new);
        Self { extent: Extent::new(room), atlas, cache, sets: BTreeMap::new() }
    }

    /// Frees each face that `unwanted` picks. It is told whether some view uses the face.
    pub fn release(&mut self, unwanted: impl Fn(LightId, bool, &Face) -> bool) {
        for (&(id, _), held) in &mut self.sets {
            for index in 0..6 {
                let is_wanted = held.is_wanted(index);
                if let Some(face) = held.faces[index].take_if(|face| unwanted(id, is_wanted, face)) {
                    face.free(&mut self.atlas, &mut self.cache);
                }
            }
        }
    }

    /// Gives a slot to every face that is needed or pinned, and moves as few others as it can. Returns whether that
    /// took a new atlas.
    pub fn allocate(&mut self, needs: &[Need], detail: f32) -> Result<bool> {
        let (mut sized, keeps_pins) = self.choose_sides(needs, detail)?;
        sized.sort_by_key(|face| Reverse(face.side));
        let mut draws = needs.is_empty();
        for &Sized { set, index, window, side } in &sized {
            let held = self.sets.get_mut(&set).expect("a face that is sized has a set");
            if let Some(face) = held.faces[index].take_if(|face| (face.side, face.window) != (side, window)) {
                face.free(&mut self.atlas, &mut self.cache);
            }
            draws |= held.used & 1 << index != 0 && !held.faces[index].as_ref().is_some_and(|face| face.drawn);
        }
        let new_size = self.extent.follow(&Census::of(sized.iter().map(|face| face.side)), draws);
        if keeps_pins && new_size.is_none() && self.place(&sized) {
            return Ok(false);
        }
        let size = new_size.unwrap_or(self.atlas.size());
        self.sets.values_mut().for_each(|held| held.faces = Default::default());
        (self.atlas, self.cache) = (Slots::new(size), Slots::new(self.extent.cache_for(size)));
        assert!(self.place(&sized), "the sides were chosen to fit when taken largest first");
        Ok(true)
    }

    /// Also says whether every pinned face keeps its side.
    fn choose_sides(&self, needs: &[Need], detail: f32) -> Result<(Vec<Sized>, bool)> {
        let mut needs = needs.to_vec();
        for (&set, held) in self.sets.iter().filter(|(_, held)| held.is_pinned()) {
            let others = (0..6).filter(|index| held.used & 1 << index == 0);
            needs.extend(others.filter_map(|index| {
                let (side, window) = (held.pins[index]?, held.faces[index].as_ref()?.window);
                Some(Need { set, index, window, side, unlimited_side: side })
            }));
        }
        let state = |need: &Need| {
            let held = &self.sets[&need.set];
            let (pin, has) = (held.pins[need.index], held.settled(need.index).map(|face| face.side));
            ((need.side.max(pin.unwrap_or(0.0)), has), pin.and(has))
        };
        let (wishes, pinned): (Vec<_>, Vec<_>) = needs.iter().map(state).unzip();
        let fair =
            sizes::choose(&wishes, self.extent.most, detail).ok_or(Limit::BudgetForFaces { faces: needs.len() })?;
        let kept = Vec::from_iter(pinned.iter().zip(&fair).map(|(pinned, &fair)| pinned.unwrap_or(fair)));
        let is_near = |(&a, &b): (&u32, &u32)| a.max(b) <= PINNED_SLACK * a.min(b);
        let keeps_pins = kept == fair
            || (kept.iter().zip(&fair).all(is_near) && Census::of(kept.iter().copied()).fits(self.extent.most, 1.0));
        let sized = |(Need { set, index, window, .. }, side)| Sized { set, index, window, side };
        Ok((needs.into_iter().zip(if keeps_pins { kept } else { fair }).map(sized).collect(), keeps_pins))
    }

    /// `sized` is from the largest. False if pinned faces are in the way.
    fn place(&mut self, sized: &[Sized]) -> bool {
        let mut has_unwanted = true;
        for &Sized { set, index, window, side } in sized {
            while self.sets[&set].faces[index].is_none() {
                if let Some(slot) = self.atlas.take(side) {
                    self.sets.get_mut(&set).expect("it was just read").faces[index] =
                        Some(Face::new(slot, side, window));
                } else if std::mem::take(&mut has_unwanted) {
                    self.release(|_, is_wanted, _| !is_wanted);
                } else if !self.clear_square(side.next_power_of_two()) {
                    return false;
                }
            }
        }
        true
    }

    /// Frees the square of this side that holds the least area of smaller faces. Those are still to be placed, and so
    /// get new slots. False if there is none.
    fn clear_square(&mut self, side: u32) -> bool {
        let (mut costs, squares) = (BTreeMap::new(), self.atlas.size() / side);
        for held in self.sets.values() {
            for (face, pin) in held.faces.iter().zip(held.pins).filter_map(|(face, pin)| Some((face.as_ref()?, pin))) {
                let stays = pin.is_some() || face.side.next_power_of_two() >= side;
                let (cost, last) =
                    (if stays { u32::MAX } else { face.side.pow(2) }, face.slot.origin + face.slot.side - 1);
                // A face that lies in more than four squares shares none with a smaller face.
                for corner in [face.slot.origin, last, last.with_x(face.slot.origin.x), last.with_y(face.slot.origin.y)]
                {
                    let total: &mut u32 = costs.entry((corner / side).to_array()).or_default();
                    *total = total.saturating_add(cost);
                }
            }
        }
        costs.retain(|&square, cost| *cost < u32::MAX && UVec2::from(square).cmplt(squares).all());
        let Some((&square, _)) = costs.iter().min_by_key(|(_, cost)| **cost) else { return false };
        self.release(|_, _, face| face.slot.origin / side == square.into());
        true
    }

    /// The part of the cache that is in use, if any is.
    pub fn cache_in_use(&self) -> Option<UVec2> {
        let backings = self.sets.values().flat_map(|held| held.faces.iter().flatten()).filter_map(|face| face.backing);
        backings.map(|slot| slot.origin + slot.side).reduce(UVec2::max)
    }
}
