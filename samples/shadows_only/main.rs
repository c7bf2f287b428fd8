//! Antumbra's shadows in another renderer, on its opaque surfaces and on a pane of glass:
//! `cargo run --example shadows_only -- shadows_only.png`.

mod forward;
#[path = "../common/host.rs"]
mod host;
#[path = "../common/scene.rs"]
mod scene;

use antumbra::ash::vk::Format;
use antumbra::glam::{DAffine3, DMat4, DVec3, DVec4, UVec2, Vec2};
use antumbra::gpu::{Handles, Image};
use antumbra::scene::{Camera, MeshData, Scene, Viewpoint};
use antumbra::shadow::{Receivers, ShadowSettings, ShadowSystem};
use antumbra::{Aabb, Assets, Picture, shapes};
use forward::Forward;
use host::{Host, Result};

/// The host's own projection: 50°, with depth from 0 at 10 cm to 1 at infinity.
fn viewpoint(camera: &Camera, size: UVec2) -> Viewpoint {
    let (zoom, aspect) = (25f64.to_radians().tan().recip(), f64::from(size.x) / f64::from(size.y));
    let clip_from_view =
        DMat4::from_cols(DVec4::X * zoom / aspect, DVec4::NEG_Y * zoom, -DVec4::Z - DVec4::W, DVec4::Z * -0.1);
    let clip_from_relative = clip_from_view * DMat4::from_quat(camera.rotation.inverse());
    Viewpoint { eye: camera.position, clip_from_relative, size, far_depth: 1.0 }
}

/// The scene holds the casters and the lights, and here the host draws the same triangles. Without `gives_normals`,
/// the shadow system works from depth alone.
pub fn draw(handles: &Handles, scene: &Scene, size: UVec2, gives_normals: bool) -> Result<Picture<[u8; 4]>> {
    let mut host = Host::new(handles)?;
    let (viewpoint, mut corners, mut bounds) = (viewpoint(scene.camera(), size), Vec::new(), Vec::new());
    let mut add = |mesh: &MeshData, transform: DAffine3| {
        let place = |&index: &u32| transform.transform_point3(mesh.positions[index as usize].into());
        corners.extend(mesh.indices.iter().map(|index| (place(index) - viewpoint.eye).as_vec3()));
        // Tight boxes let the atlas go to what is seen. These are of 64 triangles each.
        bounds.extend(mesh.indices.chunks(3 * 64).map(|run| Aabb::of_points(run.iter().map(place))));
        corners.len() as u32
    };
    let mut solid = 0;
    for (_, instance) in scene.instances() {
        solid = add(scene.mesh(instance.mesh).ok_or("an instance has a mesh")?.data(), instance.world_from_object);
    }
    let all = add(&shapes::plane(Vec2::new(0.5, 1.6)), DAffine3::from_translation(DVec3::new(-1.0, 0.2, 0.5)));

    let (mut shadows, mut casters) = (ShadowSystem::new(&host.gpu)?, Assets::for_casters());
    host.upload(&mut casters, scene)?;
    let (depth, normals) = (host.image(size, Format::D32_SFLOAT)?, host.image(size, Format::R32_UINT)?);
    let color = host.image(size, Format::R8G8B8A8_UNORM)?;
    let projection = viewpoint.clip_from_relative.as_mat4();
    let forward = Forward::new(&mut host, shadows.descriptor_set_layout(), &corners, projection, depth)?;
    let prepass = forward.pipeline(&mut host, "PREPASS", normals.format)?;
    let opaque = forward.pipeline(&mut host, "OPAQUE", color.format)?;
    let glass = forward.pipeline(&mut host, "GLASS", color.format)?;

    // SAFETY: the host keeps the images, in the layouts that it states.
    let lent = unsafe { [Image::from_host(depth), Image::from_host(normals)] };
    let receivers =
        Receivers { viewpoint, depth: &lent[0], normals: gives_normals.then_some(&lent[1]), bounds: &bounds };
    host.frame(|frame, commands| {
        forward.pass(commands, normals, None, &[(prepass, 0..solid)]);
        let world = casters.update(frame, scene)?;
        let (mask, _) = shadows.record(frame, world, &receivers, &ShadowSettings::default())?;
        forward.pass(commands, color, Some(mask.descriptor_set(frame)?), &[(opaque, 0..solid), (glass, solid..all)]);
        Ok(())
    })?;
    host.read(color)
}

fn main() -> Result<()> {
    let scene = scene::cube_on_floor()?;
    host::save(&host::with_device(|handles| draw(handles, &scene, UVec2::new(1280, 720), true))?, "shadows_only.png")
}
