//! Culls the opaque clusters for the camera, on the device. `cull.comp` says how.

use glam::UVec2;

use crate::assets::Uploaded;
use crate::draw::{Candidates, Sight};
use crate::error::Result;
use crate::gpu::{Buffer, Fate, Frame, Gpu, Groups, Image, LazyPipeline, PassKind, Pipeline, Resource, Span, Written};
use crate::shaders::{
    CULL_COMP, CullCounters, CullParams, CullView, DEPTH_CELL, DEPTH_CELLS_COMP, DrawCommand, Place, Placement, slot,
};

/// Looking for what is hidden costs a read of each pixel's depth, so it is done only if there is a primitive for every
/// this many pixels. On lavapipe, that many triangles cost about ten times as much as the search.
const PIXELS_PER_PRIMITIVE: u64 = 4;

pub(crate) struct CullPass {
    cull: Pipeline,
    depth_cells: LazyPipeline,
}

/// What one view's culling keeps from frame to frame.
pub(crate) struct CullBuffers {
    commands: Buffer,
    placements: Buffer,
    pub counters: Buffer,
    depth_cells: Buffer,
    seen: Buffer,
    /// The catalogue that `seen` is for, and the frame that filled it. A wrong one would only cost time.
    remembered: Option<(u64, Fate)>,
}

/// A frame whose first phase has been culled.
pub(super) struct Culling<'a> {
    pass: &'a CullPass,
    buffers: &'a CullBuffers,
    world: Uploaded<'a>,
    /// The camera's record, and the tasks.
    uploads: [Span; 2],
    params: CullParams,
    /// Whether there is a second phase.
    occludes: bool,
    coarse_cells: UVec2,
}

impl CullBuffers {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            commands: Buffer::new::<DrawCommand>(gpu, "camera's draws", 1)?,
            placements: Buffer::new::<Placement>(gpu, "camera's placements", 1)?,
            counters: Buffer::new::<CullCounters>(gpu, "camera's counters", 1)?,
            depth_cells: Buffer::new::<f32>(gpu, "depth cells", 1)?,
            seen: Buffer::new::<u32>(gpu, "clusters seen", 1)?,
            remembered: None,
        })
    }
}

impl CullPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { cull: Pipeline::compute(gpu, &CULL_COMP)?, depth_cells: LazyPipeline::default() })
    }

    /// Writes the first phase's draws.
    pub(super) fn begin<'a>(
        &'a self,
        frame: &mut Frame,
        world: Uploaded<'a>,
        sight: &Sight,
        candidates: &Candidates,
        buffers: &'a mut CullBuffers,
    ) -> Result<(Culling<'a>, Written)> {
        let (gpu, viewpoint, clusters, count) = (frame.gpu, sight.viewpoint, world.clusters(), candidates.count());
        let occludes = candidates.primitives * PIXELS_PER_PRIMITIVE >= viewpoint.size.as_u64vec2().element_product();
        let earlier = buffers.remembered.take().filter(|(_, fate)| occludes && !fate.is_abandoned());
        let remembers = earlier.is_some_and(|(edition, _)| edition == clusters.edition);
        let coarse_cells = viewpoint.size.map(|side| side.div_ceil(DEPTH_CELL * DEPTH_CELL));
        buffers.commands.reserve::<DrawCommand>(gpu, "camera's draws", count)?;
        buffers.placements.reserve::<Placement>(gpu, "camera's placements", count)?;
        if occludes {
            let cells = coarse_cells.element_product() * (DEPTH_CELL * DEPTH_CELL + 1);
            buffers.depth_cells.reserve::<f32>(gpu, "depth cells", cells as usize)?;
            buffers.seen.reserve::<u32>(gpu, "clusters seen", clusters.catalogue.clusters.len())?;
            buffers.remembered = Some((clusters.edition, frame.fate()));
        }
        let camera = CullView {
            eye: Place::of(viewpoint.eye),
            clip_from_relative: viewpoint.clip_from_relative.as_mat4().to_cols_array(),
            pixel_size: viewpoint.pixel_size_plane().as_vec4().into(),
            size: viewpoint.size.as_vec2(),
            cells: coarse_cells * DEPTH_CELL,
            cuts: sight.cuts,
        };
        let uploads = [frame.upload(&[camera])?, frame.upload(&candidates.tasks)?];
        let params = CullParams {
            tasks: candidates.tasks.len() as u32,
            count: count as u32,
            phase: 0,
            remembers: remembers.into(),
        };
        let culling = Culling { pass: self, buffers, world, uploads, params, occludes, coarse_cells };
        let written = frame.pass("cull", PassKind::Compute, |frame| {
            let CullBuffers { counters, seen, .. } = culling.buffers;
            frame.clear(&[counters, seen][..if occludes && !remembers { 2 } else { 1 }]);
            culling.run(frame, 0)
        })?;
        Ok((culling, written))
    }
}

impl Culling<'_> {
    /// Notes what `depth` hides, for the next frame. Writes the second phase's draws, if there may be any.
    pub fn finish(self, frame: &mut Frame, depth: &Image) -> Result<Option<Written>> {
        if !self.occludes {
            return Ok(None);
        }
        let pipeline = self.pass.depth_cells.get(|| Pipeline::compute(frame.gpu, &DEPTH_CELLS_COMP))?;
        let resources = [&self.resources()[..], &[(slot::DEPTH_IMAGE, depth.into())]].concat();
        frame.pass("occlusion", PassKind::Compute, |frame| {
            frame.dispatch(pipeline, &resources, &(), Groups::Grid(self.coarse_cells))?;
            Ok(Some(self.run(frame, 1)?).filter(|_| self.params.remembers != 0))
        })
    }

    fn run(&self, frame: &mut Frame, phase: u32) -> Result<Written> {
        let params = CullParams { phase, ..self.params };
        frame.dispatch(&self.pass.cull, &self.resources(), &params, Groups::in_rows(params.count))?;
        Ok(frame.seal_draws(&self.buffers.commands, &self.buffers.placements))
    }

    fn resources(&self) -> Vec<(u32, Resource<'_>)> {
        let CullBuffers { commands, placements, counters, depth_cells, seen, .. } = self.buffers;
        let own = [
            (slot::CAMERA, self.uploads[0].into()),
            (slot::TASKS, self.uploads[1].into()),
            (slot::COMMANDS, commands.into()),
            (slot::PLACEMENTS, placements.into()),
            (slot::CULL_COUNTS, counters.into()),
            (slot::DEPTH_CELLS, depth_cells.into()),
            (slot::SEEN, seen.into()),
        ];
        [&own[..], &self.world.clusters().for_camera()].concat()
    }
}

impl CullCounters {
    pub fn primitive_count(&self) -> u64 {
        u64::from(self.primitives.y) << u32::BITS | u64::from(self.primitives.x)
    }
}
