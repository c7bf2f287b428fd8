//! Images and how materials read them.

use glam::{Affine2, UVec2};

use super::{Result, TextureId, check};

/// An 8-bit RGBA image. The material slot that uses it decides whether it is sRGB or linear.
#[derive(Clone, Debug)]
pub struct Texture {
    name: String,
    size: UVec2,
    rgba: Vec<u8>,
}

impl Texture {
    /// The greatest width or height.
    pub const MAX_SIDE: u32 = 16384;

    /// Takes four bytes a texel, top row first.
    pub fn new(name: impl Into<String>, width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        let name = name.into();
        let rules = [
            (
                [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)),
                "each side must be from 1 to 16384 texels",
            ),
            (rgba.len() as u128 == u128::from(width) * u128::from(height) * 4, "it needs four bytes for each texel"),
        ];
        check("texture", &name, &rules)?;
        Ok(Self { name, size: UVec2::new(width, height), rgba })
    }

    /// Shown in errors and captures.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The texels.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

/// How texels, or mip levels, are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A blend of the neighbours.
    #[default]
    Linear,
}

/// What lies outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Copies of it.
    #[default]
    Repeat,
    /// Copies, every other one mirrored.
    Mirror,
    /// Its edge.
    Clamp,
}

/// How a texture is read. The default is trilinear and repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Where a texel covers several pixels.
    pub magnify: Filter,
    /// Where a pixel covers several texels.
    pub minify: Filter,
    /// Between mip levels; `None` reads only the full-size level.
    pub mips: Option<Filter>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mips: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// A material's use of a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureRef {
    /// The image.
    pub texture: TextureId,
    /// Its filters and wrapping.
    pub sampler: Sampler,
    /// Which of the mesh's two UV sets addresses it: 0 or 1.
    pub uv_set: u32,
    /// Applied to the UVs first.
    pub transform: Affine2,
}

impl From<TextureId> for TextureRef {
    fn from(texture: TextureId) -> Self {
        Self { texture, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}
