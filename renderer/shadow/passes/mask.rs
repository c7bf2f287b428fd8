//! The compute passes that make the mask. The device sizes all but the first two itself.

use std::mem::offset_of;

use glam::UVec2;

use crate::error::Result;
use crate::gpu::{Frame, Gpu, Groups, PassKind, Pipeline, Resource};
use crate::shaders::{self, DispatchData, SmoothParams, slot};
use crate::shadow::{Mask, Receivers};

pub(in crate::shadow) struct MaskPasses {
    tiles: Pipeline,
    bin: Pipeline,
    dispatches: Pipeline,
    classify: Pipeline,
    search: Pipeline,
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
            dispatches: Pipeline::compute(gpu, &shaders::DISPATCHES_COMP)?,
            classify: Pipeline::compute(gpu, &shaders::CLASSIFY_COMP)?,
            search: Pipeline::compute(gpu, &shaders::SEARCH_COMP)?,
            penumbra: Pipeline::compute(gpu, &shaders::PENUMBRA_COMP)?,
            smoothing: Pipeline::compute(gpu, &shaders::SMOOTHING_COMP)?,
        })
    }

    /// Lists the lights of each tile.
    pub fn bin(&self, frame: &mut Frame, mask: &Mask, receivers: &Receivers) -> Result<()> {
        let (resources, groups) = (resources(mask, receivers), Groups::covering(mask.tiles(), 8));
        frame.compute("tiles", &self.tiles, &resources, &(), groups)?;
        frame.compute("bin", &self.bin, &resources, &(), groups)
    }

    /// Classifies what is listed, and filters and smooths the penumbrae.
    pub fn fill(&self, frame: &mut Frame, mask: &Mask, receivers: &Receivers) -> Result<()> {
        let resources = resources(mask, receivers);
        let counted = |offset| Groups::Indirect(&mask.tables.dispatches, offset);
        // Each of these counts the next one's work.
        let count = |frame: &mut Frame| frame.dispatch(&self.dispatches, &resources, &(), Groups::Grid(UVec2::ONE));
        frame.pass("classify", PassKind::Compute, |frame| {
            count(frame)?;
            frame.dispatch(&self.classify, &resources, &(), counted(offset_of!(DispatchData, classify)))?;
            count(frame)
        })?;
        frame.pass("search", PassKind::Compute, |frame| {
            frame.dispatch(&self.search, &resources, &(), counted(offset_of!(DispatchData, search)))?;
            count(frame)
        })?;
        frame.compute("penumbra", &self.penumbra, &resources, &(), counted(offset_of!(DispatchData, penumbra)))?;
        frame.pass("smoothing", PassKind::Compute, |frame| {
            let (blocks, transposed) = (&mask.storage.blocks, &mask.storage.transposed_blocks);
            for (axis, from, to) in [(0, blocks, transposed), (1, transposed, blocks)] {
                let resources =
                    [&resources[..], &[(slot::SMOOTH_FROM, from.into()), (slot::SMOOTH_TO, to.into())]].concat();
                let groups = counted(offset_of!(DispatchData, smoothing));
                frame.dispatch(&self.smoothing, &resources, &SmoothParams { axis }, groups)?;
            }
            Ok(())
        })
    }
}
