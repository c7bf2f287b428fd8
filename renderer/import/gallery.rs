//! The materials that a scene uses, and the textures that they need decoded or baked.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use glam::UVec2;
use gltf::json;

use super::bake::Bake;
use super::document::{Document, item, name};
use super::error::{Locate, Result, Warnings};
use super::images::EncodedImage;
use super::limits::Cost;
use super::material::{Picture, Surface};
use super::progress::Progress;
use super::source::Source;
use crate::scene::{MaterialId, Scene, Texture, TextureId};

/// By the file's material. `None` is glTF's default one.
pub(super) type Materials = HashMap<Option<usize>, MaterialId>;

#[derive(Default)]
pub(super) struct Gallery {
    /// Each with its place in [`Self::bakes`], if it has one.
    surfaces: BTreeMap<Option<usize>, (Surface, Option<usize>)>,
    images: Vec<EncodedImage>,
    /// From the file's images to [`Self::images`].
    image_by_index: HashMap<usize, usize>,
    bakes: Vec<Bake>,
    /// By a bake's debug text, as it holds floats.
    bake_by_text: HashMap<String, usize>,
    /// What the device will hold: a picture, its bake if it is baked, and whether it is sRGB.
    uploads: HashSet<(Picture, Option<usize>, bool)>,
}

/// A gallery's images and the outputs of its bakes.
pub(super) struct Textures {
    images: Vec<Texture>,
    baked: Vec<Vec<Texture>>,
}

impl Gallery {
    /// One of the file's materials, read on its first use. `user` is the primitive that names it.
    pub fn surface(
        &mut self,
        document: &Document,
        source: &mut Source,
        material: Option<usize>,
        user: &str,
        warnings: &mut Warnings,
    ) -> Result<&Surface> {
        if !self.surfaces.contains_key(&material) {
            let surface = match material {
                Some(index) => {
                    let json = item(&document.materials, "materials", index).within(user)?;
                    Surface::new(document, source, json, name(&json.name, "materials", index), warnings)
                        .at("materials", index)?
                }
                None => Surface::new(document, source, &json::Material::default(), "default".into(), warnings)?,
            };
            for image in surface.images().chain(surface.bake.iter().flat_map(|bake| bake.images).flatten()) {
                if let Entry::Vacant(entry) = self.image_by_index.entry(image) {
                    entry.insert(self.images.len());
                    self.images.push(EncodedImage::open(document, source, image)?);
                }
            }
            let bake = surface.bake.map(|bake| self.add_bake(source, bake)).transpose();
            let bake = bake.and_then(|bake| self.reserve_uploads(source, &surface, bake).map(|()| bake));
            self.surfaces.insert(material, (surface, bake.at("materials", material.unwrap_or_default())?));
        }
        Ok(&self.surfaces[&material].0)
    }

    fn add_bake(&mut self, source: &mut Source, bake: Bake) -> Result<usize> {
        let at = *self.bake_by_text.entry(format!("{bake:?}")).or_insert(self.bakes.len());
        if at == self.bakes.len() {
            // Both outputs are computed, even where one is kept.
            source.reserve(Cost::of_images(bake.size(|image| self.size_of(image)), 2))?;
            self.bakes.push(bake);
        }
        Ok(at)
    }

    /// Accounts for a surface on the device. A picture that is read both as sRGB and as linear is there twice.
    fn reserve_uploads(&mut self, source: &mut Source, surface: &Surface, bake: Option<usize>) -> Result<()> {
        for (picture, is_srgb) in surface.pictures() {
            let (size, bake) = match picture {
                Picture::Image(image) => (self.size_of(image), None),
                Picture::Baked(_) => {
                    (self.bakes[bake.expect("a baked picture has a bake")].size(|image| self.size_of(image)), bake)
                }
            };
            if self.uploads.insert((picture, bake, is_srgb)) {
                source.reserve(Cost::of_upload(size))?;
            }
        }
        source.reserve(Cost::of_material())
    }

    /// Of one of the file's images.
    fn size_of(&self, image: usize) -> UVec2 {
        self.images[self.image_by_index[&image]].size()
    }

    pub fn job_count(&self) -> usize {
        self.images.len() + self.bakes.len()
    }

    pub fn decode(&self, progress: &Progress) -> Result<Textures> {
        let images = progress.map(&self.images, EncodedImage::decode)?;
        let baked = progress.map(&self.bakes, |bake| Ok(bake.run(|image| &images[self.image_by_index[&image]])))?;
        Ok(Textures { images, baked })
    }

    /// Adds the materials, with one blank texture for all of theirs.
    pub fn rehearse(&self, spare: &mut Scene) -> Result<Materials> {
        let blank = spare.add_texture(Texture::new("", 1, 1, vec![0; 4])?);
        self.add_materials(spare, |_, _| blank)
    }

    /// Adds the materials and their textures. An image that only a bake needed is dropped.
    pub fn commit(&self, scene: &mut Scene, Textures { images, baked }: Textures) -> Result<Materials> {
        let shown = self.surfaces.values().flat_map(|(surface, _)| surface.images());
        let shown: HashSet<_> = shown.map(|image| self.image_by_index[&image]).collect();
        let images = images.into_iter().enumerate().filter(|(at, _)| shown.contains(at));
        let images: HashMap<_, _> = images.map(|(at, image)| (at, scene.add_texture(image))).collect();
        let mut add = |outputs: Vec<_>| outputs.into_iter().map(|output| scene.add_texture(output)).collect();
        let baked: Vec<Vec<_>> = baked.into_iter().map(&mut add).collect();
        self.add_materials(scene, |picture, bake| match picture {
            Picture::Image(image) => images[&self.image_by_index[&image]],
            Picture::Baked(output) => baked[bake.expect("a baked picture has a bake")][output],
        })
    }

    fn add_materials(
        &self,
        scene: &mut Scene,
        texture: impl Fn(Picture, Option<usize>) -> TextureId,
    ) -> Result<Materials> {
        let add = |(&index, (surface, bake)): (&Option<usize>, &(Surface, _))| {
            let added = scene.add_material(surface.material(|picture| texture(picture, *bake)));
            Ok((index, added.at("materials", index.unwrap_or_default())?))
        };
        self.surfaces.iter().map(add).collect()
    }
}
