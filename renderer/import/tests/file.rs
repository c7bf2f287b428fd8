//! Builds glTF files, and describes the scenes that they give.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Mat4;
use image::{DynamicImage, ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::import::{ImportError, Model, load};
use crate::scene::{Instance, Material, MeshData, Scene};

pub const FLOAT: u32 = 5126;

/// A file's JSON and its one buffer.
#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl File {
    pub fn empty() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}]}), buffer: Vec::new() }
    }

    /// One node with one triangle, whose positions are accessor 0.
    pub fn triangle() -> Self {
        let mut file = Self::empty();
        let positions = file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        file.push("nodes", json!({"mesh": 0}));
        file
    }

    /// The triangle with something of everything. Node 1 holds a spot light and node 2 a camera.
    pub fn furnished() -> Self {
        let mut file = Self::triangle();
        let view = file.view(&[0, 1, 2]);
        let indices =
            file.push("accessors", json!({"bufferView": view, "componentType": 5121, "count": 3, "type": "SCALAR"}));
        let uvs = file.floats("VEC2", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
        let sparse =
            json!({"count": 1, "indices": {"bufferView": view, "componentType": 5121}, "values": {"bufferView": 0}});
        let colors =
            file.push("accessors", json!({"componentType": FLOAT, "count": 3, "type": "VEC3", "sparse": sparse}));
        *file.primitive() = json!({
            "attributes": {"POSITION": 0, "NORMAL": 0, "TEXCOORD_0": uvs, "COLOR_0": colors},
            "indices": indices, "material": 0, "mode": 4,
        });
        file.json["bufferViews"][0]["byteStride"] = json!(12);
        file.json["accessors"][0]["byteOffset"] = json!(0);
        file.texture(&image(ImageFormat::Png, [1, 2, 3]));
        file.texture(&image(ImageFormat::Jpeg, [9, 9, 9]));
        file.json["textures"][0]["sampler"] = json!(0);
        file.push("samplers", json!({"magFilter": 9728, "minFilter": 9987, "wrapS": 33071}));
        let transform = json!({"KHR_texture_transform": {"rotation": 1, "scale": [2, 2], "texCoord": 0}});
        file.json["materials"] = json!([{
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 1, 1, 1]},
            "normalTexture": {"index": 1, "scale": 1, "texCoord": 0, "extensions": transform},
            "alphaMode": "MASK", "alphaCutoff": 0.5, "emissiveFactor": [0, 0, 0],
        }]);
        file.lights(json!([{
            "type": "spot", "spot": {"outerConeAngle": 1}, "range": 9, "intensity": 2, "extras": {"radius": 0.1},
        }]));
        file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1, "zfar": 9}}));
        file.json["scene"] = json!(0);
        file.json["nodes"] = json!([
            {"mesh": 0, "children": [1], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
            {"extensions": light(0), "children": [2], "translation": [0, 1, 0]},
            {"camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
        ]);
        file.animate(0, "translation", "CUBICSPLINE", &[0.0, 1.0], &[[0.5; 3]; 6]);
        file.animate(1, "rotation", "LINEAR", &[0.0, 2.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]]);
        file
    }

    /// The furnished file with a skin, a morph target, copies, a line loop, a sun and materials that need baking.
    pub fn rigged() -> Self {
        let mut file = Self::furnished();
        file.skin(&[1, 2], &[Mat4::IDENTITY; 2], &[[0, 1, 0, 0]; 3], &[[0.5, 0.5, 0.0, 0.0]; 3]);
        file.primitive()["targets"] = json!([{"POSITION": 0, "NORMAL": 3}]);
        file.animate(0, "weights", "LINEAR", &[0.0, 1.0], &[[0.0], [1.0]]);
        file.json["meshes"][0]["weights"] = json!([0.5]);
        let outline = json!({"attributes": {"POSITION": 0}, "mode": 2, "material": 1});
        file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(outline);
        let copies = json!({"TRANSLATION": 0, "ROTATION": file.primitive()["attributes"]["WEIGHTS_0"], "SCALE": 3});
        let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": copies}});
        file.push("nodes", json!({"mesh": 0, "weights": [1], "extensions": extensions}));
        (file.json["nodes"][0]["skin"], file.json["nodes"][2]["children"]) = (json!(0), json!([3]));
        file.lights(json!([{"type": "directional", "intensity": 2}]));
        file.json["materials"][0]["extensions"] = json!({"KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [1, 1, 1, 1], "diffuseTexture": {"index": 0},
            "specularFactor": [1, 1, 1], "glossinessFactor": 1, "specularGlossinessTexture": {"index": 1},
        }});
        let clear = json!({"transmissionFactor": 1, "transmissionTexture": {"index": 1}});
        file.push("materials", json!({"alphaMode": "BLEND", "extensions": {"KHR_materials_transmission": clear}}));
        file
    }

    /// Appends to one of the file's arrays, and returns the index.
    pub fn push(&mut self, array: &str, element: Value) -> usize {
        let array = self.json.as_object_mut().unwrap().entry(array).or_insert(json!([])).as_array_mut().unwrap();
        array.push(element);
        array.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn floats<const N: usize>(&mut self, shape: &str, rows: &[[f32; N]]) -> usize {
        let view = self.view(&rows.as_flattened().iter().flat_map(|float| float.to_le_bytes()).collect::<Vec<_>>());
        self.accessor(view, FLOAT, shape, rows.len())
    }

    pub fn accessor(&mut self, view: usize, component: u32, shape: &str, count: usize) -> usize {
        self.push("accessors", json!({"bufferView": view, "componentType": component, "count": count, "type": shape}))
    }

    /// Adds a skin of `nodes`, and gives the first primitive its influences.
    pub fn skin(&mut self, nodes: &[usize], unbinds: &[Mat4], joints: &[[u8; 4]], weights: &[[f32; 4]]) {
        let view = self.view(joints.as_flattened());
        self.primitive()["attributes"]["JOINTS_0"] = json!(self.accessor(view, 5121, "VEC4", joints.len()));
        self.primitive()["attributes"]["WEIGHTS_0"] = json!(self.floats("VEC4", weights));
        let matrices = self.floats("MAT4", &unbinds.iter().map(Mat4::to_cols_array).collect::<Vec<_>>());
        self.push("skins", json!({"joints": nodes, "inverseBindMatrices": matrices}));
    }

    /// Adds an image and a texture that shows it.
    pub fn texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        let source = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": source}))
    }

    pub fn lights(&mut self, lights: Value) {
        self.json["extensions"] = json!({"KHR_lights_punctual": {"lights": lights}});
    }

    /// Adds an animation of one channel.
    pub fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let input = self.floats::<1>("SCALAR", times.as_chunks().0);
        let output = self.floats(&if N == 1 { "SCALAR".into() } else { format!("VEC{N}") }, values);
        let animation = json!({
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        });
        self.push("animations", animation);
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.json.to_string().into_bytes().into();
        gltf::Glb { header, json, bin: Some(self.buffer.as_slice().into()) }.to_vec().unwrap()
    }

    /// The text of a `.gltf` whose buffer is at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}")
    }

    pub fn try_load(&self, scene: &mut Scene) -> Result<Model, ImportError> {
        let folder = tempfile::tempdir().unwrap();
        load(write(folder.path(), "model.glb", self.glb()), scene)
    }

    pub fn load(&self) -> (Scene, Model) {
        let mut scene = Scene::new();
        let model = self.try_load(&mut scene).unwrap();
        (scene, model)
    }
}

/// A node's `extensions`, for a light.
pub fn light(index: usize) -> Value {
    json!({"KHR_lights_punctual": {"light": index}})
}

/// A 2×1 image of one colour.
pub fn image(format: ImageFormat, color: [u8; 3]) -> Vec<u8> {
    encode(&RgbImage::from_pixel(2, 1, color.into()).into(), format)
}

pub fn encode(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut encoded = Cursor::new(Vec::new());
    image.write_to(&mut encoded, format).unwrap();
    encoded.into_inner()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

pub fn first_instance(scene: &Scene) -> &Instance {
    scene.instances().next().unwrap().1
}

pub fn first_mesh(scene: &Scene) -> &MeshData {
    scene.mesh(first_instance(scene).mesh).unwrap().data()
}

pub fn first_material(scene: &Scene) -> &Material {
    scene.material(first_instance(scene).material).unwrap()
}

/// Every value in a scene, as text.
pub fn contents(scene: &Scene) -> String {
    fn list<T: std::fmt::Debug>(values: impl Iterator<Item = T>) -> String {
        format!("{:?}", values.collect::<Vec<_>>())
    }
    let textures = scene.textures.iter().map(|(id, texture)| (id, texture.size(), texture.rgba()));
    [
        list(scene.meshes.iter()),
        list(textures),
        list(scene.materials.iter()),
        list(scene.instances()),
        list(scene.lights()),
    ]
    .join("\n")
}
