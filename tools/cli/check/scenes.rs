//! The scenes that `check` draws: a few props on a floor, under one light or several.

use antumbra::glam::{DAffine3, DVec3, Vec2, Vec3, dvec3};
use antumbra::scene::{AlphaMode, Camera, Instance, InstanceId, Light, Material, Mesh, MeshData, Scene, Texture};
use antumbra::shapes;
use anyhow::{Context, Result};

/// The share of light that every surface scatters.
pub const ALBEDO: f32 = 0.5;
/// The intensity of every point and spot light.
pub const CANDELA: f32 = 100.0;
/// The camera looks at this point of the floor, which no prop hides or shades from straight above.
pub const TARGET: DVec3 = dvec3(0.0, 0.0, 0.3);

fn matte() -> Material {
    Material { base_color: Vec3::splat(ALBEDO).extend(1.0), metallic: 0.0, roughness: 1.0, ..Material::default() }
}

fn place(scene: &mut Scene, shape: MeshData, material: Material, at: DVec3) -> Result<InstanceId> {
    let (mesh, material) = (scene.add_mesh(Mesh::new(shape)?), scene.add_material(material)?);
    Ok(scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(at)))?)
}

/// A floor, and on it flat, round and thin props. The box is the last instance.
pub fn props(lights: impl IntoIterator<Item = Light>) -> Result<Scene> {
    let mut scene = Scene::new();
    for (shape, at) in [
        (shapes::plane(Vec2::splat(16.0)), DVec3::ZERO),
        (shapes::sphere(0.5, 48), dvec3(-0.9, 0.5, -0.6)),
        (shapes::torus(0.4, 0.18, 32), dvec3(-1.0, 0.35, 1.0)),
        (shapes::cylinder(0.05, 1.5, 16), dvec3(0.3, 0.75, -1.1)),
        (shapes::cuboid(Vec3::splat(0.8)), dvec3(1.1, 0.4, 0.4)),
    ] {
        place(&mut scene, shape, matte(), at)?;
    }
    lights.into_iter().try_for_each(|light| scene.add_light(light).map(drop))?;
    scene.set_camera(Camera::looking_at(dvec3(-1.0, 3.0, 3.8), TARGET))?;
    Ok(scene)
}

/// A point light.
pub fn bulb(position: DVec3, radius_m: f32) -> Light {
    Light { radius_m, ..Light::point(position, CANDELA) }
}

/// A spot light that is aimed at the props, and dark beyond `degrees` from its axis.
pub fn spot(position: DVec3, degrees: f32) -> Light {
    let (direction, outer) = ((TARGET - position).as_vec3(), degrees.to_radians());
    Light { radius_m: 0.06, ..Light::spot(position, direction, CANDELA, 0.8 * outer, outer) }
}

/// The props under a ring of `count` lights, which are points and spots in turn.
pub fn ring(count: u32) -> Result<Scene> {
    props((0..count).map(|number| {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(number) / f64::from(count) + 0.4).sin_cos();
        let position = dvec3(2.6 * cos, 2.6, 2.6 * sin);
        Light { range_m: 10.0, ..if number % 2 == 0 { bulb(position, 0.08) } else { spot(position, 55.0) } }
    }))
}

/// The props beside a level screen whose texture's alpha cuts a checker of holes.
pub fn cut_out() -> Result<Scene> {
    const SQUARES: u32 = 6;
    let mut scene = props([bulb(dvec3(0.6, 4.0, -2.6), 0.05)])?;
    let alpha = |at: u32| if (at % SQUARES + at / SQUARES).is_multiple_of(2) { 255 } else { 0 };
    let texels = (0..SQUARES * SQUARES).flat_map(|at| [255, 255, 255, alpha(at)]).collect();
    let base_color_texture = Some(scene.add_texture(Texture::new("checker", SQUARES, SQUARES, texels)?).into());
    let material = Material { base_color_texture, alpha: AlphaMode::Mask { cutoff: 0.6 }, ..matte() };
    place(&mut scene, shapes::plane(Vec2::splat(1.4)), material, dvec3(0.1, 0.9, 0.7))?;
    Ok(scene)
}

/// The props on a floor whose two triangles run far behind the camera and the light, so that both have to clip them.
pub fn wide_ground() -> Result<Scene> {
    let mut scene = props([bulb(dvec3(3.5, 2.0, -1.0), 0.05)])?;
    let (floor, _) = scene.instances().next().context("there is a floor")?;
    scene.edit_instance(floor, |floor| floor.world_from_object = DAffine3::from_scale(DVec3::splat(40.0)))?;
    Ok(scene)
}
