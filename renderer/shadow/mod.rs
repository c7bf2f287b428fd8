//! The shadow system: depth, face normals, receiver bounds, lights and casters go in, and a mask comes out.
//!
//! A frame has three steps, with a [`Plan`] between them: [`plan`](ShadowSystem::plan) decides on face jobs,
//! [`draw`](ShadowSystem::draw) carries them out, and [`resolve`](ShadowSystem::resolve) makes the mask.

mod budget;
mod faces;
pub mod glsl;
mod mask;
mod passes;
mod plan;
mod receivers;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ash::vk;
use budget::{MaskRoom, MaskUse};
use faces::{Faces, Shelf, Shelves, Terms};
use glam::UVec2;
pub use mask::Mask;
use passes::{Atlas, Canvas, CasterBuffers, FacesPass, MaskPasses, NormalsPass, PyramidPass};
use plan::{Decisions, Request, Usage};
pub use plan::{FaceJob, FaceResolution, LightJobs, SideLimit};
pub use receivers::Receivers;
pub use settings::{Quality, ShadowSettings, ShadowStats, Shortcuts};

use crate::assets::Uploaded;
use crate::atlas::{Layout, PlacedLight};
use crate::error::{Error, Result};
use crate::gpu::{self, Fate, Frame, Gpu, Image, Pending};
use crate::scene::{Scene, Stamp, Viewpoint};
use crate::shaders::{CounterData, CullCounters, READER_FRAG};
use crate::space::Aabb;

/// What a shadow system and its shares have in common.
struct Common {
    gpu: Gpu,
    faces: FacesPass,
    pyramid: PyramidPass,
    normals: NormalsPass,
    mask: MaskPasses,
    reader: Arc<gpu::Layout>,
    shelves: Shelves,
}

/// Makes the shadow mask of one view, and keeps its faces from frame to frame. It only records.
pub struct ShadowSystem {
    common: Arc<Common>,
    /// Where its faces are between frames.
    shelf: Option<Arc<Shelf>>,
    casters: Option<CasterBuffers>,
    mask: Option<Mask>,
    mask_use: MaskUse,
    /// The faces that the mask was made from, and the frames that made it. `None` until it has been resolved.
    last: Option<(Arc<Usage>, Vec<Fate>)>,
    derived_normals: Option<Image>,
}

/// The faces that one frame of one view needs, and the jobs that bring them up to date.
///
/// It holds the atlas until it is resolved. Dropping it sooner is safe, and makes the next frame draw every face.
pub struct Plan {
    decisions: Decisions,
    faces: Faces,
    shelf: Arc<Shelf>,
    /// What it was made from.
    scene: [Stamp; 6],
    viewpoint: Viewpoint,
    settings: ShadowSettings,
    room: MaskRoom,
    /// Once its jobs have been carried out: the atlas, and what the casters' culling counts if there were any.
    drawn: Option<(Arc<Atlas>, Option<Pending<CullCounters>>)>,
}

impl Plan {
    /// The jobs, light by light. A face that is up to date has none.
    pub fn jobs(&self) -> &[LightJobs] {
        &self.decisions.jobs
    }

    /// That of the depth image which the jobs' regions are in.
    pub fn atlas_size(&self) -> UVec2 {
        self.decisions.usage.atlas_size
    }
}

impl ShadowSystem {
    /// Compiles the pipelines.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self::with(Arc::new(Common {
            gpu: gpu.clone(),
            faces: FacesPass::new(gpu)?,
            pyramid: PyramidPass::new(gpu)?,
            normals: NormalsPass::default(),
            mask: MaskPasses::new(gpu)?,
            reader: Arc::new(gpu::Layout::shared(gpu, &READER_FRAG)?),
            shelves: Shelves::default(),
        })))
    }

    /// A system for another view, with the same pipelines and a mask of its own. While the two show one scene with the
    /// same settings, they have one atlas, and a face that suits both is drawn once.
    pub fn share(&self) -> Self {
        Self::with(Arc::clone(&self.common))
    }

    fn with(common: Arc<Common>) -> Self {
        Self {
            common,
            shelf: None,
            casters: None,
            mask: None,
            mask_use: MaskUse::default(),
            last: None,
            derived_normals: None,
        }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.common.gpu
    }

    /// That of [`Mask::descriptor_set`], for the host's pipeline layouts. It stays the library's.
    pub fn descriptor_set_layout(&self) -> vk::DescriptorSetLayout {
        self.common.reader.set()
    }

    /// Takes all three steps. The scene gives the lights, the casters and the section planes; its camera is not used.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        world: Uploaded,
        receivers: &Receivers,
        settings: &ShadowSettings,
    ) -> Result<(&Mask, Pending<ShadowStats>)> {
        frame.admit("shadow system", self.gpu())?;
        world.check(frame)?;
        let planned = self.plan(world.scene, &receivers.viewpoint, receivers.bounds, settings);
        let drawn = planned.and_then(|mut plan| self.draw(frame, world, &mut plan).map(|()| plan));
        match drawn {
            Ok(plan) => self.resolve(frame, plan, receivers),
            // The host's images end in their `after` layouts all the same.
            Err(error) => frame.borrowing(&receivers.images(), |_| Err(error)),
        }
    }

    /// The first step, which runs on the CPU alone. `bounds` are as in [`Receivers::bounds`]. It ends the last mask.
    ///
    /// Resolve the plan before a [share](Self::share) makes its own, or the two will not keep their faces.
    pub fn plan(
        &mut self,
        scene: &Scene,
        viewpoint: &Viewpoint,
        bounds: &[Aabb],
        settings: &ShadowSettings,
    ) -> Result<Plan> {
        self.last = None;
        receivers::check_view(viewpoint, bounds)?;
        let (atlas_room, room) = budget::divide(settings, self.gpu(), viewpoint.size, scene)?;
        let ShadowSettings { quality, shortcuts, .. } = *settings;
        let shelf = self.common.shelves.find(Terms { scene: scene.identity(), atlas_room, quality, shortcuts });
        let mut faces = self.shelf.insert(Arc::clone(&shelf)).take();
        let decisions = faces.planner.plan(Request { scene, viewpoint, receivers: bounds, settings })?;
        let (viewpoint, settings) = (*viewpoint, *settings);
        Ok(Plan { decisions, faces, shelf, scene: scene.state(), viewpoint, settings, room, drawn: None })
    }

    /// The second step: records the plan's jobs, with the casters of the scene as it was when the plan was made.
    pub fn draw(&mut self, frame: &mut Frame, world: Uploaded, plan: &mut Plan) -> Result<()> {
        self.admit(frame, plan)?;
        world.check(frame)?;
        if plan.drawn.is_some() || world.scene.state() != plan.scene {
            return Err(Error::Host("a plan is drawn once, and before its scene changes".into()));
        }
        // After a failure the atlas may hold a part of the jobs, so the plan cannot be tried again.
        let scene = std::mem::take(&mut plan.scene);
        let (atlas, mut counters) = (plan.faces.provide(frame, &plan.decisions)?, None);
        if !plan.jobs().is_empty() {
            let buffers = self.casters.take().map_or_else(|| CasterBuffers::new(frame.gpu), Ok)?;
            let (buffers, cache) = (self.casters.insert(buffers), plan.faces.cache.as_ref());
            let canvas = Canvas {
                atlas: &atlas.depth,
                cache,
                buffers,
                viewpoint: &plan.viewpoint,
                culls: plan.settings.shortcuts.culling,
            };
            plan.decisions.stats.clusters_tried = self.common.faces.record(frame, world, plan.jobs(), canvas)? as u64;
            let readback = frame.read_buffer(&buffers.counters)?;
            counters = Some(frame.later(move |finished| Ok(finished.read(readback)[0])));
        }
        (plan.scene, plan.drawn) = (scene, Some((atlas, counters)));
        Ok(())
    }

    /// The last step: records the mask. The receivers have the viewpoint that the plan was made for.
    pub fn resolve(
        &mut self,
        frame: &mut Frame,
        plan: Plan,
        receivers: &Receivers,
    ) -> Result<(&Mask, Pending<ShadowStats>)> {
        self.admit(frame, &plan)?;
        self.last = None;
        let stats = frame.borrowing(&receivers.images(), |frame| self.record_mask(frame, plan, receivers))?;
        Ok((self.mask()?, stats))
    }

    fn admit(&self, frame: &Frame, plan: &Plan) -> Result<()> {
        frame.admit("shadow system", self.gpu())?;
        let is_own = self.shelf.as_ref().is_some_and(|shelf| Arc::ptr_eq(shelf, &plan.shelf));
        if is_own {
            Ok(())
        } else {
            Err(Error::Host("the plan is another shadow system's, or an earlier frame's".into()))
        }
    }

    fn record_mask(&mut self, frame: &mut Frame, plan: Plan, receivers: &Receivers) -> Result<Pending<ShadowStats>> {
        let (Plan { decisions, mut faces, shelf, viewpoint, settings, room, drawn, .. }, common) =
            (plan, &*self.common);
        let Some((atlas, casters)) = drawn.filter(|_| !faces.fates.iter().any(Fate::is_abandoned)) else {
            return Err(Error::Host("the plan has not been drawn, or that frame was abandoned".into()));
        };
        receivers.check(&viewpoint)?;
        let size = room.size_for(&decisions, &self.mask_use, self.mask.as_ref().map(Mask::size));
        let mask = Mask::renew(&mut self.mask, frame.gpu, &common.reader, atlas, size)?;
        mask.write_tables(frame, &viewpoint, &settings, &decisions)?;
        let normals = match receivers.normals {
            Some(given) => given,
            None => common.normals.record(frame, mask, receivers.depth, &mut self.derived_normals)?,
        };
        let receivers = &Receivers { normals: Some(normals), ..*receivers };
        common.pyramid.record(frame, mask, &decisions.jobs)?;
        common.mask.bin(frame, mask, receivers)?;
        common.mask.fill(frame, mask, receivers)?;

        let memory_bytes = mask.atlas.bytes() + faces.cache.as_ref().map_or(0, Image::bytes) + mask.storage.bytes();
        let (planned, counters) =
            (ShadowStats { memory_bytes, ..decisions.stats }, frame.read_buffer(&mask.tables.counters)?);
        faces.fates.push(frame.fate());
        self.last = Some((decisions.usage, faces.fates.clone()));
        shelf.put_back(faces);
        let (mask_use, lights_per_pixel) = (self.mask_use.clone(), decisions.lights_per_pixel);
        Ok(frame.later(move |finished| {
            let counters = finished.read(counters)[0];
            mask_use.note(&counters, size, lights_per_pixel);
            let casters = casters.and_then(|casters| casters.take()).unwrap_or_default();
            Ok(with_counts(planned, casters, counters))
        }))
    }

    /// The last frame's, unless that failed or was abandoned.
    pub fn mask(&self) -> Result<&Mask> {
        self.usage().and(self.mask.as_ref().ok_or(Error::NoFrame))
    }

    /// The faces that the last frame used.
    pub fn layout(&self) -> Result<(Layout, Vec<PlacedLight>)> {
        self.usage().map(Usage::layout)
    }

    /// The side that each of those faces got and why, in the order of the layout's regions.
    pub fn resolutions(&self) -> Result<Vec<FaceResolution>> {
        self.usage().map(Usage::resolutions)
    }

    fn usage(&self) -> Result<&Usage> {
        let last = self.last.as_ref().filter(|(_, fates)| !fates.iter().any(Fate::is_abandoned));
        last.map(|(usage, _)| &**usage).ok_or(Error::NoFrame)
    }
}

fn with_counts(planned: ShadowStats, casters: CullCounters, counters: CounterData) -> ShadowStats {
    ShadowStats {
        triangles: casters.primitive_count(),
        clusters_drawn: casters.drawn.into(),
        tiles_lit: counters.lit.into(),
        tiles_dark: counters.dark.into(),
        tiles_filtered: counters.blocks.into(),
        tiles_graded: counters.graded.into(),
        tiles_overflowed: counters.overflowed.into(),
        taps: counters.taps.into_iter().map(u64::from).sum(),
        ..planned
    }
}
