//! Textures made from the file's, for materials that the one surface can only come near.

use std::sync::LazyLock;

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::scene::{AlphaMode, Texture, linear_from_srgb};

/// What a dielectric reflects head on.
pub(super) const DIELECTRIC: f32 = 0.04;

/// The coverage left to clear glass that is drawn by blending, so that some of its highlights remain.
const GLASS_ALPHA: f32 = 0.15;

/// Steps in the table that encodes sRGB: enough to reach every code.
const LINEAR_STEPS: usize = 8192;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| linear_from_srgb(Vec3::splat(code as f32 / 255.0)).x));

static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<_> = LINEAR.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    let code = |step| borders.partition_point(|&border| border < step as f32 / LINEAR_STEPS as f32) as u8;
    (0..=LINEAR_STEPS).map(code).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Recipe {
    /// From diffuse and specular-glossiness images, with these factors, to base colour and metallic-roughness ones.
    SpecularGlossiness { diffuse: Vec4, specular_glossiness: Vec4 },
    /// From base colour and transmission images to a base colour whose alpha is to be blended.
    Transmission { factor: f32, alpha_factor: f32, alpha: AlphaMode },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bake {
    pub recipe: Recipe,
    /// The file's images, one or both. A missing one is white.
    pub images: [Option<usize>; 2],
}

impl Bake {
    fn output_count(&self) -> usize {
        if matches!(self.recipe, Recipe::SpecularGlossiness { .. }) { 2 } else { 1 }
    }

    /// That of its outputs, given the size of each image.
    pub fn size(&self, size: impl Fn(usize) -> UVec2) -> UVec2 {
        self.images.into_iter().flatten().map(size).fold(UVec2::ONE, UVec2::max)
    }

    /// Its outputs, given the texture that each image became.
    pub fn run<'a>(&self, texture: impl Fn(usize) -> &'a Texture) -> Vec<Texture> {
        let (size, inputs) = (self.size(|image| texture(image).size()), self.images.map(|image| image.map(&texture)));
        let texel = |at: u32| {
            let read = |input: &Texture| {
                let from = (UVec2::new(at % size.x, at / size.x) * 2 + 1) * input.size() / (size * 2);
                input.rgba().as_chunks().0[(from.y * input.size().x + from.x) as usize]
            };
            self.recipe.texel(inputs.map(|input| input.map_or([u8::MAX; 4], read)))
        };
        let outputs: (Vec<_>, Vec<_>) = (0..size.element_product()).into_par_iter().map(texel).unzip();
        let name = inputs.iter().flatten().map(|input| input.name()).collect::<Vec<_>>().join(" + ");
        let finish = |texels: Vec<[u8; 4]>| {
            Texture::new(&name, size.x, size.y, texels.into_flattened()).expect("each side is one of an input's")
        };
        [outputs.0, outputs.1].into_iter().take(self.output_count()).map(finish).collect()
    }
}

impl Recipe {
    fn texel(&self, [first, second]: [[u8; 4]; 2]) -> ([u8; 4], [u8; 4]) {
        let share = |code: u8| f32::from(code) / 255.0;
        let code = |share: f32| (share * 255.0 + 0.5) as u8;
        match *self {
            Self::SpecularGlossiness { diffuse, specular_glossiness } => {
                let decode = |[red, green, blue, alpha]: [u8; 4]| {
                    Vec3::from([red, green, blue].map(|code| LINEAR[usize::from(code)])).extend(share(alpha))
                };
                let specular = decode(second) * specular_glossiness;
                let (color, metallic) = nearest_metal((decode(first) * diffuse).truncate(), specular.truncate());
                let [red, green, blue] = color.to_array().map(|part| SRGB[(part * LINEAR_STEPS as f32 + 0.5) as usize]);
                ([red, green, blue, first[3]], [u8::MAX, code(1.0 - specular.w), code(metallic), u8::MAX])
            }
            Self::Transmission { factor, alpha_factor, alpha } => {
                let coverage = match alpha {
                    AlphaMode::Opaque => 1.0,
                    AlphaMode::Mask { cutoff } => f32::from(share(first[3]) * alpha_factor >= cutoff),
                    AlphaMode::Blend => share(first[3]) * alpha_factor,
                };
                let solid = 1.0 - factor * share(second[0]) * (1.0 - GLASS_ALPHA);
                ([first[0], first[1], first[2], code(coverage * solid)], [0; 4])
            }
        }
    }
}

/// The base colour b and metalness m that reflect as much, diffusely and specularly, as the given colours.
///
/// With f for [`DIELECTRIC`], it solves b(1 − m)(1 − f) = diffuse × (1 − max specular) and f(1 − m) + bm = specular:
/// in luminance for m, and then by their sum for b.
pub(super) fn nearest_metal(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
    let share = |color: Vec3| color.max(Vec3::ZERO).min(Vec3::ONE);
    let specular = share(specular);
    let matte = share(diffuse) * ((1.0 - specular.max_element()) / (1.0 - DIELECTRIC)).min(1.0);
    let excess = specular.dot(LUMINANCE) - DIELECTRIC;
    // The root of fm² + km − excess = 0.
    let k = matte.dot(LUMINANCE) + excess - DIELECTRIC;
    let root = || ((k * k + 4.0 * DIELECTRIC * excess).sqrt() - k) / (2.0 * DIELECTRIC);
    let metallic = if excess > 1e-4 { root().clamp(0.0, 1.0) } else { 0.0 };
    (share(matte + (specular - DIELECTRIC * (1.0 - metallic)).max(Vec3::ZERO)), metallic)
}
