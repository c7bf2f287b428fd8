//! The shadow system's passes, whose shaders have the same names.

mod casters;
mod faces;
mod mask;
mod normals;
mod pyramid;

use glam::UVec2;

pub(super) use faces::{Canvas, CasterBuffers, FacesPass};
pub(super) use mask::MaskPasses;
pub(super) use normals::NormalsPass;
pub(super) use pyramid::PyramidPass;

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Image, ImageSpec};
use crate::shaders::{CELL, Cell, PyramidShape};

/// What outlasts a frame: the faces, and all that is derived from them.
pub(super) struct Atlas {
    pub depth: Image,
    pub pyramid: Buffer,
    pub shape: PyramidShape,
}

impl Atlas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let (finest, mut cells) = (size / CELL, 0);
        let first = std::array::from_fn(|level| {
            let first = cells;
            cells += (finest >> level as u32).element_product();
            first
        });
        Ok(Self {
            depth: Image::new(gpu, "shadow atlas", ImageSpec::depth(size))?,
            pyramid: Buffer::new::<Cell>(gpu, "depth pyramid", cells as usize)?,
            shape: PyramidShape { width: finest.x, first },
        })
    }

    pub fn bytes(&self) -> u64 {
        self.depth.bytes() + self.pyramid.size()
    }
}
