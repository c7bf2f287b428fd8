//! Everything that a file will add to a scene, gathered before any of it is decoded or added.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use gltf::json;

use super::document::{Document, Node, item, name};
use super::error::{Locate, Problem, Result, Warnings};
use super::geometry::{Geometry, GeometryKey, Topology};
use super::images::EncodedImage;
use super::material::Surface;
use super::rig::{Anchor, Rig};
use super::source::Source;
use super::{Model, camera, hierarchy, light, limits};
use crate::scene::{Camera, Instance, Light, Mesh, MeshData, MeshId, Scene, Texture, TextureId};

/// A primitive that is drawn.
struct Part {
    /// In [`Plan::geometries`].
    geometry: usize,
    /// In the file. `None` is glTF's default material.
    material: Option<usize>,
}

/// A node's use of a mesh, a light or a camera.
#[derive(Clone, Copy)]
struct Placement {
    /// In the file's array of such things.
    index: usize,
    node: usize,
    anchor: Anchor,
}

pub(super) struct Plan<'a> {
    document: &'a Document,
    source: Source,
    pub geometries: Vec<Geometry>,
    geometry_by_key: HashMap<GeometryKey, usize>,
    pub images: Vec<EncodedImage>,
    /// From the file's images to [`Self::images`]. `None` for one that is ignored.
    image_by_index: HashMap<usize, Option<usize>>,
    surfaces: BTreeMap<Option<usize>, Surface>,
    /// For each of the file's meshes that is placed.
    parts: HashMap<usize, Vec<Part>>,
    meshes: Vec<Placement>,
    lights: Vec<(Light, Placement)>,
    cameras: Vec<(Camera, Placement)>,
    rig: Rig,
    warnings: Warnings,
}

impl<'a> Plan<'a> {
    /// Follows the default scene's references. What it does not use is never read.
    pub fn new(document: &'a Document, mut source: Source) -> Result<Self> {
        let (nodes, rig) = hierarchy::place(document, &mut source)?;
        let placements = |index_of: fn(&Node) -> Option<usize>| {
            let place = |&(node, anchor): &(usize, Anchor)| {
                index_of(&document.nodes[node]).map(|index| Placement { index, node, anchor })
            };
            let mut placements: Vec<_> = nodes.iter().filter_map(place).collect();
            placements.sort_by_key(|placement| placement.index);
            placements
        };
        let (geometries, geometry_by_key, images, image_by_index, surfaces, parts) = Default::default();
        let (meshes, lights, cameras, warnings) = Default::default();
        let mut plan = Self {
            document,
            source,
            geometries,
            geometry_by_key,
            images,
            image_by_index,
            surfaces,
            parts,
            meshes,
            lights,
            cameras,
            rig,
            warnings,
        };
        document.warn_of_extensions(&mut plan.warnings);
        plan.add_cameras(&placements(|node| node.camera))?;
        plan.add_lights(&placements(|node| node.light()))?;
        plan.add_meshes(placements(|node| node.mesh))?;
        Ok(plan)
    }

    fn add_cameras(&mut self, placements: &[Placement]) -> Result<()> {
        for &placement @ Placement { index, node, .. } in placements {
            let json = item(&self.document.cameras, "cameras", index).at("nodes", node)?;
            self.cameras.push((camera::convert(json).at("cameras", index)?, placement));
        }
        Ok(())
    }

    fn add_lights(&mut self, placements: &[Placement]) -> Result<()> {
        for sharing in placements.chunk_by(|a, b| a.index == b.index) {
            let Placement { index, node, .. } = sharing[0];
            let json = item(self.document.lights(), "lights", index).at("nodes", node)?;
            let light = light::convert(json, name(&json.name, "lights", index), &mut self.warnings);
            if let Some(light) = light.at("lights", index)? {
                self.lights.extend(sharing.iter().map(|&placement| (light.clone(), placement)));
            }
        }
        Ok(())
    }

    fn add_meshes(&mut self, placements: Vec<Placement>) -> Result<()> {
        let mut instances = 0usize;
        for sharing in placements.chunk_by(|a, b| a.index == b.index) {
            let Placement { index, node, .. } = sharing[0];
            let json = item(&self.document.meshes, "meshes", index).at("nodes", node)?;
            let mut parts = Vec::new();
            for (at, primitive) in json.primitives.iter().enumerate() {
                let element = format!("meshes[{index}].primitives[{at}]");
                parts.extend(self.add_part(primitive, name(&json.name, "meshes", index), element)?);
            }
            instances = instances.saturating_add(parts.len().saturating_mul(sharing.len()));
            if instances > limits::INSTANCES {
                let problem =
                    format!("its nodes bring the instances to {instances}; the limit is {}", limits::INSTANCES);
                return Err(Problem::TooLarge(problem)).at("meshes", index);
            }
            self.parts.insert(index, parts);
        }
        if placements.iter().any(|placement| self.document.nodes[placement.node].skin.is_some()) {
            self.warnings.add("skins are ignored: their meshes are drawn undeformed");
        }
        self.meshes = placements;
        Ok(())
    }

    fn add_part(&mut self, primitive: &json::mesh::Primitive, name: String, element: String) -> Result<Option<Part>> {
        let material = primitive.material.map(|index| index.value());
        let Some(topology) = Topology::of(primitive, &mut self.warnings).within(&element)? else { return Ok(None) };
        if !self.surfaces.contains_key(&material) {
            self.add_surface(material, &element)?;
        }
        let Some(key) = GeometryKey::new(primitive, topology, self.surfaces[&material].uv_sets) else {
            return Ok(None);
        };
        let geometry = *self.geometry_by_key.entry(key).or_insert(self.geometries.len());
        if geometry == self.geometries.len() {
            let opened = Geometry::open(self.document, &mut self.source, key, name, element.clone());
            self.geometries.push(opened.within(element)?);
        }
        Ok(Some(Part { geometry, material }))
    }

    fn add_surface(&mut self, material: Option<usize>, user: &str) -> Result<()> {
        let (document, warnings) = (self.document, &mut self.warnings);
        let surface = match material {
            Some(index) => {
                let json = item(&document.materials, "materials", index).within(user)?;
                Surface::new(document, json, name(&json.name, "materials", index), warnings).at("materials", index)?
            }
            None => Surface::new(document, &json::Material::default(), "default".into(), warnings)?,
        };
        for image in surface.images() {
            if let Entry::Vacant(entry) = self.image_by_index.entry(image) {
                let opened = EncodedImage::open(document, &mut self.source, image, warnings)?;
                entry.insert(opened.is_some().then_some(self.images.len()));
                self.images.extend(opened);
            }
        }
        self.surfaces.insert(material, surface);
        Ok(())
    }

    /// Has a spare scene check every value, with stand-ins for meshes and textures, so that [`Self::commit`]
    /// cannot fail halfway.
    pub fn rehearse(&self) -> Result<()> {
        let mut spare = Scene::new();
        let mesh = spare.add_mesh(Mesh::new(MeshData::default())?);
        let texture = spare.add_texture(Texture::new("", 1, 1, vec![0; 4])?);
        self.populate(&mut spare, &vec![mesh; self.geometries.len()], &vec![texture; self.images.len()])?;
        let poses = self.rig.poses(0.0);
        self.cameras.iter().try_for_each(|&(lens, Placement { index, node, anchor })| {
            spare.set_camera(camera::placed(lens, &anchor.pose(&poses))).at("cameras", index).at("nodes", node)
        })
    }

    /// Adds a rehearsed plan to the scene, with its geometries and images decoded.
    pub fn commit(self, scene: &mut Scene, meshes: Vec<Mesh>, textures: Vec<Texture>) -> Model {
        let meshes: Vec<_> = meshes.into_iter().map(|mesh| scene.add_mesh(mesh)).collect();
        let textures: Vec<_> = textures.into_iter().map(|texture| scene.add_texture(texture)).collect();
        let objects = self.populate(scene, &meshes, &textures).expect("a scene accepts what the spare one accepted");
        let cameras = self.cameras.into_iter().map(|(lens, placement)| (lens, placement.anchor)).collect();
        Model { rig: self.rig, cameras, warnings: self.warnings.into_vec(), ..objects }
    }

    /// Adds the materials, instances and lights, and returns a model that holds only their handles.
    fn populate(&self, scene: &mut Scene, meshes: &[MeshId], textures: &[TextureId]) -> Result<Model> {
        let mut materials = HashMap::new();
        for (&index, surface) in &self.surfaces {
            let added =
                scene.add_material(surface.material(|image| self.image_by_index[&image].map(|at| textures[at])));
            materials.insert(index, added.at("materials", index.unwrap_or_default())?);
        }
        let mut model = Model::default();
        let poses = self.rig.poses(0.0);
        for &Placement { index, node, anchor } in &self.meshes {
            let (name, affine) = (name(&self.document.nodes[node].name, "nodes", node), anchor.pose(&poses).affine);
            for part in &self.parts[&index] {
                let instance = Instance::new(meshes[part.geometry], materials[&part.material], affine);
                let id = scene.add_instance(Instance { name: name.clone(), ..instance }).at("nodes", node)?;
                if let Anchor::Moving(joint) = anchor {
                    model.moving_instances.push((id, joint));
                }
            }
        }
        for (mut light, Placement { index, node, anchor }) in self.lights.iter().cloned() {
            light::place(&mut light, &anchor.pose(&poses));
            let id = scene.add_light(light).at("lights", index).at("nodes", node)?;
            model.lights.push(id);
            if let Anchor::Moving(joint) = anchor {
                model.moving_lights.push((id, joint));
            }
        }
        Ok(model)
    }
}
