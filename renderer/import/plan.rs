//! Everything that a file will add to a scene, gathered before any of it is decoded or added.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::document::{Document, Node, Primitive, item, name};
use super::error::{Locate, Result, Warnings, require};
use super::figure::{self, Figure, Part, Stance, Weights};
use super::gallery::{Gallery, Materials, Textures};
use super::geometry::{Geometry, GeometryKey};
use super::hierarchy::{self, Hierarchy};
use super::limits::Cost;
use super::progress::Progress;
use super::rig::Anchor;
use super::skin::Skin;
use super::source::Source;
use super::{Model, camera, light, omissions};
use crate::scene::{Camera, Instance, Light, Mesh, MeshData, MeshId, Scene};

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
    hierarchy: Hierarchy,
    geometries: Vec<Geometry>,
    geometry_by_key: HashMap<GeometryKey, usize>,
    gallery: Gallery,
    skins: HashMap<usize, Arc<Skin>>,
    figures: Vec<Figure>,
    /// Each with whether the file states its radius.
    lights: Vec<((Light, bool), Placement)>,
    cameras: Vec<(Camera, Placement)>,
    warnings: Warnings,
}

/// A plan's geometries and images, decoded.
pub(super) struct Decoded {
    meshes: Vec<Mesh>,
    textures: Textures,
}

impl<'a> Plan<'a> {
    /// Follows the references of `scene`, or of the default one. What it does not use is never read.
    pub fn new(document: &'a Document, mut source: Source, scene: Option<usize>) -> Result<Self> {
        let mut warnings = Warnings::default();
        let hierarchy = hierarchy::place(document, &mut source, scene, &mut warnings)?;
        let (geometries, geometry_by_key, gallery, skins, figures, lights, cameras) = Default::default();
        let mut plan = Self {
            document,
            source,
            hierarchy,
            geometries,
            geometry_by_key,
            gallery,
            skins,
            figures,
            lights,
            cameras,
            warnings,
        };
        document.warn_of_extensions(&mut plan.warnings);
        plan.add_cameras(&plan.placements(|node| node.camera))?;
        plan.add_lights(&plan.placements(Node::light))?;
        plan.add_meshes(&plan.placements(|node| node.mesh))?;
        Ok(plan)
    }

    fn placements(&self, index_of: fn(&Node) -> Option<usize>) -> Vec<Placement> {
        let place = |&node: &usize| {
            Some(Placement {
                index: index_of(&self.document.nodes[node])?,
                node,
                anchor: self.hierarchy.anchors[node]?,
            })
        };
        let mut placements: Vec<_> = self.hierarchy.shown.iter().filter_map(place).collect();
        placements.sort_by_key(|placement| placement.index);
        placements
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
            let light = light.at("lights", index)?;
            self.source.reserve(Cost::of_lights(sharing.len() as u64)).at("lights", index)?;
            self.lights.extend(sharing.iter().map(|&placement| (light.clone(), placement)));
        }
        Ok(())
    }

    fn add_meshes(&mut self, placements: &[Placement]) -> Result<()> {
        for sharing in placements.chunk_by(|a, b| a.index == b.index) {
            let Placement { index, node, .. } = sharing[0];
            let json = item(&self.document.meshes, "meshes", index).at("nodes", node)?;
            let mut parts = Vec::new();
            for (at, primitive) in json.primitives.iter().enumerate() {
                let element = format!("meshes[{index}].primitives[{at}]");
                parts.extend(self.add_part(primitive, name(&json.name, "meshes", index), element)?);
            }
            let morphed = parts.iter().filter(|part| part.has_targets);
            let mut counts = morphed.map(|part| self.geometries[part.geometry].target_count());
            let targets = counts.next().unwrap_or(0);
            require(counts.all(|count| count == targets), "its primitives differ in their number of morph targets")
                .at("meshes", index)?;
            let parts = parts.into();
            for &placement in sharing {
                self.add_figure(placement, &parts, targets).at("meshes", index).at("nodes", placement.node)?;
            }
        }
        Ok(())
    }

    fn add_part(&mut self, primitive: &Primitive, name: String, element: String) -> Result<Option<Part>> {
        let material = primitive.material;
        let surface = self.gallery.surface(self.document, &mut self.source, material, &element, &mut self.warnings)?;
        omissions::of_primitive(primitive, surface, &mut self.warnings);
        let is_blended = surface.is_blended();
        let Some(key) = GeometryKey::new(primitive, surface).within(&element)? else { return Ok(None) };
        let geometry = *self.geometry_by_key.entry(key.clone()).or_insert(self.geometries.len());
        if geometry == self.geometries.len() {
            let opened = Geometry::open(self.document, &mut self.source, key, name, element.clone());
            self.geometries.push(opened.within(element)?);
        }
        let opened = &self.geometries[geometry];
        Ok(Some(Part {
            geometry,
            material,
            has_influences: opened.is_skinned(),
            has_targets: opened.target_count() > 0,
            is_blended,
        }))
    }

    fn add_figure(&mut self, placement: Placement, parts: &Arc<[Part]>, targets: usize) -> Result<()> {
        let (Placement { index, node, anchor }, document) = (placement, self.document);
        let json = &document.nodes[node];
        json.instancing().inspect(|json| omissions::of_copies(json, &mut self.warnings));
        let copies = json.instancing().map_or(Ok(None), |json| figure::copies(document, &mut self.source, json));
        let copies = copies.within("EXT_mesh_gpu_instancing")?;
        if copies.as_ref().is_some_and(Vec::is_empty) {
            return Ok(());
        }
        let skin = json.skin.filter(|_| parts.iter().any(|part| part.has_influences));
        if json.skin.is_some() && parts.iter().any(|part| !part.has_influences) {
            self.warnings.add("skins do not move primitives that have no joints and weights");
        }
        let skin = skin.map(|skin| self.skin(skin).at("skins", skin)).transpose()?;
        let stated = json.weights.as_deref().or(document.meshes[index].weights.as_deref()).unwrap_or_default();
        let weights = Weights::new(targets, stated, self.hierarchy.weights.remove(&node))?;
        let figure = Figure { node, anchor, parts: Arc::clone(parts), skin, weights, copies };
        self.reserve_instances(&figure)?;
        self.figures.push(figure);
        Ok(())
    }

    fn reserve_instances(&mut self, figure: &Figure) -> Result<()> {
        let copies = figure.copies.as_ref().map_or(1, Vec::len) as u64;
        let joints = figure.skin.as_ref().map_or(0, |skin| skin.joint_count());
        let name_bytes = self.name_of(figure).len() as u64;
        for part in figure.parts.iter() {
            let (geometry, (skinned, morphed)) = (&self.geometries[part.geometry], figure.deforms(part));
            self.source.reserve(Cost::of_instances(copies, geometry.primitive_count, name_bytes, part.is_blended))?;
            if skinned || morphed {
                let terms = (geometry.target_count() + if skinned { joints } else { 0 }) as u64;
                self.source.reserve(Cost::of_poses(copies, terms))?;
                self.source.reserve(Cost::of_posed_vertices(copies, geometry.vertex_count))?;
            }
        }
        Ok(())
    }

    fn skin(&mut self, index: usize) -> Result<Arc<Skin>> {
        if !self.skins.contains_key(&index) {
            let skin =
                Skin::new(self.document, &mut self.source, &self.document.skins[index], &self.hierarchy.anchors)?;
            self.skins.insert(index, Arc::new(skin));
        }
        Ok(Arc::clone(&self.skins[&index]))
    }

    /// Has a spare scene check every value but the poses, with stand-ins for meshes and textures, so that
    /// [`Self::commit`] cannot fail halfway.
    pub fn rehearse(&self) -> Result<()> {
        let mut spare = Scene::new();
        let mesh = spare.add_mesh(Mesh::new(MeshData::default())?);
        let materials = self.gallery.rehearse(&mut spare)?;
        self.populate(&mut spare, &materials, |stance| (mesh, Stance { pose: None, ..stance }))?;
        let poses = self.hierarchy.rig.poses(0.0);
        self.cameras.iter().try_for_each(|&(lens, Placement { index, node, anchor })| {
            spare.set_camera(camera::placed(lens, &anchor.pose(&poses))).at("cameras", index).at("nodes", node)
        })
    }

    /// Decodes the meshes and images on all cores, and checks the poses against their meshes.
    pub fn decode(&self, report: Option<&(dyn Fn(usize, usize) + Sync)>) -> Result<Decoded> {
        let progress = Progress::start(report, self.geometries.len() + self.gallery.job_count());
        let geometries = || self.geometries.par_iter().with_max_len(1);
        let (data, textures) = rayon::join(
            || geometries().map(Geometry::decode).collect::<Result<Vec<_>>>(),
            || self.gallery.decode(&progress),
        );
        // A bad file is refused before the slow part.
        let (data, textures) = (data?, textures?);
        let meshes = progress.map(geometries().zip(data), |(geometry, data)| geometry.prepare(data))?;
        let poses = self.hierarchy.rig.poses(0.0);
        for figure in &self.figures {
            for Stance { part, pose, .. } in figure.stances(&poses, 0.0) {
                if let Some(pose) = pose {
                    pose.check(&meshes[part.geometry], &self.name_of(figure)).at("nodes", figure.node)?;
                }
            }
        }
        Ok(Decoded { meshes, textures })
    }

    /// Adds a rehearsed plan to the scene.
    pub fn commit(self, scene: &mut Scene, Decoded { meshes, textures }: Decoded) -> Model {
        let meshes: Vec<_> = meshes.into_iter().map(|mesh| scene.add_mesh(mesh)).collect();
        let objects = (self.gallery.commit(scene, textures))
            .and_then(|materials| self.populate(scene, &materials, |stance| (meshes[stance.part.geometry], stance)))
            .expect("a scene accepts what the spare one accepted");
        let cameras = self.cameras.into_iter().map(|(lens, placement)| (lens, placement.anchor)).collect();
        let files = self.source.files(self.document);
        Model { rig: self.hierarchy.rig, cameras, files, warnings: self.warnings.into_vec(), ..objects }
    }

    fn name_of(&self, figure: &Figure) -> String {
        name(&self.document.nodes[figure.node].name, "nodes", figure.node)
    }

    /// Adds the instances, as `cast` has them, and the lights. Returns a model that holds only those.
    fn populate(
        &self,
        scene: &mut Scene,
        materials: &Materials,
        cast: impl Fn(Stance) -> (MeshId, Stance),
    ) -> Result<Model> {
        let mut model = Model::default();
        let poses = self.hierarchy.rig.poses(0.0);
        for figure in &self.figures {
            let name = self.name_of(figure);
            let add = |(mesh, Stance { part, world_from_object, pose })| {
                let instance = Instance::new(mesh, materials[&part.material], world_from_object);
                scene.add_instance(Instance { name: name.clone(), pose, ..instance }).at("nodes", figure.node)
            };
            let ids = figure.stances(&poses, 0.0).map(&cast).map(add).collect::<Result<_>>()?;
            if figure.moves() {
                model.moving_figures.push((figure.clone(), ids));
            }
        }
        for ((mut light, has_radius), Placement { index, node, anchor }) in self.lights.iter().cloned() {
            light::place(&mut light, &anchor.pose(&poses));
            if !has_radius {
                light.radius_m = scene.default_light_radius_m(light.position);
            }
            let id = scene.add_light(light).at("lights", index).at("nodes", node)?;
            model.lights.push(id);
            if let Anchor::Moving(joint) = anchor {
                model.moving_lights.push((id, joint));
            }
        }
        Ok(model)
    }
}
