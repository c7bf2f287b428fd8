//! Brings the depth pyramid up to date where the atlas changed.

use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, PassKind, Pipeline};
use crate::shaders::{CELL, PYRAMID_COMP, PyramidJob, PyramidParams, slot};
use crate::shadow::Mask;
use crate::shadow::plan::LightJobs;

pub(in crate::shadow) struct PyramidPass(Pipeline);

impl PyramidPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Pipeline::compute(gpu, &PYRAMID_COMP).map(Self)
    }

    /// A face's coarsest cells are a quarter of its slot's side.
    pub fn record(&self, frame: &mut Frame, mask: &Mask, lights: &[LightJobs]) -> Result<()> {
        if lights.is_empty() {
            return Ok(());
        }
        frame.pass("pyramid", PassKind::Compute, |frame| {
            for level in 0.. {
                let (side, mut cells) = (CELL << level, 0);
                let at_level = lights
                    .iter()
                    .flat_map(|light| &light.faces)
                    .filter(|face| level == 0 || side <= face.region.size.next_power_of_two() / 4);
                let jobs = Vec::from_iter(at_level.map(|face| {
                    let (rect, first) = (face.changed.cells(side), cells);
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
