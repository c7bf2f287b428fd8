//! Materials, with their samplers and texture transforms.

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::bake::{self, Bake, Recipe};
use super::document::{Document, extension, item, valid};
use super::error::{Locate, Result, Warnings};
use super::source::Source;
use crate::scene::{AlphaMode, Filter, Material, Sampler, TextureId, TextureRef, Wrap};

/// Whether each of a material's textures is read as sRGB [glTF 2.0, 3.9].
const IS_SRGB: [bool; 5] = [true, false, false, false, true];

/// A material whose textures are not in a scene yet.
pub(super) struct Surface {
    material: Material,
    /// In the order of [`Material::textures`].
    slots: [Option<Slot>; 5],
    /// The file's UV sets that a mesh must supply as its first and second.
    pub uv_sets: [u32; 2],
    /// What makes its [`Picture::Baked`] textures.
    pub bake: Option<Bake>,
}

/// Where a texture's texels come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Picture {
    /// One of the file's images.
    Image(usize),
    /// One of the outputs of the surface's bake.
    Baked(usize),
}

#[derive(Clone, Copy)]
struct Slot {
    picture: Picture,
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f32; 4]>,
    diffuse_texture: Option<json::texture::Info>,
    specular_factor: Option<[f32; 3]>,
    glossiness_factor: Option<f32>,
    specular_glossiness_texture: Option<json::texture::Info>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transmission {
    transmission_factor: f32,
    transmission_texture: Option<json::texture::Info>,
}

/// A texture's image in the format of an extension.
#[derive(Deserialize)]
struct OtherSource {
    source: usize,
}

macro_rules! reference {
    ($info:expr) => {
        $info.as_ref().map(|info| Reference {
            texture: info.index.value(),
            uv_set: info.tex_coord,
            extensions: info.extensions.as_ref().map(|extensions| &extensions.others),
        })
    };
}

impl Surface {
    pub fn new(
        document: &Document,
        source: &Source,
        json: &json::Material,
        name: String,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let extensions = json.extensions.as_ref().map(|extensions| &extensions.others);
        let unlit = extensions.is_some_and(|extensions| extensions.contains_key("KHR_materials_unlit"));
        let glossy: Option<SpecularGlossiness> =
            extension(extensions, "KHR_materials_pbrSpecularGlossiness")?.filter(|_| !unlit);
        let clear: Transmission = extension(extensions, "KHR_materials_transmission")?.unwrap_or_default();
        let transmission = if unlit || glossy.is_some() { 0.0 } else { clear.transmission_factor.clamp(0.0, 1.0) };
        let pbr = &json.pbr_metallic_roughness;
        let (color, finish) = match &glossy {
            Some(glossy) => (&glossy.diffuse_texture, &glossy.specular_glossiness_texture),
            None => (&pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let references = [
            reference!(color),
            reference!(finish),
            reference!(json.normal_texture),
            reference!(json.occlusion_texture),
            reference!(json.emissive_texture),
            reference!(clear.transmission_texture).filter(|_| transmission > 0.0),
        ];
        let mut slots = [None; 6];
        for (slot, reference) in slots.iter_mut().zip(references).take(if unlit { 1 } else { usize::MAX }) {
            if let Some(reference) = reference {
                *slot = Slot::new(document, source, &reference, warnings)?;
            }
        }
        let [slots @ .., clear_slot] = slots;
        let material = Material { unlit, transmission, ..factors(json, name)? };
        let mut surface = Self { material, slots, uv_sets: [0, 1], bake: None };
        match (glossy, clear_slot) {
            (Some(glossy), _) => surface.convert_specular_glossiness(&glossy, warnings),
            (None, Some(slot)) => surface.convert_transmission(slot, warnings),
            (None, None) => {}
        }
        surface.uv_sets = choose_uv_sets(&surface.slots);
        for slot in &mut surface.slots {
            if slot.take_if(|slot| !surface.uv_sets.contains(&slot.uv_set)).is_some() {
                warnings.add("textures that need a third UV set in one material are ignored");
            }
        }
        Ok(surface)
    }

    /// The first two slots hold the diffuse and the specular-glossiness texture.
    fn convert_specular_glossiness(&mut self, json: &SpecularGlossiness, warnings: &mut Warnings) {
        let diffuse = json.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
        let specular = json.specular_factor.map_or(Vec3::ONE, Vec3::from);
        let glossiness = json.glossiness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
        let finish = self.slots[1].take().filter(|finish| self.can_bake(finish, warnings));
        // Without metal in it, a diffuse texture serves as it is.
        let needs_bake = finish.is_some() || specular.max_element() > bake::DIELECTRIC;
        let material = &mut self.material;
        if let Some(slot) = self.slots[0].or(finish).filter(|_| needs_bake) {
            (material.base_color, material.metallic, material.roughness) = (Vec3::ONE.extend(diffuse.w), 1.0, 1.0);
            let recipe = Recipe::SpecularGlossiness { diffuse, specular_glossiness: specular.extend(glossiness) };
            self.bake = Some(Bake { recipe, images: [self.slots[0], finish].map(|slot| slot?.image()) });
            (0..2).for_each(|output| self.slots[output] = Some(Slot { picture: Picture::Baked(output), ..slot }));
        } else {
            let (color, metallic) = bake::nearest_metal(diffuse.truncate(), specular);
            (material.base_color, material.metallic) = (color.extend(diffuse.w), metallic);
            material.roughness = 1.0 - glossiness;
        }
    }

    /// A material's transmission is the same all over, so one that varies becomes alpha.
    fn convert_transmission(&mut self, slot: Slot, warnings: &mut Warnings) {
        if self.can_bake(&slot, warnings) {
            let Material { transmission, base_color, alpha, .. } = &mut self.material;
            let recipe = Recipe::Transmission { factor: *transmission, alpha_factor: base_color.w, alpha: *alpha };
            (*transmission, base_color.w, *alpha) = (0.0, 1.0, AlphaMode::Blend);
            self.bake = Some(Bake { recipe, images: [self.slots[0].and_then(Slot::image), slot.image()] });
            self.slots[0] = Some(Slot { picture: Picture::Baked(0), ..self.slots[0].unwrap_or(slot) });
        }
    }

    /// Whether a texture lies texel on texel with the colour's.
    fn can_bake(&self, other: &Slot, warnings: &mut Warnings) -> bool {
        let aligned = self.slots[0].is_none_or(|own| (own.uv_set, own.transform) == (other.uv_set, other.transform));
        if !aligned {
            warnings.add("specular and transmission textures are ignored where their UVs differ from the colour's");
        }
        aligned
    }

    /// The file's images that it shows as they are.
    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.slots.into_iter().flatten().filter_map(Slot::image)
    }

    /// The picture of each of its textures, and whether that is read as sRGB.
    pub fn pictures(&self) -> impl Iterator<Item = (Picture, bool)> {
        self.slots.into_iter().zip(IS_SRGB).filter_map(|(slot, is_srgb)| Some((slot?.picture, is_srgb)))
    }

    pub fn is_blended(&self) -> bool {
        self.material.is_blended()
    }

    /// The file's UV set of each of its textures.
    pub fn used_uv_sets(&self) -> impl Iterator<Item = u32> {
        self.slots.into_iter().flatten().map(|slot| slot.uv_set)
    }

    /// The file's UV set that its normal texture uses.
    pub fn normal_uv_set(&self) -> Option<u32> {
        self.slots[2].map(|slot| slot.uv_set)
    }

    /// The material, given the texture that each of its pictures became.
    pub fn material(&self, texture: impl Fn(Picture) -> TextureId) -> Material {
        let bind = |Slot { picture, sampler, uv_set, transform }| TextureRef {
            texture: texture(picture),
            sampler,
            uv_set: u32::from(uv_set == self.uv_sets[1]),
            transform,
        };
        let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
            self.slots.map(|slot| slot.map(bind));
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
    fn new(
        document: &Document,
        source: &Source,
        reference: &Reference,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>> {
        let texture = item(&document.textures, "textures", reference.texture)?;
        let image = choose_image(document, source, texture, warnings).at("textures", reference.texture)?;
        let Some(image) = image else { return Ok(None) };
        let sampler = texture.sampler.map_or(Ok(Sampler::default()), |index| {
            sampler(item(&document.samplers, "samplers", index.value())?).at("samplers", index.value())
        });
        let TextureTransform { offset, rotation, scale, tex_coord } =
            extension(reference.extensions, "KHR_texture_transform")?.unwrap_or_default();
        Ok(Some(Self {
            picture: Picture::Image(image),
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

    fn image(self) -> Option<usize> {
        if let Picture::Image(image) = self.picture { Some(image) } else { None }
    }
}

/// A texture's first image whose file is not missing. Where an extension names one, the plain one is only its fallback.
fn choose_image(
    document: &Document,
    source: &Source,
    texture: &json::Texture,
    warnings: &mut Warnings,
) -> Result<Option<usize>> {
    let extensions = texture.extensions.as_ref().map(|extensions| &extensions.others);
    let other = extension(extensions, "EXT_texture_webp")?.or(extension(extensions, "KHR_texture_basisu")?);
    // The crate's mark for an absent source.
    let plain = Some(texture.source.value()).filter(|&image| image != u32::MAX as usize);
    if other.is_none() && plain.is_none() {
        warnings.add("textures with no PNG, JPEG, WebP or KTX2 image are ignored");
    }
    for image in other.map(|OtherSource { source }| source).into_iter().chain(plain) {
        match item(&document.images, "images", image)?.uri.as_deref().filter(|uri| source.lacks_image(uri)) {
            Some(uri) => warnings.add(format!("the image \"{uri}\" is missing, so materials are drawn without it")),
            None => return Ok(Some(image)),
        }
    }
    Ok(None)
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

fn factors(json: &json::Material, name: String) -> Result<Material> {
    let pbr = &json.pbr_metallic_roughness;
    let strength = json.extensions.as_ref().and_then(|extensions| extensions.emissive_strength.as_ref());
    let alpha = match valid(json.alpha_mode, "alphaMode")? {
        json::material::AlphaMode::Opaque => AlphaMode::Opaque,
        json::material::AlphaMode::Mask => AlphaMode::Mask { cutoff: json.alpha_cutoff.unwrap_or_default().0 },
        json::material::AlphaMode::Blend => AlphaMode::Blend,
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
