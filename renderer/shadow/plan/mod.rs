//! Plans a frame's faces on the CPU: which are needed, how large, where, and what must be drawn into them.
//! It knows nothing of Vulkan, and needs nothing back from the device.

mod changes;
mod demand;
mod extent;
mod face;
mod held;
mod jobs;
mod lens;
mod nearest;
mod sizes;
mod slots;
mod source;
mod usage;
mod walled;

use std::sync::{Arc, Weak};

use glam::{DVec3, UVec2, Vec2};

use changes::Changes;
use demand::Demand;
use held::{Held, Holdings, Need, SetId};
pub use jobs::{FaceJob, LightJobs};
use lens::Optics;
pub(super) use lens::SPOT_FACE;
use nearest::NearestCasters;
use source::{Setting, Source};
pub(super) use usage::Usage;
pub use usage::{FaceResolution, SideLimit};

use super::budget::AtlasRoom;
use super::{ShadowSettings, ShadowStats};
use crate::error::{Limit, Result};
use crate::scene::{LightId, LightKind, Scene, SceneIndex, Viewpoint, Walls};
use crate::shaders::{ENDLESS_M, FaceData, LightData, MAX_LIGHTS};
use crate::space::Aabb;

/// The record of a face that is not in the atlas.
const ABSENT: FaceData = FaceData {
    centre: Vec2::splat(4.0),
    middle: Vec2::ZERO,
    half_size: 4.0,
    half_covered: 2.0,
    scale: 2.0,
    inverse_near: 0.0,
};

/// What the planner decided for one frame of one view.
pub(super) struct Decisions {
    /// Those that reach the view.
    pub light_ids: Vec<LightId>,
    pub lights: Vec<LightData>,
    pub faces: Vec<FaceData>,
    /// For the lights that have any.
    pub jobs: Vec<LightJobs>,
    /// Whether the faces are in a new atlas. The old one stays as it is, for the other views' masks.
    pub is_new_atlas: bool,
    /// The most that the cache may take, and the part that is in use if any is.
    pub cache: (UVec2, Option<UVec2>),
    /// Roughly how many lights reach a pixel, in the mean.
    pub lights_per_pixel: f32,
    /// The faces that the view uses. They stay pinned for as long as it keeps this.
    pub usage: Arc<Usage>,
    pub stats: ShadowStats,
}

/// What one view asks for.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub scene: &'a Scene,
    pub viewpoint: &'a Viewpoint,
    pub receivers: &'a [Aabb],
    pub settings: &'a ShadowSettings,
}

/// It serves all the views that share an atlas.
pub(super) struct Planner {
    holdings: Holdings,
    changes: Changes,
    nearest: NearestCasters,
    /// That of each view's last frame.
    usages: Vec<Weak<Usage>>,
}

impl Planner {
    pub fn new(room: AtlasRoom) -> Self {
        let (changes, nearest, usages) = Default::default();
        Self { holdings: Holdings::new(room), changes, nearest, usages }
    }

    /// The view must have dropped its last usage. The caller must carry the plan out, or drop the planner.
    pub fn plan(&mut self, request: Request) -> Result<Decisions> {
        let (Request { scene, viewpoint, receivers, settings }, index) = (request, request.scene.index());
        self.changes.update(scene, &index);
        self.nearest.forget_near(&self.changes, scene);
        let mut sources = self.sources_in_view(request, &index)?;
        let walls = if settings.shortcuts.culling { Walls::around(scene, &index, viewpoint) } else { Walls::default() };
        let walled_off_lights = walled::mark(&mut sources, &walls, receivers);
        let (demands, lights_per_pixel) = demand::survey(&sources, viewpoint, receivers);

        self.holdings.release(|id, _, _| scene.light(id).is_none());
        self.pin();
        let mut needs = Vec::new();
        let sets = sources.iter().zip(&demands).map(|(source, demands)| {
            source.casts_shadow.then(|| self.note_needs(source, demands, settings, &mut needs))
        });
        let sets = Vec::from_iter(sets);
        let is_new_atlas = self.holdings.allocate(&needs, settings.quality.preset().detail)?;

        let (Holdings { sets: all, cache, .. }, mut faces_drawn) = (&mut self.holdings, 0);
        // If the cache cannot hold all, it saves the most triangles by holding small faces.
        let mut all = Vec::from_iter(all);
        all.sort_by_cached_key(|(_, held)| held.faces.iter().flatten().map(|face| face.side).max());
        let jobs = all.into_iter().map(|(&(id, _), held)| {
            let jobs = jobs::bring_up_to_date(id, held, &self.changes, cache);
            faces_drawn += jobs.faces.iter().filter(|job| held.used & 1 << job.index != 0).count() as u64;
            jobs
        });
        let mut jobs = Vec::from_iter(jobs.filter(|light| !light.faces.is_empty()));
        jobs.sort_by_cached_key(|light| light.number);
        self.holdings.release(|_, is_wanted, face| !is_wanted && !face.drawn);
        self.holdings.sets.retain(|_, held| held.faces.iter().any(Option::is_some));

        let mut faces = Vec::new();
        let record = |(source, set): (&Source, Option<SetId>)| (source.id, self.record_of(source, set, &mut faces));
        let (light_ids, lights) = sources.iter().zip(sets).map(record).unzip();
        let usage = Arc::new(Usage::new(&self.holdings, &needs));
        self.usages.push(Arc::downgrade(&usage));
        let stats = ShadowStats {
            shadowed_lights: faces.len() as u64 / 6,
            walled_off_lights,
            faces_drawn,
            faces_cached: needs.len() as u64 - faces_drawn,
            texels_drawn: jobs.iter().flat_map(|light| &light.faces).map(|face| face.changed.area()).sum(),
            ..ShadowStats::default()
        };
        let cache = (self.holdings.cache.size(), self.holdings.cache_in_use());
        Ok(Decisions { light_ids, lights, faces, jobs, is_new_atlas, cache, lights_per_pixel, usage, stats })
    }

    fn sources_in_view(&mut self, request: Request, index: &SceneIndex) -> Result<Vec<Source>> {
        let (Request { scene, viewpoint, receivers, settings }, frustum) = (request, request.viewpoint.frustum());
        let in_view = Vec::from_iter(scene.lights().enumerate().filter(|(_, (_, light))| {
            let reach = Aabb::around(light.position, DVec3::splat(light.range_m.min(ENDLESS_M).into()));
            let everywhere = matches!(light.kind, LightKind::Directional { .. });
            (light.color * light.intensity).max_element() > 0.0 && (everywhere || frustum.touches(&reach))
        }));
        if in_view.len() > MAX_LIGHTS as usize {
            return Err(Limit::Lights { count: in_view.len(), most: MAX_LIGHTS as usize }.into());
        }
        let world = receivers.iter().copied().fold(index.bounds(), Aabb::union);
        let setting = Setting { scene, index, eye: viewpoint.eye, world, quality: settings.quality };
        let source = |(number, (id, light))| Source::new(number, id, light, setting, &mut self.nearest);
        Ok(in_view.into_iter().map(source).collect())
    }

    /// Starts a frame in which no face is used yet, and those of the other views are pinned.
    fn pin(&mut self) {
        self.holdings
            .sets
            .values_mut()
            .for_each(|held| (held.used, held.pins, held.serving) = (0, [None; 6], [0, held.serving[0]]));
        self.usages.retain(|usage| usage.strong_count() > 0);
        for usage in self.usages.iter().filter_map(Weak::upgrade) {
            for need in usage.needs() {
                if let Some(held) =
                    self.holdings.sets.get_mut(&need.set).filter(|held| held.faces[need.index].is_some())
                {
                    held.serving[0] |= 1 << need.index;
                    held.pins[need.index] = Some(need.side.max(held.pins[need.index].unwrap_or(0.0)));
                }
            }
        }
    }

    /// Another view's set of the light's faces if that will do, or else one that no other view uses.
    fn choose_set(&self, source: &Source, demands: &[Demand; 6], detail: f32) -> SetId {
        let suits = |held: &Held, index: usize| {
            let (Some(pin), Some(face), demand) = (held.pins[index], &held.faces[index], &demands[index]) else {
                return true;
            };
            !demand.is_used()
                || (demand.window(source.lens.whole(), Some(face.window)) == face.window
                    && detail * demand.side(face.window) < sizes::KEPT.end * pin.max(face.side as f32))
        };
        // A sun's lens depends on the view, and any other only on the scene.
        let is_alike = |held: &Held| held.lens == source.lens || held.lens.sun_m().or(source.lens.sun_m()).is_none();
        let sets = || self.holdings.sets.range((source.id, 0)..=(source.id, u32::MAX));
        let shared =
            sets().find(|(_, held)| held.is_pinned() && is_alike(held) && (0..6).all(|index| suits(held, index)));
        let chosen = shared.or_else(|| sets().find(|(_, held)| !held.is_pinned()));
        chosen.map_or_else(|| (source.id, sets().last().map_or(0, |(set, _)| set.1 + 1)), |(set, _)| *set)
    }

    /// Marks the light's faces that are in use, and lists each with the side that it deserves.
    fn note_needs(
        &mut self,
        source: &Source,
        demands: &[Demand; 6],
        settings: &ShadowSettings,
        needs: &mut Vec<Need>,
    ) -> SetId {
        let (lens, detail, first) = (source.lens, settings.quality.preset().detail, needs.len());
        let set = self.choose_set(source, demands, detail);
        let held = self.holdings.sets.entry(set).or_insert_with(|| Held::new(lens));
        held.moved = std::mem::replace(&mut held.lens, lens) != lens;
        (held.number, held.trims) = (source.number, source.trims);
        if held.moved || !settings.shortcuts.caching {
            held.faces.iter_mut().flatten().for_each(|face| face.drawn = false);
        }
        let every_face = match lens.optics {
            Optics::Cube => 0b11_1111,
            Optics::Spot(..) => 1 << SPOT_FACE,
            Optics::Sun(..) => 0,
        };
        for (index, demand) in demands.iter().enumerate() {
            if demand.is_used() || (!settings.shortcuts.culling && every_face & 1 << index != 0) {
                let current = held.settled(index).map(|face| face.window);
                let window = held.pins[index].and(current).unwrap_or_else(|| demand.window(lens.whole(), current));
                held.used |= 1 << index;
                held.serving[0] |= u32::from(demand.is_used()) << index;
                let unlimited_side = detail * demand.unlimited_side(window);
                needs.push(Need { set, index, window, side: detail * demand.side(window), unlimited_side });
            }
        }
        // A cascade serves all that falls in it, so it may not be coarser than the next.
        for finer in (first..needs.len()).rev().skip(1).filter(|_| lens.sun_m().is_some()) {
            let (next, need) = (needs[finer + 1], &mut needs[finer]);
            need.side = need.side.max(next.side * need.window.half / next.window.half);
        }
        set
    }

    /// The light's record. Its faces' records are added to `faces`.
    fn record_of(&self, source: &Source, set: Option<SetId>, faces: &mut Vec<FaceData>) -> LightData {
        let held = set.and_then(|set| self.holdings.sets.get(&set));
        let Some(held) = held.filter(|held| held.used != 0) else { return source.data };
        let in_use = |index: usize| held.faces[index].as_ref().filter(|_| held.used & 1 << index != 0);
        faces.extend((0..6).map(|index| in_use(index).map_or(ABSENT, |face| face.data(&held.lens))));
        LightData { first_face: faces.len() as u32 - 6, cascades: held.used.count_ones(), ..source.data }
    }
}
