//! The one surface: glTF's metallic-roughness model.

use glam::{Vec3, Vec4};

use super::{Result, TextureId, TextureRef, check, is_amount};

/// A surface casts a shadow where it stops at least this share of the light.
const CASTING_OPACITY: f32 = 0.5;

/// Decodes an sRGB colour [IEC 61966-2-1].
pub fn linear_from_srgb(srgb: Vec3) -> Vec3 {
    srgb.map(|code| if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) })
}

/// What alpha, the product of the factor's, the texture's and the vertex colour's, does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// Cuts holes in the surface and in its shadow.
    Mask {
        /// The least alpha that is solid.
        cutoff: f32,
    },
    /// Is the share of each pixel that the surface covers. It casts a shadow where alpha × (1 − transmission) is at
    /// least ½.
    Blend,
}

/// A metallic-roughness surface. Factors are linear and multiply their textures; a missing texture is neutral.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Shown in errors.
    pub name: String,
    /// Colour and alpha.
    pub base_color: Vec4,
    /// sRGB colour and linear alpha.
    pub base_color_texture: Option<TextureRef>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// Tangent-space normals, green up.
    pub normal_texture: Option<TextureRef>,
    /// Multiplies the normal texture's x and y.
    pub normal_scale: f32,
    /// The share of ambient light that arrives, in red.
    pub occlusion_texture: Option<TextureRef>,
    /// How much of the occlusion applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// Emitted luminance, in cd/m².
    pub emissive: Vec3,
    /// sRGB colour.
    pub emissive_texture: Option<TextureRef>,
    /// Whether the vertex colour multiplies emission too. On by default, and off for imported materials,
    /// as glTF requires.
    pub vertex_color_tints_emission: bool,
    /// Opaque, cut out or blended.
    pub alpha: AlphaMode,
    /// Whether the camera sees the back of triangles. They block light from both sides regardless.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, whatever light falls on it.
    pub unlit: bool,
    /// The share of the diffuse term that is see-through, from 0 to 1. Highlights stay. Above 0, the surface is drawn
    /// with the blended ones.
    pub transmission: f32,
}

impl Default for Material {
    /// A white, fully rough dielectric.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            vertex_color_tints_emission: true,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            transmission: 0.0,
        }
    }
}

impl Material {
    /// The default material in a linear colour.
    pub fn linear(color: Vec3) -> Self {
        Self { base_color: color.extend(1.0), ..Self::default() }
    }

    /// The default material in an sRGB colour, each channel from 0 to 1.
    pub fn srgb(color: Vec3) -> Self {
        Self::linear(linear_from_srgb(color))
    }

    /// Whether what is behind it may show through, other than by holes.
    pub(crate) fn is_blended(&self) -> bool {
        self.alpha == AlphaMode::Blend || self.transmission > 0.0
    }

    /// The least alpha that blocks light: 0 if any does, and `None` if none does.
    pub(crate) fn shadow_cutoff(&self) -> Option<f32> {
        let least_coverage = CASTING_OPACITY / (1.0 - self.transmission);
        match self.alpha {
            AlphaMode::Opaque => (least_coverage <= 1.0).then_some(0.0),
            AlphaMode::Mask { cutoff } => (least_coverage <= 1.0).then_some(cutoff),
            AlphaMode::Blend => (least_coverage <= self.base_color.w).then_some(least_coverage),
        }
    }

    /// The five texture slots, in the order that the shaders number them.
    pub(crate) fn textures(&self) -> [Option<TextureRef>; 5] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ]
    }

    pub(super) fn texture_ids(&self) -> impl Iterator<Item = TextureId> + use<> {
        self.textures().into_iter().flatten().map(|slot| slot.texture)
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_share = |value: f32| (0.0..=1.0).contains(&value);
        let slots = || self.textures().into_iter().flatten();
        let cutoff = if let AlphaMode::Mask { cutoff } = self.alpha { cutoff } else { 0.0 };
        let rules = [
            (
                self.base_color.is_finite() && self.base_color.min_element() >= 0.0,
                "its base colour must be finite and not negative",
            ),
            (is_share(self.metallic), "its metalness must be from 0 to 1"),
            (is_share(self.roughness), "its roughness must be from 0 to 1"),
            (is_share(self.transmission), "its transmission must be from 0 to 1"),
            (self.normal_scale.is_finite(), "its normal scale must be finite"),
            (is_share(self.occlusion_strength), "its occlusion strength must be from 0 to 1"),
            (is_amount(self.emissive), "its emission must be finite and not negative"),
            (cutoff.is_finite(), "its alpha cutoff must be finite"),
            (slots().all(|slot| slot.uv_set < 2), "its textures must use UV set 0 or 1"),
            (slots().all(|slot| slot.transform.is_finite()), "its texture transforms must be finite"),
        ];
        check("material", &self.name, &rules)
    }
}
