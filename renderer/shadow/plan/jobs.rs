//! The clears, copies and draws that bring one light's faces up to date. A job names no mesh: whoever draws it finds
//! the casters that its face sees.

use glam::{DVec3, UVec2};

use super::changes::Changes;
use super::face::{Face, Repair};
use super::held::Held;
use super::lens::Lens;
use super::slots::Slots;
use crate::atlas::{PlacedFace, Region, Window};
use crate::scene::{InstanceId, LightId};
use crate::space::Rect;

/// What to do to one face.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FaceJob {
    /// Which of its light's six faces or cascades it is. A narrow spot's is 4.
    pub index: usize,
    /// Its texels, which are also the viewport and the scissor.
    pub region: Region,
    /// What the region's covered texels see.
    pub window: Window,
    /// Whether to clear the region, and draw every caster but the `movers`.
    pub clears: bool,
    /// The casters to draw last, over what the cache holds of the others.
    pub movers: Vec<InstanceId>,
    /// No texel outside it changes.
    pub(in crate::shadow) changed: Rect,
    /// From the atlas to the cache, before the movers are drawn.
    pub(in crate::shadow) save: Option<(Rect, UVec2)>,
    /// From the cache to the atlas, after that.
    pub(in crate::shadow) restore: Option<(Rect, UVec2)>,
}

/// The jobs of one light.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LightJobs {
    /// The light.
    pub light: LightId,
    /// Its position in [`Scene::lights`](crate::scene::Scene::lights).
    pub number: usize,
    /// The origin of the relative positions that its faces' matrices take.
    pub position: DVec3,
    /// Whether some caster may be inside the light or beyond a section plane, where it blocks nothing.
    pub trims: bool,
    /// In the order of their indices.
    pub faces: Vec<FaceJob>,
    pub(in crate::shadow) lens: Lens,
}

impl LightJobs {
    /// The matrices of one of its jobs.
    pub fn placed(&self, job: &FaceJob) -> PlacedFace {
        self.lens.placed(job.index, job.region, job.window)
    }
}

impl FaceJob {
    fn new(index: usize, face: &Face, changed: Option<Rect>) -> Self {
        Self {
            index,
            region: face.region(),
            window: face.covered_window(),
            changed: changed.unwrap_or(face.rect()),
            clears: changed.is_none(),
            save: None,
            restore: None,
            movers: Vec::new(),
        }
    }

    /// The corner and the size of the only texels that the job changes.
    pub fn changed(&self) -> (UVec2, UVec2) {
        (self.changed.min, self.changed.size())
    }

    pub(in crate::shadow) fn rect(&self) -> Rect {
        Rect::at(self.region.origin, UVec2::splat(self.region.size))
    }

    /// What the whole region sees.
    pub(in crate::shadow) fn guarded_window(&self) -> Window {
        Window { half: self.window.half * self.region.tangent(), ..self.window }
    }

    /// Gives the face a place in the cache and saves it there, unless it has one. False if the cache is full.
    fn back(&mut self, face: &mut Face, cache: &mut Slots) -> bool {
        if face.backing.is_none() {
            face.backing = cache.take(face.side);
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
            // Another view's face is repaired now, as this frame's changes will be forgotten when that view plans.
            Repair::Movers(changed) if used || held.pins[index].is_some() => {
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
    held.moved = false;
    // This view has not looked at what is near a light whose faces only another view uses.
    let trims = held.trims || held.used == 0;
    LightJobs { light, number: held.number, position: lens.position, trims, faces: jobs, lens }
}
