//! The compute passes that make the mask. The device itself sizes those that work on pairs, jobs and blocks.

use std::mem::offset_of;

use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, PassKind, Pipeline, Resource};
use crate::shaders::{self, DispatchData, SmoothParams, slot};
use crate::shadow::{Mask, Receivers};

pub(in crate::shadow) struct MaskPasses {
    tiles: Pipeline,
    bin: Pipeline,
    lists: Pipeline,
    grade: Pipeline,
    classify: Pipeline,
    jobs: Pipeline,
    search: Pipeline,
    blocks: Pipeline,
    penumbra: Pipeline,
    smoothing: Pipeline,
}

fn resources<'a>(mask: &'a Mask, receivers: &Receivers<'a>) -> Vec<(u32, Resource<'a>)> {
    let normals = receivers.normals.expect("normals were derived if none were given");
    let mut resources = mask.all_resources();
    resources.extend([(slot::DEPTH_IMAGE, receivers.depth.into()), (slot::RECEIVER_IMAGE, normals.into())]);
    resources
}

impl MaskPasses {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            tiles: Pipeline::compute(gpu, &shaders::TILES_COMP)?,
            bin: Pipeline::compute(gpu, &shaders::BIN_COMP)?,
            lists: Pipeline::compute(gpu, &shaders::LISTS_COMP)?,
            grade: Pipeline::compute(gpu, &shaders::GRADE_COMP)?,
            classify: Pipeline::compute(gpu, &shaders::CLASSIFY_COMP)?,
            jobs: Pipeline::compute(gpu, &shaders::JOBS_COMP)?,
            search: Pipeline::compute(gpu, &shaders::SEARCH_COMP)?,
            blocks: Pipeline::compute(gpu, &shaders::BLOCKS_COMP)?,
            penumbra: Pipeline::compute(gpu, &shaders::PENUMBRA_COMP)?,
            smoothing: Pipeline::compute(gpu, &shaders::SMOOTHING_COMP)?,
        })
    }

    /// Lists the lights of each tile.
    pub fn bin(&self, frame: &mut Frame, mask: &Mask, receivers: &Receivers) -> Result<()> {
        let (resources, squares) = (resources(mask, receivers), Groups::Grid(mask.storage.size.squares()));
        frame.compute("tiles", &self.tiles, &resources, &(), squares)?;
        frame.pass("bin", PassKind::Compute, |frame| {
            frame.dispatch(&self.bin, &resources, &(), squares)?;
            frame.dispatch(&self.lists, &resources, &(), squares)
        })
    }

    /// Classifies what is listed, and filters and smooths the penumbrae.
    pub fn fill(&self, frame: &mut Frame, mask: &Mask, receivers: &Receivers) -> Result<()> {
        let resources = resources(mask, receivers);
        let counted = |offset| Groups::Indirect(&mask.tables.dispatches, offset);
        let squares = Groups::Grid(mask.storage.size.squares());
        frame.compute("grade", &self.grade, &resources, &(), counted(offset_of!(DispatchData, classify)))?;
        frame.pass("classify", PassKind::Compute, |frame| {
            frame.dispatch(&self.classify, &resources, &(), counted(offset_of!(DispatchData, classify)))?;
            frame.dispatch(&self.jobs, &resources, &(), squares)
        })?;
        frame.pass("search", PassKind::Compute, |frame| {
            frame.dispatch(&self.search, &resources, &(), counted(offset_of!(DispatchData, search)))?;
            frame.dispatch(&self.blocks, &resources, &(), squares)
        })?;
        frame.compute("penumbra", &self.penumbra, &resources, &(), counted(offset_of!(DispatchData, penumbra)))?;
        frame.pass("smoothing", PassKind::Compute, |frame| {
            let (blocks, transposed) = (&mask.storage.blocks, &mask.storage.transposed_blocks);
            for (axis, from, to) in [(1, blocks, transposed), (0, transposed, blocks)] {
                let resources =
                    [&resources[..], &[(slot::SMOOTH_FROM, from.into()), (slot::SMOOTH_TO, to.into())]].concat();
                let groups = counted(offset_of!(DispatchData, smoothing));
                frame.dispatch(&self.smoothing, &resources, &SmoothParams { axis }, groups)?;
            }
            Ok(())
        })
    }
}
