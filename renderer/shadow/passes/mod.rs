//! The shadow system's passes, each beside the shader of the same name.

mod casters;
mod faces;
mod mask;
mod normals;
mod pyramid;

use glam::UVec2;

pub(super) use faces::FacesPass;
pub(super) use mask::MaskPasses;
pub(super) use normals::NormalsPass;
pub(super) use pyramid::PyramidPass;

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Image, ImageSpec};
use crate::shaders::{CELL, Cell, PyramidShape};

/// What outlasts a frame: the faces, and all that is derived from them.
pub(super) struct Atlas {
    pub depth: Image,
    /// The resting casters of faces that also have moving ones, while there are any.
    pub cache: Option<Image>,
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
            cache: None,
            pyramid: Buffer::new::<Cell>(gpu, "depth pyramid", cells as usize)?,
            shape: PyramidShape { width: finest.x, first },
        })
    }

    /// Makes the cache, or lets it go. It keeps one that has the size already.
    pub fn keep_cache(&mut self, gpu: &Gpu, size: Option<UVec2>) -> Result<()> {
        let new = |size| Image::new(gpu, "shadow cache", ImageSpec::depth(size));
        let kept = self.cache.take().filter(|cache| Some(cache.size()) == size);
        self.cache = size.map(|size| kept.map_or_else(|| new(size), Ok)).transpose()?;
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.depth.bytes() + self.cache.as_ref().map_or(0, Image::bytes) + self.pyramid.size()
    }
}
