//! A file's JSON.
//!
//! Most elements are the `gltf` crate's plain JSON types, reached only through [`item`] and [`valid`]: its checked
//! wrappers panic on malformed files. Nodes, scenes, skins and animation targets are declared here, because the crate
//! rounds transforms to `f32` and refuses an empty scene or a target without a node, both of which glTF allows.
//! So are meshes, because it forgets the morph targets that it does not know.

use std::collections::{BTreeMap, HashMap};

use gltf::json;
use gltf::json::animation::Property;
use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use super::error::{Locate, Problem, Result, Warnings, invalid};
use super::folders::Purpose;
use super::{container, limits};
use crate::printable;

const EXTENSIONS: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Option<json::Asset>,
    extensions: json::extensions::Root,
    extensions_used: Vec<String>,
    extensions_required: Vec<String>,
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub cameras: Vec<json::Camera>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: Option<usize>,
    pub scenes: Vec<Roots>,
    pub skins: Vec<Skin>,
    pub textures: Vec<json::Texture>,
}

/// What every version of glTF has.
#[derive(Deserialize)]
struct Heading {
    asset: json::Asset,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Roots {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub camera: Option<usize>,
    pub weights: Option<Vec<f32>>,
    extensions: NodeExtensions,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<Checked<Semantic>, usize>,
    pub extensions: Option<Map<String, Value>>,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    #[serde(default)]
    pub mode: Checked<Mode>,
    pub targets: Option<Vec<MorphTarget>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct MorphTarget {
    pub position: Option<usize>,
    pub normal: Option<usize>,
    pub tangent: Option<usize>,
    #[serde(flatten)]
    pub others: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    light: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<Box<Instancing>>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: HashMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
struct NodeLight {
    light: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub node: Option<usize>,
    pub path: Checked<Property>,
}

impl Document {
    /// Parses the text, and refuses a file that needs a version or an extension that is not supported.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = container::text(bytes)?;
        let document: Self = container::parse(&text).or_else(|fault| {
            // Another version has another shape, and that is the more useful thing to say.
            if let Ok(Heading { asset }) = container::parse(&text) {
                check_version(Some(&asset)).within("asset")?;
            }
            Err(fault)
        })?;
        check_version(document.asset.as_ref()).within("asset")?;
        let missing: Vec<_> = unsupported(&document.extensions_required).collect();
        if !missing.is_empty() {
            return Err(Problem::Unsupported(format!("no support for {}", missing.join(", "))))
                .within("extensionsRequired");
        }
        Ok(document)
    }

    /// Some exporters leave an extension out of `extensionsUsed`, so those of materials are looked at too.
    pub fn warn_of_extensions(&self, warnings: &mut Warnings) {
        let of_materials = self.materials.iter().flat_map(|material| &material.extensions);
        let names = self.extensions_used.iter().chain(of_materials.flat_map(|extensions| extensions.others.keys()));
        unsupported(names).for_each(|name| warnings.add(format!("the extension {name} is ignored")));
    }

    /// Every URI of a buffer or an image, and of what an extension lists, such as a light's profile.
    pub fn uris(&self) -> impl Iterator<Item = (&str, Purpose)> {
        let lists = self.extensions.others.values().filter_map(Value::as_object).flat_map(Map::values);
        let listed = lists.filter_map(Value::as_array).flatten().filter_map(|item| item.get("uri")?.as_str());
        let buffers = self.buffers.iter().filter_map(|buffer| buffer.uri.as_deref()).chain(listed);
        let images = self.images.iter().filter_map(|image| image.uri.as_deref());
        buffers.map(|uri| (uri, Purpose::Buffer)).chain(images.map(|uri| (uri, Purpose::Image)))
    }

    /// Whether its geometry may rightly decode to far more than its size.
    pub fn is_packed(&self) -> bool {
        let mut extensions = self.extensions_used.iter().chain(&self.extensions_required);
        extensions.any(|name| name.ends_with("_compression"))
            || self.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| primitive.targets.is_some())
    }

    pub fn lights(&self) -> &[Light] {
        self.extensions.khr_lights_punctual.as_ref().map_or(&[], |extension| &extension.lights)
    }
}

impl Node {
    pub fn light(&self) -> Option<usize> {
        self.extensions.light.as_ref().map(|extension| extension.light)
    }

    pub fn instancing(&self) -> Option<&Instancing> {
        self.extensions.instancing.as_deref()
    }
}

fn check_version(asset: Option<&json::Asset>) -> Result<()> {
    let asset = asset.ok_or_else(|| invalid("it is missing, so this is not a glTF file"))?;
    // Later minor versions are readable unless they say otherwise.
    let needed = match &asset.min_version {
        Some(least) => (least != "2.0").then_some(least),
        None => (asset.version.split('.').next() != Some("2")).then_some(&asset.version),
    };
    needed.map_or(Ok(()), |version| Err(Problem::Unsupported(format!("it needs glTF {version}, not 2.0")).into()))
}

fn unsupported<'a>(extensions: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = &'a str> {
    extensions.into_iter().map(String::as_str).filter(|name| !EXTENSIONS.contains(name))
}

/// One of an element's `extensions`, if it is there.
pub(super) fn extension<T: DeserializeOwned>(extensions: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>> {
    extensions.and_then(|extensions| extensions.get(name)).map(T::deserialize).transpose().within(name)
}

/// Follows a reference into the array that the file calls `array`.
pub(super) fn item<'a, T>(items: &'a [T], array: &str, index: usize) -> Result<&'a T> {
    items.get(index).ok_or_else(|| invalid(format!("{array}[{index}] does not exist")))
}

/// The value of an enumerated `field`.
pub(super) fn valid<T>(value: Checked<T>, field: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(invalid(format!("its {field} is not one that glTF defines"))),
    }
}

/// An element's own name, or else its place in the file. It is made printable here, as it goes on into errors of the
/// renderer, the labels of captures and the validation layer's messages.
pub(super) fn name(own: &Option<String>, array: &str, index: usize) -> String {
    let cut = |own: &String| printable(&String::from_iter(own.chars().take(limits::NAME_CHARS)));
    own.as_ref().map_or_else(|| format!("{array}[{index}]"), cut)
}
