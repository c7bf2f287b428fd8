//! The scene that the samples draw.

use antumbra::glam::{DAffine3, DVec3, Vec2, Vec3};
use antumbra::scene::{Camera, Instance, Light, Material, Mesh, Scene, SceneError};
use antumbra::shapes;

/// A cube on a floor, lit from the right.
pub fn cube_on_floor() -> Result<Scene, SceneError> {
    let mut scene = Scene::new();
    let clay = scene.add_material(Material::srgb(Vec3::new(0.8, 0.7, 0.6)))?;
    for (shape, height) in [(shapes::plane(Vec2::splat(20.0)), 0.0), (shapes::cuboid(Vec3::ONE), 0.5)] {
        let mesh = scene.add_mesh(Mesh::new(shape)?);
        scene.add_instance(Instance::new(mesh, clay, DAffine3::from_translation(DVec3::Y * height)))?;
    }
    scene.add_light(Light { radius_m: 0.2, ..Light::point(DVec3::new(2.0, 2.5, 1.0), 100.0) })?;
    scene.set_camera(Camera::looking_at(DVec3::new(0.5, 2.5, 4.0), DVec3::NEG_X * 0.5))?;
    Ok(scene)
}
