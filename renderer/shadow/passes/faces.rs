//! Draws casters into the atlas: resting ones first, then moving ones over a cached copy of those.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::UVec2;

use super::Atlas;
use super::casters::{CasterKey, Casters, Culler, Culling};
use crate::assets::{CasterPlacement, Uploaded};
use crate::error::{Limit, Result};
use crate::gpu::{Bound, Frame, Gpu, LazyPipeline, Load, PassKind, Pipeline, RasterPass, RasterSpec, Sides, Span};
use crate::scene::MaterialId;
use crate::shaders::{self, CasterFace, CasterParams, slot};
use crate::shadow::Shortcuts;
use crate::shadow::plan::{FaceJob, Lens, LightJobs};
use crate::space::Rect;

/// A list of casters is drawn once it has this many placements, so that only their uploads pile up.
const LONGEST_LIST: usize = 1 << 18;
/// The most placements in a frame, whose uploads take 1 GiB. It is over 200 times what 256 moving lights need in a
/// furnished hall.
const MOST_PLACEMENTS: usize = 1 << 24;

pub(in crate::shadow) struct FacesPass {
    solid: Pipeline,
    /// Without and with trimming.
    shaded: [LazyPipeline; 2],
}

/// What the draws of a frame's two passes share.
struct Painter<'a> {
    gpu: &'a Gpu,
    pipelines: &'a FacesPass,
    world: Uploaded<'a>,
    culling: Culling<'a>,
    lights: &'a [LightJobs],
    /// A `CasterFace` for each job, in order.
    records: Span,
    atlas_size: UVec2,
    materials: HashMap<MaterialId, Bound>,
    triangles: u64,
    placements: usize,
}

impl FacesPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let solid = Pipeline::raster(gpu, &RasterSpec::new(&shaders::FACES_VERT, CasterPlacement::SOLID_STREAMS))?;
        Ok(Self { solid, shaded: Default::default() })
    }

    fn shaded(&self, gpu: &Gpu, trims: bool) -> Result<&Pipeline> {
        let fragment = if gpu.has_coarse_raster() { &shaders::FACES_EXACT_FRAG } else { &shaders::FACES_CUTOUT_FRAG };
        let spec = RasterSpec::new(&shaders::FACES_CUTOUT_VERT, CasterPlacement::CUTOUT_STREAMS);
        self.shaded[usize::from(trims)]
            .get(|| Pipeline::raster(gpu, &RasterSpec { fragment: Some(fragment), trims, ..spec }))
    }

    /// Carries the jobs out with the scene's casters. Gives the number of triangles that it drew.
    pub fn record(
        &self,
        frame: &mut Frame,
        world: Uploaded,
        lights: &[LightJobs],
        atlas: &Atlas,
        shortcuts: Shortcuts,
    ) -> Result<u64> {
        let (gpu, scene, index) = (frame.gpu, world.scene, world.scene.index());
        let jobs = || lights.iter().flat_map(|light| &light.faces);
        let records = lights.iter().flat_map(|light| light.faces.iter().map(|job| record_of(&light.lens, job)));
        let mut painter = Painter {
            gpu,
            pipelines: self,
            world,
            culling: Culling::new(gpu, scene, &index, shortcuts),
            lights,
            records: frame.upload(&Vec::from_iter(records))?,
            atlas_size: atlas.depth.size(),
            materials: HashMap::new(),
            triangles: 0,
            placements: 0,
        };
        if jobs().any(|job| job.clears) {
            frame.raster("shadow faces", &[], &atlas.depth, Load::Keep, |pass| {
                // Clears between draws would each end a batch.
                pass.clear_depth(jobs().filter(|job| job.clears).map(|job| job.region));
                painter.draw_layer(pass, |culler, casters| culler.add_resting(casters))
            })?;
        }
        let saves = Vec::from_iter(jobs().filter_map(|job| job.save));
        let restores = Vec::from_iter(jobs().filter_map(|job| job.restore));
        if let Some(cache) = atlas.cache.as_ref().filter(|_| !(saves.is_empty() && restores.is_empty())) {
            frame.pass("shadow cache", PassKind::Transfer, |frame| {
                frame.copy_rects(&atlas.depth, cache, &saves);
                frame.copy_rects(cache, &atlas.depth, &restores);
                Ok(())
            })?;
        }
        // A mover is drawn whole. Outside what changed, that only writes again the depth which is there.
        if jobs().any(|job| !job.movers.is_empty()) {
            frame.raster("moving casters", &[], &atlas.depth, Load::Keep, |pass| {
                painter.draw_layer(pass, |culler, casters| culler.add_moving(casters))
            })?;
        }
        Ok(painter.triangles)
    }
}

fn record_of(lens: &Lens, job: &FaceJob) -> CasterFace {
    CasterFace {
        radius_m: lens.radius_m,
        sun_m: lens.sun_m().unwrap_or(0.0),
        centre: job.window.centre,
        tangent: job.window.half,
        cuts: lens.cuts.turned(lens.basis(job.index).view_from_relative()),
    }
}

impl Painter<'_> {
    /// All faces share their draws, but under a debugger each has its own, labelled by light and face.
    fn draw_layer(&mut self, pass: &mut RasterPass, layer: impl Fn(&Culler, &mut Casters)) -> Result<()> {
        pass.viewport(Rect::at(UVec2::ZERO, self.atlas_size));
        pass.push(&self.pipelines.solid, &CasterParams { atlas_size: self.atlas_size.as_vec2() });
        let (mut shared, mut first_record) = (Casters::default(), 0);
        for LightJobs { light, number, lens, faces } in self.lights {
            let mut jobs = faces.iter().zip(first_record..);
            first_record += faces.len() as u32;
            if !pass.is_debugged() {
                layer(&Culler::new(self.culling, lens, jobs), &mut shared);
                if shared.len() >= LONGEST_LIST {
                    self.draw(pass, std::mem::take(&mut shared))?;
                }
                continue;
            }
            let name = self.world.scene.light(*light).map_or("", |light| &light.name);
            pass.labelled(format!("light {number} {name}").trim_end(), |pass| {
                jobs.try_for_each(|(job, record)| {
                    let mut own = Casters::default();
                    layer(&Culler::new(self.culling, lens, [(job, record)]), &mut own);
                    if own.is_empty() {
                        Ok(())
                    } else {
                        pass.labelled(lens.face_name(job.index), |pass| self.draw(pass, own))
                    }
                })
            })?;
        }
        self.draw(pass, shared)
    }

    fn draw(&mut self, pass: &mut RasterPass, casters: Casters) -> Result<()> {
        let Uploaded { scene, assets } = self.world;
        self.placements += casters.len();
        if self.placements > MOST_PLACEMENTS {
            return Err(Limit::Draws { most: MOST_PLACEMENTS }.into());
        }
        self.triangles += casters.primitive_count();
        casters.record(pass, self.world, |pass, CasterKey { shaded, trims, one_sided }| {
            pass.sides(if one_sided.is_some() { Sides::Front } else { Sides::Both }, one_sided.unwrap_or(false));
            let Some(id) = shaded else {
                pass.bind(&self.pipelines.solid, None);
                return Ok(());
            };
            let (pipeline, records) =
                (self.pipelines.shaded(self.gpu, trims)?, [(slot::CASTER_FACES, self.records.into())]);
            let bound = match self.materials.entry(id) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    *entry.insert(assets.materials.prepare(pass, pipeline, scene, &scene.materials[id], &records)?)
                }
            };
            pass.bind(pipeline, Some(bound));
            Ok(())
        })
    }
}
