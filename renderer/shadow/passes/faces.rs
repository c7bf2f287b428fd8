//! Draws casters into the atlas: resting ones first, then moving ones over a cached copy of those.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{UVec2, uvec2};

use super::casters::{CasterKey, Draw, Layer, List, Round, Search};
use crate::assets::Uploaded;
use crate::error::Result;
use crate::gpu::{
    Bound, Buffer, Frame, Gpu, Groups, Image, LazyPipeline, Load, PassKind, Pipeline, RasterPass, RasterSpec, Sides,
    Span, Written,
};
use crate::scene::{MaterialId, Viewpoint};
use crate::shaders::{
    self, CasterFace, CasterLight, CasterParams, CasterPlacement, CullCastersParams, CullCounters, DrawCommand, Place,
    slot,
};
use crate::shadow::plan::{FaceJob, LightJobs, SPOT_FACE};
use crate::space::Rect;

/// How far a corner may be moved, in steps of the rasterizer's grid: one by that grid, and the rest by floats.
const ROUNDING_STEPS: f32 = 1.5;

pub(in crate::shadow) struct FacesPass {
    cull: Pipeline,
    allot: Pipeline,
    place: Pipeline,
    solid: Pipeline,
    /// Without and with trimming.
    shaded: [LazyPipeline; 2],
}

/// What each round of culling writes. Its size follows the largest round.
pub(in crate::shadow) struct CasterBuffers {
    commands: Buffer,
    choices: Buffer,
    placements: Buffer,
    pub counters: Buffer,
}

/// What a frame's faces are drawn into and with.
pub(in crate::shadow) struct Canvas<'a> {
    pub atlas: &'a Image,
    pub cache: Option<&'a Image>,
    pub buffers: &'a mut CasterBuffers,
    pub viewpoint: &'a Viewpoint,
    /// As [`Shortcuts::culling`](crate::shadow::Shortcuts::culling).
    pub culls: bool,
}

/// What the rounds of a frame share.
struct Painter<'a> {
    gpu: &'a Gpu,
    pipelines: &'a FacesPass,
    world: Uploaded<'a>,
    lights: &'a [LightJobs],
    canvas: Canvas<'a>,
    /// A `CasterLight` for each light, and a `CasterFace` for each job.
    records: [Span; 2],
    materials: HashMap<MaterialId, Bound>,
    /// The regions that are still to be cleared.
    clears: Vec<Rect>,
}

impl CasterBuffers {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            commands: Buffer::new::<DrawCommand>(gpu, "casters' draws", 1)?,
            choices: Buffer::new::<u32>(gpu, "casters' choices", 1)?,
            placements: Buffer::new::<CasterPlacement>(gpu, "casters' placements", 1)?,
            counters: Buffer::new::<CullCounters>(gpu, "casters' counters", 1)?,
        })
    }
}

impl FacesPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            cull: Pipeline::compute(gpu, &shaders::CULL_CASTERS_COMP)?,
            allot: Pipeline::compute(gpu, &shaders::ALLOT_CASTERS_COMP)?,
            place: Pipeline::compute(gpu, &shaders::PLACE_CASTERS_COMP)?,
            solid: Pipeline::raster(gpu, &RasterSpec::new(&shaders::FACES_VERT, CasterPlacement::SOLID_STREAMS))?,
            shaded: Default::default(),
        })
    }

    fn shaded(&self, gpu: &Gpu, trims: bool) -> Result<&Pipeline> {
        let fragment = if gpu.has_coarse_raster() { &shaders::FACES_EXACT_FRAG } else { &shaders::FACES_CUTOUT_FRAG };
        let spec = RasterSpec::new(&shaders::FACES_CUTOUT_VERT, CasterPlacement::CUTOUT_STREAMS);
        self.shaded[usize::from(trims)]
            .get(|| Pipeline::raster(gpu, &RasterSpec { fragment: Some(fragment), trims, ..spec }))
    }

    /// Carries the jobs out with the scene's casters. Gives the number of candidates.
    pub fn record(&self, frame: &mut Frame, world: Uploaded, lights: &[LightJobs], canvas: Canvas) -> Result<usize> {
        let (gpu, index, catalogue) = (frame.gpu, world.scene.index(), &world.clusters().catalogue);
        let search = Search {
            scene: world.scene,
            viewpoint: canvas.viewpoint,
            catalogue,
            index: &index,
            walls: Default::default(),
            culls: canvas.culls,
            is_debugged: gpu.is_debugged(),
        };
        let jobs = || lights.iter().flat_map(|light| &light.faces);
        let (records, materials) = (upload_records(frame, lights)?, HashMap::new());
        let clears = Vec::from_iter(jobs().filter(|job| job.clears).map(FaceJob::rect));
        let mut painter = Painter { gpu, pipelines: self, world, lights, canvas, records, materials, clears };
        frame.clear(&[&painter.canvas.buffers.counters]);

        let resting = search.rounds(lights, Layer::Resting, |round| painter.paint(frame, "shadow faces", &round))?;
        if !painter.clears.is_empty() {
            painter.render(frame, "shadow faces", |_, _| Ok(()))?;
        }
        let saves = Vec::from_iter(jobs().filter_map(|job| job.save));
        let restores = Vec::from_iter(jobs().filter_map(|job| job.restore));
        if let Some(cache) = painter.canvas.cache.filter(|_| !(saves.is_empty() && restores.is_empty())) {
            frame.pass("shadow cache", PassKind::Transfer, |frame| {
                frame.copy_rects(painter.canvas.atlas, cache, &saves);
                frame.copy_rects(cache, painter.canvas.atlas, &restores);
                Ok(())
            })?;
        }
        // A mover is drawn whole. Outside what changed, that only writes again the depth which is there.
        Ok(resting + search.rounds(lights, Layer::Moving, |round| painter.paint(frame, "moving casters", &round))?)
    }
}

fn upload_records(frame: &mut Frame, lights: &[LightJobs]) -> Result<[Span; 2]> {
    let mut faces = Vec::with_capacity(lights.iter().map(|light| light.faces.len()).sum());
    let lights = Vec::from_iter(lights.iter().map(|LightJobs { lens, trims, faces: jobs, .. }| {
        let (first_face, light_from_world) = (faces.len() as u32, lens.basis(SPOT_FACE).view_from_relative());
        faces.extend(jobs.iter().map(|job| {
            let (half_side, window) = (job.region.size / 2, job.guarded_window());
            let middle = job.region.origin + half_side;
            CasterFace {
                radius_m: lens.radius_m,
                sun_m: lens.sun_m().unwrap_or(0.0),
                centre: window.centre,
                tangent: window.half,
                scale: half_side as f32 / window.half,
                region: uvec2(middle.x | middle.y << u16::BITS, half_side),
                cuts: lens.cuts.turned(lens.basis(job.index).view_from_relative()),
            }
        }));
        CasterLight {
            place: Place::of(lens.position),
            light_from_world,
            range_m: (lens.range_m as f32).min(f32::MAX),
            radius_m: lens.radius_m,
            near_m: lens.sun_m().map_or(lens.near_m(), |distance| -distance),
            first_face,
            faces: jobs.iter().map(|job| 1 << job.index).sum(),
            trims: (*trims).into(),
            cuts: lens.cuts.turned(light_from_world),
        }
    }));
    Ok([frame.upload(&lights)?, frame.upload(&faces)?])
}

impl Painter<'_> {
    fn paint(&mut self, frame: &mut Frame, name: &'static str, round: &Round) -> Result<()> {
        let written = self.cull(frame, round)?;
        self.render(frame, name, |painter, pass| {
            let light_of = |list: &List| list.face.map(|(light, _)| light);
            for lists in round.lists.chunk_by(|a, b| light_of(a) == light_of(b)) {
                let Some(jobs) = light_of(&lists[0]).map(|light| &painter.lights[light]) else {
                    lists.iter().try_for_each(|list| painter.draw(pass, &list.draws, written))?;
                    continue;
                };
                let name = painter.world.scene.light(jobs.light).map_or("", |light| &light.name);
                pass.labelled(format!("light {} {name}", jobs.number).trim_end(), |pass| {
                    lists.iter().filter_map(|list| Some((&jobs.faces[list.face?.1], list))).try_for_each(
                        |(job, list)| {
                            pass.labelled(jobs.lens.face_name(job.index), |pass| {
                                painter.draw(pass, &list.draws, written)
                            })
                        },
                    )
                })?;
            }
            Ok(())
        })
    }

    fn cull(&mut self, frame: &mut Frame, round: &Round) -> Result<Written> {
        let CasterBuffers { commands, choices, placements, counters } = self.canvas.buffers;
        commands.reserve::<DrawCommand>(self.gpu, "casters' draws", round.commands.len())?;
        choices.reserve::<u32>(self.gpu, "casters' choices", round.candidates)?;
        placements.reserve::<CasterPlacement>(self.gpu, "casters' placements", round.placements)?;
        let own = [
            (slot::CASTER_LIGHTS, self.records[0].into()),
            (slot::CASTER_FACES, self.records[1].into()),
            (slot::TASKS, frame.upload(&round.tasks)?.into()),
            (slot::COMMAND_TABLE, frame.upload(&round.table)?.into()),
            (slot::COMMANDS, (&*commands).into()),
            (slot::CHOICES, (&*choices).into()),
            (slot::CASTER_PLACEMENTS, (&*placements).into()),
            (slot::CULL_COUNTS, (&*counters).into()),
        ];
        let resources = [&own[..], &self.world.clusters().for_casters()].concat();
        let (tasks, culls) = (round.tasks.len() as u32, self.canvas.culls.into());
        let (FacesPass { cull, allot, place, .. }, rounding_texels) =
            (self.pipelines, ROUNDING_STEPS * self.gpu.raster_step());
        frame.pass("cull casters", PassKind::Compute, |frame| {
            frame.write(commands, &round.commands)?;
            for (pipeline, count) in
                [(cull, round.candidates), (allot, round.commands.len()), (place, round.candidates)]
            {
                let params = CullCastersParams { tasks, count: count as u32, culls, rounding_texels };
                frame.dispatch(pipeline, &resources, &params, Groups::in_rows(params.count))?;
            }
            Ok(frame.seal_draws(commands, placements))
        })
    }

    fn render(
        &mut self,
        frame: &mut Frame,
        name: &'static str,
        draw: impl FnOnce(&mut Self, &mut RasterPass) -> Result<()>,
    ) -> Result<()> {
        let atlas = self.canvas.atlas;
        frame.raster(name, &[], atlas, Load::Keep, |pass| {
            // Clears between draws would each end a batch.
            pass.clear_depth(self.clears.drain(..));
            pass.viewport(Rect::at(UVec2::ZERO, atlas.size()));
            pass.push(&self.pipelines.solid, &CasterParams { atlas_size: atlas.size().as_vec2() });
            draw(self, pass)
        })
    }

    fn draw(&mut self, pass: &mut RasterPass, draws: &[Draw], written: Written) -> Result<()> {
        let Uploaded { scene, assets } = self.world;
        for &Draw { key: CasterKey { holes, trims, one_sided }, mesh, posed, ref commands } in draws {
            pass.sides(if one_sided.is_some() { Sides::Front } else { Sides::Both }, one_sided.unwrap_or(false));
            let plain =
                self.world.clusters().catalogue.plain_material.filter(|_| trims || self.gpu.has_coarse_raster());
            if let Some(id) = holes.or(plain) {
                let (pipeline, records) =
                    (self.pipelines.shaded(self.gpu, trims)?, [(slot::CASTER_FACES, self.records[1].into())]);
                let bound = match self.materials.entry(id) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => *entry.insert(assets.materials.prepare(
                        pass,
                        pipeline,
                        scene,
                        &scene.materials[id],
                        &records,
                    )?),
                };
                pass.bind(pipeline, Some(bound));
            } else {
                pass.bind(&self.pipelines.solid, None);
            }
            self.world.draw(pass, mesh, posed, written, commands.clone());
        }
        Ok(())
    }
}
