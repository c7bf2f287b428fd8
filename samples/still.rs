//! A scene made in code, drawn to a PNG: `cargo run --example still -- still.png`.

use antumbra::glam::{DAffine3, DVec3, Vec2, Vec3};
use antumbra::gpu::{Gpu, GpuOptions};
use antumbra::scene::{Camera, Instance, Light, Material, Mesh, Scene};
use antumbra::{Offscreen, Picture, Settings, shapes};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn draw() -> Result<Picture<[u8; 4]>> {
    let mut scene = Scene::new();
    let clay = scene.add_material(Material::srgb(Vec3::new(0.8, 0.7, 0.6)))?;
    for (shape, height) in [(shapes::plane(Vec2::splat(20.0)), 0.0), (shapes::cuboid(Vec3::ONE), 0.5)] {
        let mesh = scene.add_mesh(Mesh::new(shape)?);
        scene.add_instance(Instance::new(mesh, clay, DAffine3::from_translation(DVec3::Y * height)))?;
    }
    scene.add_light(Light { radius_m: 0.2, ..Light::point(DVec3::new(2.0, 2.5, 0.5), 100.0) })?;
    scene.set_camera(Camera::looking_at(DVec3::new(0.5, 2.5, 4.0), DVec3::NEG_X * 0.5))?;

    let mut offscreen = Offscreen::new(&Gpu::new(GpuOptions::default())?)?;
    offscreen.render(&scene, &Settings::default())?;
    Ok(offscreen.display()?)
}

fn main() -> Result<()> {
    let picture = draw()?;
    let path = std::env::args().nth(1).unwrap_or("still.png".into());
    image::save_buffer(path, picture.pixels.as_flattened(), picture.size.x, picture.size.y, image::ColorType::Rgba8)?;
    Ok(())
}
