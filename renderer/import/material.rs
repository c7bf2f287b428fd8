//! Materials, with their samplers and texture transforms.

use glam::{Affine2, Vec2, Vec3};
use gltf::json;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::document::{Document, item, valid};
use super::error::{Locate, Result, Warnings};
use crate::scene::{AlphaMode, Filter, Material, Sampler, TextureId, TextureRef, Wrap};

/// A material whose textures are not in a scene yet.
pub(super) struct Surface {
    material: Material,
    /// In the order of [`Material::textures`].
    slots: [Option<Slot>; 5],
    /// The file's UV sets that a mesh must supply as its first and second.
    pub uv_sets: [u32; 2],
}

#[derive(Clone, Copy)]
struct Slot {
    image: usize,
    sampler: Sampler,
    /// As the file numbers them.
    uv_set: u32,
    transform: Affine2,
}

/// What glTF's three kinds of texture reference have in common.
struct Reference<'a> {
    texture: usize,
    uv_set: u32,
    extensions: Option<&'a Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl Surface {
    pub fn new(document: &Document, json: &json::Material, name: String, warnings: &mut Warnings) -> Result<Self> {
        let pbr = &json.pbr_metallic_roughness;
        macro_rules! reference {
            ($info:expr) => {
                $info.as_ref().map(|info| Reference {
                    texture: info.index.value(),
                    uv_set: info.tex_coord,
                    extensions: info.extensions.as_ref().map(|extensions| &extensions.others),
                })
            };
        }
        let references = [
            reference!(pbr.base_color_texture),
            reference!(pbr.metallic_roughness_texture),
            reference!(json.normal_texture),
            reference!(json.occlusion_texture),
            reference!(json.emissive_texture),
        ];
        let mut slots = [None; 5];
        for (slot, reference) in slots.iter_mut().zip(references) {
            if let Some(reference) = reference {
                *slot = Slot::new(document, &reference, warnings)?;
            }
        }
        let uv_sets = choose_uv_sets(&slots);
        for slot in &mut slots {
            if slot.take_if(|slot| !uv_sets.contains(&slot.uv_set)).is_some() {
                warnings.add("textures that need a third UV set in one material are ignored");
            }
        }
        Ok(Self { material: factors(json, name, warnings)?, slots, uv_sets })
    }

    /// The file's images that it uses.
    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flatten().map(|slot| slot.image)
    }

    /// The material, given the texture that each of its images became, if any.
    pub fn material(&self, texture: impl Fn(usize) -> Option<TextureId>) -> Material {
        let bind = |Slot { image, sampler, uv_set, transform }| {
            Some(TextureRef {
                texture: texture(image)?,
                sampler,
                uv_set: u32::from(uv_set == self.uv_sets[1]),
                transform,
            })
        };
        let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
            self.slots.map(|slot| slot.and_then(bind));
        Material {
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..self.material.clone()
        }
    }
}

impl Slot {
    fn new(document: &Document, reference: &Reference, warnings: &mut Warnings) -> Result<Option<Self>> {
        let texture = item(&document.textures, "textures", reference.texture)?;
        // The crate's mark for an absent source.
        if texture.source.value() == u32::MAX as usize {
            warnings.add("textures with no PNG or JPEG image are ignored");
            return Ok(None);
        }
        let image = texture.source.value();
        item(&document.images, "images", image).at("textures", reference.texture)?;
        let sampler = texture.sampler.map_or(Ok(Sampler::default()), |index| {
            sampler(item(&document.samplers, "samplers", index.value())?).at("samplers", index.value())
        });
        let extension = reference.extensions.and_then(|extensions| extensions.get("KHR_texture_transform"));
        let TextureTransform { offset, rotation, scale, tex_coord } = extension
            .map(TextureTransform::deserialize)
            .transpose()
            .within("KHR_texture_transform")?
            .unwrap_or_default();
        Ok(Some(Self {
            image,
            sampler: sampler.at("textures", reference.texture)?,
            uv_set: tex_coord.unwrap_or(reference.uv_set),
            // The rotation is counter-clockwise as seen, and v points down.
            transform: Affine2::from_scale_angle_translation(
                scale.map_or(Vec2::ONE, Vec2::from),
                -rotation,
                offset.into(),
            ),
        }))
    }
}

/// Sets 0 and 1 keep their places. A higher set takes a place that the material leaves free.
fn choose_uv_sets(slots: &[Option<Slot>]) -> [u32; 2] {
    let used = || slots.iter().flatten().map(|slot| slot.uv_set);
    let mut chosen = [0, 1];
    for set in used() {
        if !chosen.contains(&set)
            && let Some(free) = chosen.iter_mut().find(|chosen| used().all(|set| set != **chosen))
        {
            *free = set;
        }
    }
    chosen
}

fn factors(json: &json::Material, name: String, warnings: &mut Warnings) -> Result<Material> {
    let pbr = &json.pbr_metallic_roughness;
    let strength = json.extensions.as_ref().and_then(|extensions| extensions.emissive_strength.as_ref());
    let alpha = match valid(json.alpha_mode, "alphaMode")? {
        json::material::AlphaMode::Opaque => AlphaMode::Opaque,
        json::material::AlphaMode::Mask => AlphaMode::Mask { cutoff: json.alpha_cutoff.unwrap_or_default().0 },
        json::material::AlphaMode::Blend => {
            warnings.add("BLEND materials are drawn as masks with a cutoff of 0.5");
            AlphaMode::Mask { cutoff: 0.5 }
        }
    };
    Ok(Material {
        name,
        base_color: pbr.base_color_factor.0.into(),
        metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
        roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
        normal_scale: json.normal_texture.as_ref().map_or(1.0, |texture| texture.scale),
        occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0.clamp(0.0, 1.0)),
        emissive: Vec3::from(json.emissive_factor.0) * strength.map_or(1.0, |strength| strength.emissive_strength.0),
        vertex_color_tints_emission: false,
        alpha,
        double_sided: json.double_sided,
        ..Material::default()
    })
}

fn sampler(json: &json::texture::Sampler) -> Result<Sampler> {
    use Filter::{Linear, Nearest};
    let magnify = match json.mag_filter.map(|filter| valid(filter, "magFilter")).transpose()? {
        Some(MagFilter::Nearest) => Nearest,
        Some(MagFilter::Linear) | None => Linear,
    };
    let (minify, mips) = match json.min_filter.map(|filter| valid(filter, "minFilter")).transpose()? {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    let wrap = [valid(json.wrap_s, "wrapS")?, valid(json.wrap_t, "wrapT")?].map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    Ok(Sampler { magnify, minify, mips, wrap })
}
