//! The clears, copies and draws that bring one light's faces up to date.

use glam::UVec2;

use super::Held;
use super::casters::{CasterKey, Culler};
use super::changes::Changes;
use super::face::{Face, Repair};
use super::lens::{Lens, Optics, faces_in};
use super::slots::Slots;
use crate::batch::Batcher;
use crate::scene::{LightId, Scene, SceneIndex};
use crate::shaders::CasterParams;
use crate::space::Rect;

const FACE_NAMES: [&str; 6] = ["face +X", "face -X", "face +Y", "face -Y", "face +Z", "face -Z"];

const CASCADE_NAMES: [&str; 6] = ["cascade 0", "cascade 1", "cascade 2", "cascade 3", "cascade 4", "cascade 5"];

pub(super) fn face_name(lens: &Lens, index: usize) -> &'static str {
    match lens.optics {
        Optics::Cube => FACE_NAMES[index],
        Optics::Spot(..) => "spot face",
        Optics::Sun(..) => CASCADE_NAMES[index],
    }
}

/// What to do to one face, in the order of the fields from `clears` on.
pub(in crate::shadow) struct FaceUpdate {
    pub light: LightId,
    pub name: &'static str,
    pub params: CasterParams,
    pub region: Rect,
    pub slot_side: u32,
    /// No texel outside it changes.
    pub changed: Rect,
    pub clears: bool,
    pub resting: Batcher<CasterKey>,
    /// From the atlas to the cache.
    pub save: Option<(Rect, UVec2)>,
    /// From the cache to the atlas.
    pub restore: Option<(Rect, UVec2)>,
    pub moving: Batcher<CasterKey>,
}

impl FaceUpdate {
    fn new(light: LightId, lens: &Lens, index: usize, face: &Face, changed: Option<Rect>) -> Self {
        Self {
            light,
            name: face_name(lens, index),
            params: CasterParams {
                near_m: lens.near_m(),
                radius_m: lens.radius_m,
                sun_m: lens.sun_m().unwrap_or(0.0),
                centre: face.guarded_window().centre,
                tangent: face.guarded_window().half,
                cuts: lens.cuts.turned(lens.basis(index).view_from_relative()),
            },
            region: face.rect(),
            slot_side: face.slot.side,
            changed: changed.unwrap_or(face.rect()),
            clears: changed.is_none(),
            resting: Batcher::default(),
            save: None,
            restore: None,
            moving: Batcher::default(),
        }
    }

    /// Gives the face a place in the cache and saves it there, unless it has one. False if the cache is full.
    fn back(&mut self, face: &mut Face, cache: &mut Slots) -> bool {
        if face.backing.is_none() {
            face.backing = cache.take(face.slot.side);
            self.save = face.backing.map(|slot| (face.rect(), slot.origin));
        }
        face.backing.is_some()
    }
}

pub(super) struct Updater<'a> {
    pub scene: &'a Scene,
    pub index: &'a SceneIndex,
    pub changes: &'a Changes,
    pub cache: &'a mut Slots,
    pub culling: bool,
}

impl Updater<'_> {
    /// Leaves every face that is in use up to date, and marks the others that are not.
    pub fn update(&mut self, light: LightId, held: &mut Held) -> [Option<FaceUpdate>; 6] {
        let lens = held.lens;
        let near = self.changes.within(|bounds| lens.in_range(bounds));
        let culler = Culler::new(self.scene, &lens, &held.faces, self.culling);
        let (mut updates, mut redrawn) = ([const { None }; 6], 0);
        for (index, face) in held.faces.iter_mut().enumerate() {
            let Some(face) = face else { continue };
            let (repair, used) = (face.review(&lens, index, &near, self.changes), held.used & 1 << index != 0);
            match repair {
                Repair::None if face.movers.iter().all(|&(id, _)| !self.changes.is_moving(id)) => {
                    face.settle(self.cache)
                }
                Repair::None => {}
                Repair::Movers(changed) if used => {
                    updates[index] =
                        self.repair(FaceUpdate::new(light, &lens, index, face, Some(changed)), &culler, index, face);
                }
                _ => {}
            }
            if !matches!(repair, Repair::None) && updates[index].is_none() {
                face.settle(self.cache);
                face.drawn = used;
                redrawn |= u32::from(used) << index;
                updates[index] = used.then(|| FaceUpdate::new(light, &lens, index, face, None));
            }
        }
        if redrawn != 0 {
            self.redraw(&culler, held, redrawn, &mut updates);
        }
        updates
    }

    fn repair(&mut self, mut update: FaceUpdate, culler: &Culler, index: usize, face: &mut Face) -> Option<FaceUpdate> {
        let changed = update.changed;
        update.restore = face
            .backing
            .map(|slot| (Rect::at(slot.origin + (changed.min - face.slot.origin), changed.size()), changed.min));
        update.back(face, self.cache).then_some(())?;
        for (id, _) in face.movers.iter().filter(|(_, rect)| rect.overlaps(changed)) {
            culler.cull(*id, 1 << index, |_, key, triangles, placement| update.moving.add(key, triangles, placement));
        }
        Some(update)
    }

    fn redraw(&mut self, culler: &Culler, held: &mut Held, faces: u32, updates: &mut [Option<FaceUpdate>; 6]) {
        let lens = culler.lens;
        self.index.query(
            |bounds| !self.culling || lens.in_range(bounds),
            |placed| {
                let instance = &self.scene.instances[placed.id];
                if !instance.is_caster(self.scene) {
                    return;
                }
                // A light that moves will redraw everything in the next frame too.
                let mut layered = 0;
                for index in faces_in(faces).filter(|_| !held.moved && self.changes.is_moving(placed.id)) {
                    if let (Some(face), Some(update)) = (&mut held.faces[index], &mut updates[index])
                        && let Some(rect) = face.footprint(lens, index, &placed.bounds)
                        && update.back(face, self.cache)
                    {
                        face.movers.push((placed.id, rect));
                        layered |= 1 << index;
                    }
                }
                culler.cull(placed.id, faces, |index, key, triangles, placement| {
                    let update = updates[index].as_mut().expect("a redrawn face has an update");
                    let layer = if layered & 1 << index == 0 { &mut update.resting } else { &mut update.moving };
                    layer.add(key, triangles, placement);
                });
            },
        );
    }
}
