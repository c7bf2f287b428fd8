//! The clears, copies and draws that bring one light's faces up to date. A job names no mesh: whoever draws it finds
//! the casters that its face sees.

use glam::UVec2;

use super::Held;
use super::changes::Changes;
use super::face::{Face, Repair};
use super::lens::Lens;
use super::slots::Slots;
use crate::atlas::Window;
use crate::scene::{InstanceId, LightId};
use crate::space::Rect;

/// What to do to one face, in the order of the fields from `clears` on.
pub(in crate::shadow) struct FaceJob {
    /// Which of its light's six faces it is.
    pub index: usize,
    pub region: Rect,
    /// What the whole region sees.
    pub window: Window,
    /// Texels for each unit of tangent.
    pub scale: f32,
    pub slot_side: u32,
    /// No texel outside it changes.
    pub changed: Rect,
    /// Whether to clear the region, and draw every caster but the `movers`.
    pub clears: bool,
    /// From the atlas to the cache.
    pub save: Option<(Rect, UVec2)>,
    /// From the cache to the atlas.
    pub restore: Option<(Rect, UVec2)>,
    /// The casters to draw last.
    pub movers: Vec<InstanceId>,
}

/// The jobs of one light.
pub(in crate::shadow) struct LightJobs {
    pub light: LightId,
    /// The light's position in [`Scene::lights`](crate::scene::Scene::lights).
    pub number: usize,
    pub lens: Lens,
    pub faces: Vec<FaceJob>,
}

impl FaceJob {
    fn new(index: usize, face: &Face, changed: Option<Rect>) -> Self {
        Self {
            index,
            region: face.rect(),
            window: face.guarded_window(),
            scale: face.scale(),
            slot_side: face.slot.side,
            changed: changed.unwrap_or(face.rect()),
            clears: changed.is_none(),
            save: None,
            restore: None,
            movers: Vec::new(),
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

    /// Restores what `changed` from the cache, and draws the movers there. `None` if the cache is full.
    fn repair(index: usize, face: &mut Face, changed: Rect, cache: &mut Slots) -> Option<Self> {
        let mut job = Self::new(index, face, Some(changed));
        let within = changed.min - face.slot.origin;
        job.restore = face.backing.map(|slot| (Rect::at(slot.origin + within, changed.size()), changed.min));
        job.movers.extend(face.movers.iter().filter(|(_, rect)| rect.overlaps(changed)).map(|(id, _)| id));
        job.back(face, cache).then_some(job)
    }
}

/// Leaves every face that is in use up to date, and marks the others that are not.
pub(super) fn bring_up_to_date(light: LightId, held: &mut Held, changes: &Changes, cache: &mut Slots) -> LightJobs {
    let (lens, mut jobs) = (held.lens, Vec::new());
    // A light that moves redraws everything, and will in the next frame too.
    let near = if held.moved { Vec::new() } else { changes.within(|bounds| lens.in_range(bounds)) };
    for (index, face) in held.faces.iter_mut().enumerate() {
        let Some(face) = face else { continue };
        let used = held.used & 1 << index != 0;
        match face.review(&lens, index, &near, changes) {
            Repair::None => {
                if face.movers.iter().all(|&(id, _)| !changes.is_moving(id)) {
                    face.settle(cache);
                }
                continue;
            }
            Repair::Movers(changed) if used => {
                if let Some(job) = FaceJob::repair(index, face, changed, cache) {
                    jobs.push(job);
                    continue;
                }
            }
            _ => {}
        }
        face.settle(cache);
        face.drawn = used;
        jobs.extend(used.then(|| FaceJob::new(index, face, None)));
    }
    if !held.moved && jobs.iter().any(|job| job.clears) {
        for (id, bounds) in changes.moving_within(|bounds| lens.in_range(bounds)) {
            for job in jobs.iter_mut().filter(|job| job.clears) {
                let face = held.faces[job.index].as_mut().expect("a job is for a held face");
                if let Some(rect) = face.footprint(&lens, job.index, bounds)
                    && job.back(face, cache)
                {
                    face.movers.push((*id, rect));
                    job.movers.push(*id);
                }
            }
        }
    }
    LightJobs { light, number: held.number, lens, faces: jobs }
}
