//! Smooths the edges of the tone-mapped picture.

use crate::error::Result;
use crate::gpu::{Frame, Groups, Image, LazyPipeline, Pipeline};
use crate::shaders::{ANTIALIAS_COMP, slot};

#[derive(Default)]
pub(crate) struct Antialias(LazyPipeline);

impl Antialias {
    pub fn record(&self, frame: &mut Frame, aliased: &Image, display: &Image) -> Result<()> {
        let pipeline = self.0.get(|| Pipeline::compute(frame.gpu, &ANTIALIAS_COMP))?;
        let resources = [(slot::PICTURE, aliased.into()), (slot::DISPLAY, display.into())];
        frame.compute("antialias", pipeline, &resources, &(), Groups::covering(display.size(), 8))
    }
}
