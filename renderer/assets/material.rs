//! Materials, textures and samplers on the device.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use ash::vk;
use glam::{UVec2, Vec2, Vec4};

use crate::error::Result;
use crate::gpu::{self, Bound, Frame, Image, ImageSpec, Pipeline, RasterPass, Resource};
use crate::scene::{AlphaMode, Filter, Material, Sampler, Scene, Stamp, Texture, TextureRef, Wrap};
use crate::shaders::{MaterialData, UvTransform, slot};

/// Each of a material's textures: its binding, and whether it is sRGB.
const SLOTS: [(u32, bool); 5] = [
    (slot::BASE_COLOR_TEXTURE, true),
    (slot::METALLIC_ROUGHNESS_TEXTURE, false),
    (slot::NORMAL_TEXTURE, false),
    (slot::OCCLUSION_TEXTURE, false),
    (slot::EMISSIVE_TEXTURE, true),
];

/// Which version of which texture, and whether it is sRGB; `None` is one white texel.
type ImageKey = Option<(Stamp, bool)>;

fn key(scene: &Scene, texture: Option<TextureRef>, srgb: bool) -> (ImageKey, Sampler) {
    let stamp = texture.and_then(|texture| scene.textures.stamp(texture.texture));
    (stamp.map(|stamp| (stamp, srgb)), texture.map(|texture| texture.sampler).unwrap_or_default())
}

#[derive(Default)]
pub(crate) struct Materials {
    images: HashMap<ImageKey, Image>,
    samplers: HashMap<Sampler, gpu::Sampler>,
    casters_only: bool,
}

impl Materials {
    pub(super) fn of_casters() -> Self {
        Self { casters_only: true, ..Self::default() }
    }

    /// A caster needs only the texture that makes its holes.
    fn textures(&self, material: &Material) -> [Option<TextureRef>; 5] {
        let holes = material.base_color_texture.filter(|_| material.alpha != AlphaMode::Opaque);
        if self.casters_only { [holes, None, None, None, None] } else { material.textures() }
    }

    /// The image and the sampler of each slot of each material, with the image's texels unless it is white.
    fn uses<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = ((ImageKey, Sampler), Option<&'a Texture>)> {
        let slots = scene.materials.iter().flat_map(|(_, material)| self.textures(material).into_iter().zip(SLOTS));
        slots.map(|(used, (_, srgb))| (key(scene, used, srgb), used.map(|used| &scene.textures[used.texture])))
    }

    /// The texels that [`Self::update`] has yet to upload.
    pub(super) fn missing_bytes(&self, scene: &Scene) -> usize {
        let missing = self.uses(scene).filter(|((image, _), _)| !self.images.get(image).is_some_and(Image::is_sealed));
        let sizes: HashMap<_, _> =
            missing.filter_map(|((image, _), texture)| Some((image, texture?.rgba().len()))).collect();
        sizes.values().sum()
    }

    /// Uploads no further image once it has staged `room` bytes.
    pub(super) fn update(&mut self, frame: &mut Frame, scene: &Scene, mut room: usize) -> Result<()> {
        let uses = Vec::from_iter(self.uses(scene));
        let used: HashSet<_> = uses.iter().map(|&((image, _), _)| image).collect();
        self.images.retain(|key, image| used.contains(key) && image.is_sealed());
        for ((image, sampler), texture) in uses {
            if let (Entry::Vacant(entry), 1..) = (self.images.entry(image), room) {
                let (name, size, rgba) = texture.map_or(("white", UVec2::ONE, &[255; 4][..]), |texture| {
                    (texture.name(), texture.size(), texture.rgba())
                });
                entry.insert(upload(frame, name, size, rgba, image.is_some_and(|(_, srgb)| srgb))?);
                room = room.saturating_sub(rgba.len());
            }
            if let Entry::Vacant(entry) = self.samplers.entry(sampler) {
                entry.insert(gpu::Sampler::new(frame.gpu, "material", &sampler_info(sampler))?);
            }
        }
        Ok(())
    }

    /// Makes one of the scene's materials ready for a pipeline.
    pub fn prepare(
        &self,
        pass: &mut RasterPass,
        pipeline: &Pipeline,
        scene: &Scene,
        material: &Material,
        others: &[(u32, Resource)],
    ) -> Result<Bound> {
        let mut resources = vec![(slot::MATERIAL, pass.upload(&[data(material)])?.into())];
        resources.extend(others);
        for (texture, (slot, srgb)) in self.textures(material).into_iter().zip(SLOTS) {
            let (image, sampler) = key(scene, texture, srgb);
            resources.push((slot, Resource::Texture(&self.images[&image], &self.samplers[&sampler])));
        }
        pass.prepare(pipeline, &resources)
    }
}

fn upload(frame: &mut Frame, name: &str, size: UVec2, rgba: &[u8], srgb: bool) -> Result<Image> {
    let format = if srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let spec = ImageSpec { size, format, usage: vk::ImageUsageFlags::empty(), mips: size.max_element().ilog2() + 1 };
    let image = Image::new(frame.gpu, &format!("texture {name}"), spec)?;
    frame.fill_texture(&image, rgba)?;
    Ok(image)
}

fn sampler_info(sampler: Sampler) -> vk::SamplerCreateInfo<'static> {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let (mips, max_lod) = match sampler.mips {
        Some(Filter::Linear) => (vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
        Some(Filter::Nearest) => (vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
        // Above 0, so that the minifying filter is still chosen [Vulkan, "Mapping of OpenGL to Vulkan filter modes"].
        None => (vk::SamplerMipmapMode::NEAREST, 0.25),
    };
    let info = vk::SamplerCreateInfo::default().mag_filter(filter(sampler.magnify)).min_filter(filter(sampler.minify));
    info.mipmap_mode(mips).max_lod(max_lod).address_mode_u(u).address_mode_v(v)
}

fn data(material: &Material) -> MaterialData {
    let mut data = MaterialData {
        base_color: material.base_color.into(),
        alpha_cutoff: if let AlphaMode::Mask { cutoff } = material.alpha { cutoff } else { 0.0 },
        shadow_cutoff: material.shadow_cutoff().unwrap_or(f32::MAX),
        blends: (material.alpha == AlphaMode::Blend).into(),
        transmission: material.transmission,
        unlit: material.unlit.into(),
        emissive: material.emissive,
        tints_emission: f32::from(material.vertex_color_tints_emission),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        ..MaterialData::default()
    };
    for (slot, texture) in material.textures().into_iter().enumerate() {
        let Some(TextureRef { transform, uv_set, .. }) = texture else { continue };
        let over_sets = |row: Vec2| Vec4::from(if uv_set == 0 { (row, Vec2::ZERO) } else { (Vec2::ZERO, row) });
        let [u, v] = [0, 1].map(|row| over_sets(transform.matrix2.row(row)).into());
        data.transforms[slot] = UvTransform { u, v };
        data.offsets[slot] = transform.translation;
        data.textured |= 1 << slot;
    }
    data
}
