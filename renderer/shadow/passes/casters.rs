//! From face jobs to candidates: the clusters that the device must try for each light, and the commands that it fills.
//! `include/caster_culling.glsl` has the device's part.

use std::cell::OnceCell;
use std::ops::Range;

use glam::{DVec3, UVec3};

use crate::assets::{Catalogue, Kind, PageId};
use crate::error::{Limit, Result};
use crate::scene::{InstanceId, MaterialId, MeshId, Scene, SceneIndex, Screen, Viewpoint, Walls};
use crate::shaders::{DrawCommand, Level, NO_COMMAND, Shape, Task, WIDEST_REGION};
use crate::shadow::plan::{FaceJob, LightJobs};
use crate::space::Aabb;

/// The index is followed down to nodes of this many instances. Smaller ones cost the CPU more than they save the
/// device.
const GROUP_INSTANCES: usize = 32;
/// A light with fewer candidates than this does not try them against the walls.
const WORTH_SCREENING: usize = 2048;
/// The most placements that a round may need, which take 16 MiB. A frame has as many rounds as it takes.
const ROUND_PLACEMENTS: usize = 1 << 18;
/// The most candidates in a frame. It is 1,000 times what 256 moving lights have in a furnished hall.
const MOST_CANDIDATES: usize = 1 << 27;

/// Which casters of a face.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layer {
    /// All but the movers, in the faces that are cleared.
    Resting,
    Moving,
}

/// The state that a draw of a caster needs. Solid ones come first, and hide some of what is costly to draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CasterKey {
    /// The material, if it makes holes.
    pub holes: Option<MaterialId>,
    /// Whether some of it may be inside the light or beyond a section plane.
    pub trims: bool,
    /// Whether it is mirrored, if only its front faces are drawn.
    pub one_sided: Option<bool>,
}

/// Consecutive commands that are drawn in one state, from one page.
pub(super) struct Draw {
    pub key: CasterKey,
    /// That of the first of them.
    pub mesh: MeshId,
    pub posed: Option<InstanceId>,
    pub commands: Range<usize>,
}

/// Draws that serve any number of faces, or under a debugger one.
pub(super) struct List {
    /// That face, as the places of its light and its job.
    pub face: Option<(usize, usize)>,
    pub draws: Vec<Draw>,
}

/// What one set of dispatches and one rendering take.
#[derive(Default)]
pub(super) struct Round {
    pub tasks: Vec<Task>,
    pub candidates: usize,
    /// As many as there can be.
    pub placements: usize,
    /// For each list, an entry for each shape.
    pub table: Vec<UVec3>,
    pub commands: Vec<DrawCommand>,
    pub lists: Vec<List>,
}

/// Consecutive clusters, with a bit for each face that may see them.
type Found = (Range<usize>, u32);

pub(super) struct Search<'a> {
    pub scene: &'a Scene,
    pub viewpoint: &'a Viewpoint,
    pub catalogue: &'a Catalogue,
    pub index: &'a SceneIndex,
    /// Those around the eye, which are found only if some light needs them.
    pub walls: OnceCell<Walls<'a>>,
    /// Whether anything is left out at all.
    pub culls: bool,
    /// Whether each face and each mesh has draws of its own.
    pub is_debugged: bool,
}

/// Gathers rounds, and hands each to `emit` when it is full.
struct Gatherer<'a, 's, E> {
    search: &'a Search<'s>,
    round: Round,
    /// For each shape in the open list: 1 if it is a candidate, and 3 if for a light that trims.
    uses: Vec<u8>,
    face: Option<(usize, usize)>,
    candidates: usize,
    emit: E,
}

impl Search<'_> {
    /// Gives the number of candidates.
    pub fn rounds(&self, lights: &[LightJobs], layer: Layer, emit: impl FnMut(Round) -> Result<()>) -> Result<usize> {
        let uses = vec![0; self.catalogue.shapes.len()];
        let mut gatherer = Gatherer { search: self, round: Round::default(), uses, face: None, candidates: 0, emit };
        let mut found = Vec::new();
        for (number, light) in lights.iter().enumerate() {
            for (at, jobs) in light.faces.chunks(if self.is_debugged { 1 } else { 6 }).enumerate() {
                self.find(light, jobs, layer, &mut found);
                gatherer.face = self.is_debugged.then_some((number, at));
                found.drain(..).try_for_each(|found| gatherer.add(number, light.trims, found))?;
                if self.is_debugged {
                    gatherer.close_list();
                }
            }
        }
        gatherer.close_round().map(|()| gatherer.candidates)
    }

    fn find(&self, light: &LightJobs, jobs: &[FaceJob], layer: Layer, found: &mut Vec<Found>) {
        let jobs = || jobs.iter().filter(|job| job.clears || layer == Layer::Moving);
        let place = |job: &FaceJob, id| Some((self.index.place_of(id)?, 1 << job.index));
        let mut movers = Vec::from_iter(jobs().flat_map(|job| job.movers.iter().filter_map(move |&id| place(job, id))));
        movers.sort_unstable();
        let movers = movers.chunk_by(|a, b| a.0 == b.0).map(|alike| (alike[0].0, alike.iter().map(|at| at.1).sum()));
        let faces: u32 = jobs().map(|job| 1 << job.index).sum();
        if layer == Layer::Moving {
            return found.extend(movers.map(|(place, faces)| (self.catalogue.clusters_of(place..place + 1), faces)));
        } else if faces == 0 {
            return;
        }
        let movers = Vec::from_iter(movers);
        self.find_resting(light, faces, &movers, &Screen::default(), found);
        if found.iter().map(|(clusters, _)| clusters.len()).sum::<usize>() >= WORTH_SCREENING || self.is_debugged {
            // A face keeps nothing of what a resting wall hides, since it is redrawn when that wall changes.
            let rests = |id| !light.faces.iter().any(|job| job.movers.contains(&id));
            let clear_m = light.lens.radius_m + 3.0 * light.lens.near_m();
            let screen = self.walls.get_or_init(|| Walls::around(self.scene, self.index, self.viewpoint)).beside(
                light.position,
                clear_m.into(),
                rests,
            );
            if self.culls && light.lens.sun_m().is_none() && !screen.is_empty() {
                found.clear();
                self.find_resting(light, faces, &movers, &screen, found);
            }
        }
    }

    /// `movers` are places in the index, in order, each with the faces that it moves in.
    fn find_resting(
        &self,
        light: &LightJobs,
        faces: u32,
        mut movers: &[(usize, u32)],
        screen: &Screen,
        found: &mut Vec<Found>,
    ) {
        let mut add = |places: Range<usize>, faces: u32| match (self.catalogue.clusters_of(places), found.last_mut()) {
            (clusters, _) if clusters.is_empty() || faces == 0 => {}
            (clusters, Some(last)) if (last.0.end, last.1) == (clusters.start, faces) => last.0.end = clusters.end,
            (clusters, _) => found.push((clusters, faces)),
        };
        let mut add_but_movers = |mut places: Range<usize>, faces: u32| {
            let passed = movers.iter().take_while(|&&(place, _)| place < places.end).count();
            for &(place, moves_in) in movers.split_off(..passed).unwrap_or_default() {
                if place >= places.start {
                    add(places.start..place, faces);
                    add(place..place + 1, faces & !moves_in);
                    places.start = place + 1;
                }
            }
            add(places, faces);
        };
        self.index.walk(|bounds, places, is_leaf| {
            let near = self.faces_near(light, bounds, faces);
            if near == 0 || screen.hides(bounds) {
                return false;
            } else if self.is_debugged && is_leaf {
                // A capture shows only the meshes that a face may see.
                let faces_at = |place: usize| self.faces_near(light, &self.index.all()[place].bounds, near);
                places.for_each(|place| add_but_movers(place..place + 1, faces_at(place)));
            } else if !self.is_debugged && places.len() <= GROUP_INSTANCES {
                add_but_movers(places, near);
                return false;
            }
            true
        });
    }

    /// Those of `faces` that a box may lie before.
    fn faces_near(&self, LightJobs { lens, .. }: &LightJobs, bounds: &Aabb, faces: u32) -> u32 {
        let bounds = Aabb { min: bounds.min - lens.position, max: bounds.max - lens.position };
        if !self.culls {
            faces
        } else if bounds.distance_squared(DVec3::ZERO) >= lens.range_m.powi(2) || lens.cuts.remove(&bounds) {
            0
        } else {
            faces & lens.faces_facing(bounds.centre().as_vec3a(), bounds.half().as_vec3a(), WIDEST_REGION)
        }
    }
}

impl<E: FnMut(Round) -> Result<()>> Gatherer<'_, '_, E> {
    fn add(&mut self, light: usize, trims: bool, (mut clusters, faces): Found) -> Result<()> {
        self.candidates += clusters.len();
        if self.candidates > MOST_CANDIDATES {
            return Err(Limit::Draws { most: MOST_CANDIDATES }.into());
        }
        while !clusters.is_empty() {
            let (round, each) = (&mut self.round, faces.count_ones() as usize);
            // A debugger's tables are large enough to count too.
            let room = ROUND_PLACEMENTS.saturating_sub(round.placements.max(round.table.len())) / each;
            if room == 0 {
                self.close_round()?;
                continue;
            }
            let taken = clusters.start..clusters.end.min(clusters.start + room);
            let (first, cluster, table) = (round.candidates as u32, taken.start as u32, round.table.len() as u32);
            round.tasks.push(Task { first, cluster, corners: 3, light: light as u32, faces, table });
            round.candidates += taken.len();
            round.placements += taken.len() * each;
            clusters.start = taken.end;
            for cluster in &self.search.catalogue.clusters[taken] {
                self.uses[cluster.shape as usize] |= if trims { 3 } else { 1 };
            }
        }
        Ok(())
    }

    fn close_round(&mut self) -> Result<()> {
        self.close_list();
        let round = std::mem::take(&mut self.round);
        if round.commands.is_empty() { Ok(()) } else { (self.emit)(round) }
    }

    /// Makes the commands of the shapes that are candidates, and enters them in the table.
    fn close_list(&mut self) {
        let (Search { catalogue, is_debugged, .. }, round) = (self.search, &mut self.round);
        if round.tasks.last().is_none_or(|task| (task.table as usize) < round.table.len()) {
            return;
        }
        let mut ways = Vec::<((CasterKey, PageId, Option<InstanceId>), usize, usize)>::new();
        for (shape, uses) in self.uses.iter_mut().enumerate().filter(|(_, uses)| **uses != 0) {
            let (Kind { casting, page, posed, .. }, trims) = (catalogue.kind_of_shape[shape], std::mem::take(uses) > 1);
            let Some(casting) = casting else { continue };
            let key = CasterKey { holes: casting.holes, trims: false, one_sided: None };
            let front_only = casting.solid.map(|_| CasterKey { one_sided: casting.solid, ..key });
            let keys = [Some(key), front_only, trims.then_some(CasterKey { trims, ..key })].into_iter().enumerate();
            ways.extend(keys.filter_map(|(way, key)| Some(((key?, page, posed), shape, way))));
        }
        ways.sort_unstable();
        let (table, mut draws) = (round.table.len(), Vec::new());
        round.table.resize(table + self.uses.len(), UVec3::splat(NO_COMMAND));
        let mesh_of = |shape: usize| catalogue.kind_of_shape[shape].mesh;
        for alike in ways.chunk_by(|a, b| a.0 == b.0 && (!is_debugged || mesh_of(a.1) == mesh_of(b.1))) {
            let (((key, _, posed), shape, _), first) = (alike[0], round.commands.len());
            for &(_, shape, way) in alike {
                round.table[table + shape][way] = round.commands.len() as u32;
                round.commands.extend(commands_of(&catalogue.shapes[shape], key.trims));
            }
            draws.push(Draw { key, mesh: mesh_of(shape), posed, commands: first..round.commands.len() });
        }
        round.lists.push(List { face: self.face, draws });
    }
}

/// One for each level, without instances. What is trimmed is drawn from the mesh's own triangles.
fn commands_of(shape: &Shape, trims: bool) -> impl Iterator<Item = DrawCommand> {
    let levels = if trims { &shape.surface.levels[..1] } else { &shape.caster.levels[..shape.caster.count as usize] };
    levels.iter().map(|&Level { first_index, index_count, .. }| DrawCommand {
        index_count,
        first_index,
        first_vertex: shape.first_vertex,
        ..DrawCommand::default()
    })
}
