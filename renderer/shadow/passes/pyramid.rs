//! Brings the depth pyramid up to date where the atlas changed.

use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, PassKind, Pipeline};
use crate::shaders::{CELL, PYRAMID_COMP, PyramidJob, PyramidParams, slot};
use crate::shadow::Mask;
use crate::space::Rect;

pub(in crate::shadow) struct PyramidPass(Pipeline);

impl PyramidPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Pipeline::compute(gpu, &PYRAMID_COMP).map(Self)
    }

    /// Each changed rectangle comes with the side of its face's slot. A face's coarsest cells are a quarter of that.
    pub fn record(&self, frame: &mut Frame, mask: &Mask, changed: &[(Rect, u32)]) -> Result<()> {
        if changed.is_empty() {
            return Ok(());
        }
        frame.pass("pyramid", PassKind::Compute, |frame| {
            for level in 0.. {
                let (side, mut cells) = (CELL << level, 0);
                let at_level = changed.iter().filter(|(_, slot_side)| level == 0 || side <= slot_side / 4);
                let jobs = Vec::from_iter(at_level.map(|(rect, _)| {
                    let (rect, first) = (rect.cells(side), cells);
                    cells += rect.area() as u32;
                    PyramidJob { first, origin: rect.min, width: rect.size().x }
                }));
                if jobs.is_empty() {
                    break;
                }
                let mut resources = mask.all_resources();
                resources.push((slot::PYRAMID_JOBS, frame.upload(&jobs)?.into()));
                let params = PyramidParams { shape: mask.atlas.shape, level, jobs: jobs.len() as u32, cells };
                frame.dispatch(&self.0, &resources, &params, Groups::in_rows(cells))?;
            }
            Ok(())
        })
    }
}
