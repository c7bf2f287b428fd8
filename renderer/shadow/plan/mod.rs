//! Plans a frame's faces on the CPU: which are needed, how large, where, and what must be drawn into them.
//! It knows nothing of Vulkan, and needs nothing back from the device.

mod changes;
mod demand;
mod extent;
mod face;
mod jobs;
mod lens;
mod resolution;
mod sizes;
mod slots;
mod source;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::{DVec3, UVec2, Vec2};

use changes::Changes;
use extent::Extent;
use face::Face;
pub(super) use jobs::{FaceJob, LightJobs};
pub(super) use lens::{Lens, Tangents, faces_in};
use lens::{Optics, SPOT_FACE};
pub use resolution::{FaceResolution, SideLimit};
use slots::Slots;
use source::{Setting, Source};

use super::{ShadowSettings, ShadowStats};
use crate::atlas::{Layout, PlacedFace, PlacedLight, Window};
use crate::error::{Limit, Result};
use crate::scene::{LightId, LightKind, Scene, SceneIndex, Viewpoint};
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

pub(super) struct Plan {
    /// Those that reach the view.
    pub light_ids: Vec<LightId>,
    pub lights: Vec<LightData>,
    pub faces: Vec<FaceData>,
    /// For the lights that have any.
    pub jobs: Vec<LightJobs>,
    /// If it differs from the last plan's, the jobs draw every face.
    pub atlas_size: UVec2,
    /// `None` while no face has a part of the cache.
    pub cache_size: Option<UVec2>,
    pub stats: ShadowStats,
}

/// A light's faces. Those that go out of use stay until their room is needed.
struct Held {
    lens: Lens,
    /// Whether the lens changed in this frame.
    moved: bool,
    /// The light's position in [`Scene::lights`].
    number: usize,
    /// A bit for each face that this frame uses.
    used: u32,
    faces: [Option<Face>; 6],
}

/// A face that this frame uses.
#[derive(Clone, Copy)]
struct Need {
    id: LightId,
    index: usize,
    window: Window,
    /// The side that it deserves.
    side: f32,
    /// That, were there no limit on texels to a pixel.
    unlimited_side: f32,
}

pub(super) struct Planner {
    extent: Extent,
    atlas: Slots,
    cache: Slots,
    held: BTreeMap<LightId, Held>,
    changes: Changes,
    /// Those of the last plan.
    needs: Vec<Need>,
}

impl Planner {
    /// `most` is the size of the largest atlas that the budget allows.
    pub fn new(most: UVec2) -> Self {
        Self {
            extent: Extent::new(most),
            atlas: Slots::new(UVec2::ZERO),
            cache: Slots::new(UVec2::ZERO),
            held: BTreeMap::new(),
            changes: Changes::default(),
            needs: Vec::new(),
        }
    }

    /// What it was [made](Self::new) with.
    pub fn most(&self) -> UVec2 {
        self.extent.most
    }

    /// The caller must carry the plan out, or drop the planner.
    pub fn plan(
        &mut self,
        scene: &Scene,
        viewpoint: &Viewpoint,
        receivers: &[Aabb],
        settings: &ShadowSettings,
    ) -> Result<Plan> {
        let index = scene.index();
        self.changes.update(scene, &index);
        let sources = sources_in_view(scene, &index, viewpoint, receivers, settings)?;
        let needs = self.note_needs(&sources, &demand::survey(&sources, viewpoint, receivers), settings);
        self.release(|id, _, _| scene.light(id).is_none());
        self.allocate(&needs, settings.quality.preset().detail)?;

        let all =
            self.held.iter_mut().map(|(&id, held)| jobs::bring_up_to_date(id, held, &self.changes, &mut self.cache));
        let jobs = Vec::from_iter(all.filter(|light| !light.faces.is_empty()));
        self.release(|_, _, face| !face.drawn);
        self.held.retain(|_, held| held.faces.iter().any(Option::is_some));

        let drawn = jobs.iter().flat_map(|light| &light.faces);
        let stats = ShadowStats {
            shadowed_lights: self.held.values().filter(|held| held.used != 0).count() as u64,
            faces_drawn: drawn.clone().count() as u64,
            faces_cached: (needs.len() - drawn.clone().count()) as u64,
            texels_drawn: drawn.map(|face| face.changed.area()).sum(),
            ..ShadowStats::default()
        };
        let mut faces = Vec::new();
        let (light_ids, lights) = sources.iter().map(|source| (source.id, self.record_of(source, &mut faces))).unzip();
        self.needs = needs;
        let is_backed =
            self.held.values().flat_map(|held| held.faces.iter().flatten()).any(|face| face.backing.is_some());
        let (atlas_size, cache_size) = (self.atlas.size(), is_backed.then(|| self.cache.size()));
        Ok(Plan { light_ids, lights, faces, jobs, atlas_size, cache_size, stats })
    }

    /// Marks the faces that are in use, and lists each with the side that it deserves.
    fn note_needs(
        &mut self,
        sources: &[Source],
        demands: &[[demand::Demand; 6]],
        settings: &ShadowSettings,
    ) -> Vec<Need> {
        self.held.values_mut().for_each(|held| held.used = 0);
        let (mut needs, detail) = (Vec::<Need>::new(), settings.quality.preset().detail);
        for (&Source { id, number, lens, .. }, demands) in
            sources.iter().zip(demands).filter(|(source, _)| source.casts_shadow)
        {
            let held =
                self.held.entry(id).or_insert(Held { lens, moved: false, number, used: 0, faces: Default::default() });
            held.moved = std::mem::replace(&mut held.lens, lens) != lens;
            held.number = number;
            if held.moved || !settings.shortcuts.caching {
                held.faces.iter_mut().flatten().for_each(|face| face.drawn = false);
            }
            let first = needs.len();
            let every_face = match lens.optics {
                Optics::Cube => 0b11_1111,
                Optics::Spot(..) => 1 << SPOT_FACE,
                Optics::Sun(..) => 0,
            };
            for (index, demand) in demands.iter().enumerate() {
                if demand.is_used() || (!settings.shortcuts.culling && every_face & 1 << index != 0) {
                    let window = demand.window(lens.whole(), held.faces[index].as_ref().map(|face| face.window));
                    held.used |= 1 << index;
                    let unlimited_side = detail * demand.unlimited_side(window);
                    needs.push(Need { id, index, window, side: detail * demand.side(window), unlimited_side });
                }
            }
            // A cascade serves all that falls in it, so it may not be coarser than the next.
            for finer in (first..needs.len()).rev().skip(1).filter(|_| lens.sun_m().is_some()) {
                let (next, need) = (needs[finer + 1], &mut needs[finer]);
                need.side = need.side.max(next.side * need.window.half / next.window.half);
            }
        }
        needs
    }

    /// Frees each face that `unwanted` picks. It is told whether the face is in use.
    fn release(&mut self, unwanted: impl Fn(LightId, bool, &Face) -> bool) {
        for (&id, held) in &mut self.held {
            for (index, face) in held.faces.iter_mut().enumerate() {
                if let Some(mut face) = face.take_if(|face| unwanted(id, held.used & 1 << index != 0, face)) {
                    face.settle(&mut self.cache);
                    self.atlas.give_back(face.slot);
                }
            }
        }
    }

    fn face_mut(held: &mut BTreeMap<LightId, Held>, id: LightId, index: usize) -> &mut Option<Face> {
        &mut held.get_mut(&id).expect("a light with needs is held").faces[index]
    }

    /// Gives every needed face a slot, and moves as few others as it can.
    fn allocate(&mut self, needs: &[Need], detail: f32) -> Result<()> {
        let has = |id, index: usize| self.held[&id].faces[index].as_ref().map(|face: &Face| face.side);
        let wishes = Vec::from_iter(needs.iter().map(|need| (need.side, has(need.id, need.index))));
        let too_many = Limit::BudgetForFaces { faces: needs.len() };
        let mut sized =
            Vec::from_iter(sizes::choose(&wishes, self.extent.most, detail).ok_or(too_many)?.into_iter().zip(needs));
        sized.sort_by_key(|&(side, _)| Reverse(side));
        for &(side, &Need { id, index, window, .. }) in &sized {
            if let Some(mut face) =
                Self::face_mut(&mut self.held, id, index).take_if(|face| (face.side, face.window) != (side, window))
            {
                face.settle(&mut self.cache);
                self.atlas.give_back(face.slot);
            }
        }
        let is_drawn = |need: &Need| self.held[&need.id].faces[need.index].as_ref().is_some_and(|face| face.drawn);
        let draws = needs.is_empty() || !needs.iter().all(is_drawn);
        if let Some(size) = self.extent.follow(sized.iter().map(|(side, _)| side.next_power_of_two()), draws) {
            self.release(|_, _, _| true);
            (self.atlas, self.cache) = (Slots::new(size), Slots::new(self.extent.cache_for(size)));
        }
        for &(side, &Need { id, index, window, .. }) in &sized {
            // Unused faces go first. Then smaller ones do, which are still to be placed and so get new slots.
            let slot_side = side.next_power_of_two();
            for round in 0..3 {
                let face = Self::face_mut(&mut self.held, id, index);
                if face.is_none() {
                    *face = self.atlas.take(slot_side).map(|slot| Face::new(slot, side, window));
                }
                match (face.is_some(), round) {
                    (true, _) => break,
                    (false, 0) => self.release(|_, used, _| !used),
                    (false, 1) => self.release(|_, _, face| face.slot.side < slot_side),
                    (false, _) => unreachable!("the sides were chosen to fit when taken largest first"),
                }
            }
        }
        Ok(())
    }

    /// The light's record. Its faces' records are added to `faces`.
    fn record_of(&self, source: &Source, faces: &mut Vec<FaceData>) -> LightData {
        let Some(held) = self.held.get(&source.id).filter(|held| held.used != 0) else { return source.data };
        let in_use = |index: usize| held.faces[index].as_ref().filter(|_| held.used & 1 << index != 0);
        faces.extend((0..6).map(|index| in_use(index).map_or(ABSENT, |face| face.data(&held.lens))));
        LightData { first_face: faces.len() as u32 - 6, cascades: held.used.count_ones(), ..source.data }
    }

    /// The faces that the last plan uses.
    pub fn layout(&self) -> (Layout, Vec<PlacedLight>) {
        let place = |Held { lens, number, used, faces, .. }: &Held| {
            let place = |index: usize| {
                let (cube_face, face) = ((lens.optics == Optics::Cube).then_some(index), faces[index].as_ref()?);
                let placed =
                    PlacedFace::new(cube_face, face.region(), lens.basis(index), face.covered_window(), lens.near_m());
                Some(lens.sun_m().map_or(placed, |distance| placed.parallel(distance)))
            };
            let faces = faces_in(*used).filter_map(place).collect();
            PlacedLight { id: *number as u64, centre: lens.position, near_m: lens.near_m(), faces }
        };
        let mut lights = Vec::from_iter(self.held.values().filter(|held| held.used != 0).map(place));
        lights.sort_by_key(|light| light.id);
        let regions = lights.iter().flat_map(|light| &light.faces).map(|face| face.region).collect();
        (Layout::new(self.atlas.size(), regions), lights)
    }
}

fn sources_in_view(
    scene: &Scene,
    index: &SceneIndex,
    viewpoint: &Viewpoint,
    receivers: &[Aabb],
    settings: &ShadowSettings,
) -> Result<Vec<Source>> {
    let frustum = viewpoint.frustum();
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
    let source = |(number, (id, light))| Source::new(number, id, light, setting);
    Ok(in_view.into_iter().map(source).collect())
}
