//! A demo under construction. Its values are our own, so a refusal is a bug and panics.

use glam::UVec2;

use super::Demo;
use super::motion::{Animation, Motion, Mover};
use crate::scene::{Camera, Instance, Light, Material, MaterialId, Mesh, MeshData, MeshId, Scene, Texture, TextureRef};

const VALID: &str = "a built-in scene is valid";

#[derive(Default)]
pub(super) struct Stage {
    scene: Scene,
    animation: Animation,
}

impl Stage {
    pub fn mesh(&mut self, data: MeshData) -> MeshId {
        self.scene.add_mesh(Mesh::new(data).expect(VALID))
    }

    pub fn texture(&mut self, name: String, size: UVec2, texels: Vec<[u8; 4]>) -> TextureRef {
        self.scene.add_texture(Texture::new(name, size.x, size.y, texels.into_flattened()).expect(VALID)).into()
    }

    pub fn material(&mut self, material: Material) -> MaterialId {
        self.scene.add_material(material).expect(VALID)
    }

    pub fn instance(&mut self, instance: Instance, motion: Option<Motion>) {
        let rest = instance.world_from_object;
        let id = self.scene.add_instance(instance).expect(VALID);
        if let Some(motion) = motion {
            self.animation.add(Mover::Instance(id, rest), motion);
        }
    }

    pub fn light(&mut self, light: Light, motion: Option<Motion>) {
        let rest = light.position;
        let id = self.scene.add_light(light).expect(VALID);
        if let Some(motion) = motion {
            self.animation.add(Mover::Light(id, rest), motion);
        }
    }

    pub fn ambient(&mut self, luminance: glam::Vec3) {
        self.scene.set_ambient(luminance).expect(VALID);
    }

    pub fn finish(mut self, camera: Camera, motion: Motion) -> Demo {
        self.scene.set_camera(camera).expect(VALID);
        self.animation.add(Mover::Camera(camera), motion);
        Demo { scene: self.scene, animation: self.animation }
    }
}
