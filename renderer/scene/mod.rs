//! The retained scene: meshes, textures, materials, instances, lights, surroundings and a camera, changed by handle.
//!
//! Lengths are in metres, angles in radians, +Y is up and world positions are `f64`. Every value is checked
//! as it enters, so a scene is always consistent, and a refused change leaves it as it was. A frame can still find it
//! past a [`Limit`](crate::Limit) of the renderer or the device.

mod camera;
mod environment;
mod index;
mod instance;
mod light;
mod material;
mod mesh;
mod pose;
mod proxy;
mod reorder;
mod section;
mod sheet;
mod solid;
mod store;
mod studio;
mod texture;
mod walls;

use std::sync::{Arc, LazyLock, Mutex};

use glam::Vec3;

pub use camera::{Camera, Projection, Viewpoint};
pub use environment::Environment;
pub(crate) use index::{Placed, SceneIndex};
pub use instance::Instance;
pub(crate) use instance::WORLD_LIMIT;
pub use light::{Light, LightKind, SpotFalloff};
pub use material::{AlphaMode, Material, linear_from_srgb};
use mesh::Vertices;
pub use mesh::{Mesh, MeshData, Topology};
pub use pose::{Influence, MorphTarget, Pose};
pub(crate) use proxy::{CHUNK_TRIANGLES, Keeps};
pub use section::Section;
pub(crate) use store::Stamp;
use store::Store;
pub use texture::{Filter, Sampler, Texture, TextureRef, Wrap};
pub(crate) use walls::{Screen, Walls};

use crate::space::Aabb;

slotmap::new_key_type! {
    /// A mesh in a [`Scene`].
    pub struct MeshId;
    /// A texture in a [`Scene`].
    pub struct TextureId;
    /// A material in a [`Scene`].
    pub struct MaterialId;
    /// An instance in a [`Scene`].
    pub struct InstanceId;
    /// A light in a [`Scene`].
    pub struct LightId;
}

/// Why a scene refused a value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A value is out of range, not finite, or at odds with another.
    #[error("{kind} \"{}\": {problem}", crate::printable(name))]
    Invalid {
        /// What was refused, such as `light`.
        kind: &'static str,
        /// Its name.
        name: String,
        /// The rule that it breaks.
        problem: String,
    },
    /// The handle's object was removed.
    #[error("the {0} is not in this scene")]
    Missing(&'static str),
    /// Something in the scene still refers to the object.
    #[error("the {kind} cannot be removed while it has {users} user(s)")]
    InUse {
        /// What was to be removed.
        kind: &'static str,
        /// How many references remain.
        users: usize,
    },
}

type Result<T> = std::result::Result<T, SceneError>;

/// Refuses with the first of `rules` that does not hold.
fn check(kind: &'static str, name: &str, rules: &[(bool, &str)]) -> Result<()> {
    match rules.iter().find(|(holds, _)| !holds) {
        Some((_, problem)) => Err(SceneError::Invalid { kind, name: name.into(), problem: (*problem).into() }),
        None => Ok(()),
    }
}

fn is_amount(value: Vec3) -> bool {
    value.is_finite() && value.min_element() >= 0.0
}

/// Everything that a frame shows. It holds no GPU state, so it can be built on any thread.
#[derive(Debug)]
pub struct Scene {
    pub(crate) meshes: Store<MeshId, Mesh>,
    pub(crate) textures: Store<TextureId, Texture>,
    pub(crate) materials: Store<MaterialId, Material>,
    pub(crate) instances: Store<InstanceId, Instance>,
    sections: Vec<Section>,
    lights: Store<LightId, Light>,
    camera: Camera,
    ambient: Vec3,
    /// `None` until it is set.
    environment: Option<Option<Arc<Environment>>>,
    index: Mutex<Arc<SceneIndex>>,
    identity: Stamp,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene, seen from the origin along −Z.
    pub fn new() -> Self {
        Self {
            meshes: Store::new("mesh"),
            textures: Store::new("texture"),
            materials: Store::new("material"),
            instances: Store::new("instance"),
            sections: Vec::new(),
            lights: Store::new("light"),
            camera: Camera::default(),
            ambient: Vec3::ZERO,
            environment: None,
            index: Mutex::default(),
            identity: Stamp::next(),
        }
    }

    /// Adds a mesh, for instances to show.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.meshes.insert(mesh)
    }

    /// Gives every instance of a mesh new geometry, which must fit the poses that they have.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<()> {
        self.check_users(id, &mesh)?;
        self.meshes.replace(id, mesh).map(drop)
    }

    /// Moves a mesh's vertices and keeps its primitives, which is quick enough to do in every frame. There must be a
    /// position for each vertex, and a normal for each or for none. From then on the mesh casts its shadows without
    /// levels of detail.
    pub fn set_vertices(&mut self, id: MeshId, positions: Vec<Vec3>, normals: Vec<Vec3>) -> Result<()> {
        let mut vertices = Vertices { positions, normals };
        self.meshes.get(id)?.check_vertices(&vertices)?;
        self.meshes.change(id)?.exchange_vertices(&mut vertices);
        let checked = self.check_users(id, &self.meshes[id]);
        if checked.is_err() {
            self.meshes.change(id)?.exchange_vertices(&mut vertices);
        }
        checked
    }

    fn check_users(&self, id: MeshId, mesh: &Mesh) -> Result<()> {
        let mut users = self.instances.iter().filter(|(_, instance)| instance.mesh == id);
        users.try_for_each(|(_, instance)| instance.check(mesh))
    }

    /// Removes a mesh that no instance uses.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<Mesh> {
        self.meshes.remove(id)
    }

    /// The mesh, unless it was removed.
    pub fn mesh(&self, id: MeshId) -> Option<&Mesh> {
        self.meshes.get(id).ok()
    }

    /// Adds a texture, for materials to use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        self.textures.insert(texture)
    }

    /// Gives every material that uses a texture new texels.
    pub fn replace_texture(&mut self, id: TextureId, texture: Texture) -> Result<()> {
        self.textures.replace(id, texture).map(drop)
    }

    /// Removes a texture that no material uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<Texture> {
        self.textures.remove(id)
    }

    /// The texture, unless it was removed.
    pub fn texture(&self, id: TextureId) -> Option<&Texture> {
        self.textures.get(id).ok()
    }

    /// Adds a material, for instances to use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.check_material(&material)?;
        self.textures.exchange([], material.texture_ids());
        Ok(self.materials.insert(material))
    }

    /// Changes a material.
    pub fn edit_material(&mut self, id: MaterialId, edit: impl FnOnce(&mut Material)) -> Result<()> {
        let Some(new) = self.materials.edited(id, edit)? else { return Ok(()) };
        self.check_material(&new)?;
        self.textures.exchange(self.materials[id].texture_ids(), new.texture_ids());
        self.materials.replace(id, new).map(drop)
    }

    fn check_material(&self, material: &Material) -> Result<()> {
        material.check()?;
        material.texture_ids().try_for_each(|id| self.textures.get(id).map(drop))
    }

    /// Removes a material that no instance uses.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<Material> {
        let material = self.materials.remove(id)?;
        self.textures.exchange(material.texture_ids(), []);
        Ok(material)
    }

    /// The material, unless it was removed.
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id).ok()
    }

    /// Places a mesh in the world.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        self.check_instance(&instance)?;
        self.meshes.exchange([], [instance.mesh]);
        self.materials.exchange([], [instance.material]);
        Ok(self.instances.insert(instance))
    }

    /// Moves, hides or otherwise changes an instance. An edit that changes nothing costs nothing.
    pub fn edit_instance(&mut self, id: InstanceId, edit: impl FnOnce(&mut Instance)) -> Result<()> {
        let Some(new) = self.instances.edited(id, edit)? else { return Ok(()) };
        self.check_instance(&new)?;
        self.meshes.exchange([self.instances[id].mesh], [new.mesh]);
        self.materials.exchange([self.instances[id].material], [new.material]);
        self.instances.replace(id, new).map(drop)
    }

    fn check_instance(&self, instance: &Instance) -> Result<()> {
        let mesh = self.meshes.get(instance.mesh)?;
        self.materials.get(instance.material)?;
        instance.check(mesh)
    }

    /// Removes an instance. Its mesh and material stay.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<Instance> {
        let instance = self.instances.remove(id)?;
        self.meshes.exchange([instance.mesh], []);
        self.materials.exchange([instance.material], []);
        Ok(instance)
    }

    /// The instance, unless it was removed.
    pub fn instance(&self, id: InstanceId) -> Option<&Instance> {
        self.instances.get(id).ok()
    }

    /// Every instance.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Instance)> {
        self.instances.iter()
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        light.check()?;
        Ok(self.lights.insert(light))
    }

    /// Changes a light.
    pub fn edit_light(&mut self, id: LightId, edit: impl FnOnce(&mut Light)) -> Result<()> {
        let Some(new) = self.lights.edited(id, edit)? else { return Ok(()) };
        new.check()?;
        self.lights.replace(id, new).map(drop)
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<Light> {
        self.lights.remove(id)
    }

    /// The light, unless it was removed.
    pub fn light(&self, id: LightId) -> Option<&Light> {
        self.lights.get(id).ok()
    }

    /// Every light: in the order of adding, until one is removed.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = (LightId, &Light)> {
        self.lights.iter()
    }

    /// The camera.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Replaces the camera.
    pub fn set_camera(&mut self, camera: Camera) -> Result<()> {
        camera.check()?;
        self.camera = camera;
        Ok(())
    }

    /// The luminance that arrives equally from all around, in cd/m², on top of the environment's. It is 0 unless set.
    pub fn ambient(&self) -> Vec3 {
        self.ambient
    }

    /// Sets the [`ambient`](Self::ambient) luminance.
    pub fn set_ambient(&mut self, luminance: Vec3) -> Result<()> {
        check("scene", "ambient", &[(is_amount(luminance), "it must be finite and not negative")])?;
        self.ambient = luminance;
        Ok(())
    }

    /// The surroundings. Unless set, a scene without lights has the [neutral](Environment::neutral) ones, and a scene
    /// with lights has none.
    pub fn environment(&self) -> Option<&Arc<Environment>> {
        static NEUTRAL: LazyLock<Arc<Environment>> = LazyLock::new(|| Arc::new(Environment::neutral()));
        match &self.environment {
            Some(chosen) => chosen.as_ref(),
            None => (self.lights().len() == 0).then(|| &*NEUTRAL),
        }
    }

    /// Sets the [`environment`](Self::environment). With `None` there is none, even in a scene without lights.
    pub fn set_environment(&mut self, environment: Option<Arc<Environment>>) {
        self.environment = Some(environment);
    }

    /// The box around every visible instance.
    pub fn bounds(&self) -> Aabb {
        self.index().bounds()
    }

    /// It differs from that of every other scene.
    pub(crate) fn identity(&self) -> Stamp {
        self.identity
    }

    /// It changes with any mesh, texture, material, instance or light.
    pub(crate) fn state(&self) -> [Stamp; 6] {
        let Self { identity, meshes, textures, materials, instances, lights, .. } = self;
        [*identity, meshes.changed(), textures.changed(), materials.changed(), instances.changed(), lights.changed()]
    }

    /// Whether any material gives off light.
    pub(crate) fn emits(&self) -> bool {
        self.materials.iter().any(|(_, material)| material.emissive != Vec3::ZERO)
    }

    /// The instances that were added, changed or removed, or whose mesh changed, since the instances and the meshes had
    /// these stamps. `None` if that is not known.
    pub(crate) fn reshaped_since(&self, [instances, meshes]: [Stamp; 2]) -> Option<Vec<InstanceId>> {
        let (mut ids, meshes) = (self.instances.changed_since(instances)?, self.meshes.changed_since(meshes)?);
        if !meshes.is_empty() {
            let users = self.instances().filter(|(_, instance)| meshes.binary_search(&instance.mesh).is_ok());
            ids.extend(users.map(|(id, _)| id));
            ids.sort_unstable();
            ids.dedup();
        }
        Some(ids)
    }

    /// Where the instances are now. It is brought up to date on the first call after a change.
    pub(crate) fn index(&self) -> Arc<SceneIndex> {
        let mut index = self.index.lock().expect("updating the index does not panic");
        if index.seen != [self.instances.changed(), self.meshes.changed()] {
            Arc::make_mut(&mut index).update(self);
        }
        Arc::clone(&index)
    }
}
