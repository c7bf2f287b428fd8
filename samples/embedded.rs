//! Two views of one scene, side by side in an image of a host that owns the device:
//! `cargo run --example embedded -- embedded.png`.

#[path = "common/host.rs"]
pub mod host;
#[path = "common/scene.rs"]
pub mod scene;

use antumbra::ash::vk;
use antumbra::glam::{DVec3, UVec2};
use antumbra::gpu::{Handles, Image};
use antumbra::scene::Camera;
use antumbra::{Picture, Renderer, Settings, Show};
use host::{Host, Result};

/// Each view is of `size`.
pub fn draw(handles: &Handles, size: UVec2) -> Result<Picture<[u8; 4]>> {
    let (mut host, scene) = (Host::new(handles)?, scene::cube_on_floor()?);
    let mut renderer = Renderer::new(&host.gpu)?;
    let mut views = [renderer.view(), renderer.view()];
    views[1].set_camera(Some(Camera::looking_at(DVec3::Y * 7.0, DVec3::ZERO)))?;

    host.upload(renderer.assets(), &scene)?;
    let image = host.image(size * UVec2::new(2, 1), vk::Format::R8G8B8A8_SRGB)?;
    // SAFETY: the host keeps the image, in the layout that it states.
    let target = unsafe { Image::from_host(image) };
    host.frame(|frame, _| {
        for (view, left) in views.iter_mut().zip([0, size.x]) {
            renderer.record(frame, view, &scene, &Settings { size, ..Settings::default() })?;
            renderer.present(frame, view, Show::Lit, &target, UVec2::new(left, 0))?;
        }
        Ok(())
    })?;
    host.read(image)
}

fn main() -> Result<()> {
    host::save(&host::with_device(|handles| draw(handles, UVec2::new(640, 480)))?, "embedded.png")
}
