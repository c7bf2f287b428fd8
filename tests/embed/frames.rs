//! Recording into a host's command buffers and images.

use antumbra::ash::vk::{self, Format, ImageLayout};
use antumbra::glam::{DVec3, UVec2};
use antumbra::gpu::{HostImage, Image};
use antumbra::scene::{Mesh, Scene, Texture, TextureRef};
use antumbra::{DebugView, Error, Offscreen, Renderer, Show, shapes};

use crate::support::*;

fn lend(image: HostImage) -> Image {
    // SAFETY: the tests' hosts keep their images, in the layouts that they state.
    unsafe { Image::from_host(image) }
}

/// Gives the cube a new mesh and everything a new texture, and moves the light.
fn change_everything(scene: &mut Scene) -> Result<()> {
    let (cube, light) = (scene.instances().last().unwrap().1.clone(), scene.lights().next().unwrap().0);
    scene.replace_mesh(cube.mesh, Mesh::new(shapes::sphere(0.5, 16))?)?;
    let texture = scene.add_texture(Texture::new("red", 2, 2, [255, 90, 90, 255].repeat(4))?);
    scene.edit_material(cube.material, |material| material.base_color_texture = Some(TextureRef::from(texture)))?;
    Ok(scene.edit_light(light, |light| light.position += DVec3::Z)?)
}

#[test]
fn an_abandoned_recording_leaves_uploads_faces_and_layouts_right() {
    validated(|gpu| {
        let (mut host, mut scene) = (Host::new(&handles(gpu))?, scene());
        let (mut renderer, image) = (Renderer::new(&host.gpu)?, host.image(SIZE, Format::R8G8B8A8_UNORM)?);
        let (mut view, target) = (renderer.view(), lend(image));
        // First with nothing on the device, then with all of it cached and out of date.
        for _ in 0..2 {
            let mut lost = None;
            let abandoned = host.frame(|frame, _| -> Result<()> {
                lost = Some(renderer.record(frame, &mut view, &scene, &settings())?);
                view.depth(frame)?;
                Err("the host changed its mind".into())
            });
            assert!(abandoned.is_err() && matches!(view.viewpoint(), Err(Error::NoFrame)));
            let stats = host.frame(|frame, _| {
                let stats = renderer.record(frame, &mut view, &scene, &settings())?;
                assert!(stats.take().is_none());
                renderer.present(frame, &view, Show::Lit, &target, UVec2::ZERO)?;
                Ok(stats)
            })?;
            assert!(lost.unwrap().take().is_none() && stats.take().unwrap().shadows.faces_drawn > 0);
            assert_eq!(host.read(image)?, reference(gpu, &scene, &settings())?);
            change_everything(&mut scene)?;
        }
        Ok(())
    });
}

#[test]
fn every_format_gets_the_same_codes_in_the_stated_layout() {
    validated(|gpu| {
        let (mut host, scene, mut offscreen) = (Host::new(&handles(gpu))?, scene(), Offscreen::new(gpu)?);
        offscreen.render(&scene, &settings())?;
        let (lit, tiles) = (offscreen.display()?, offscreen.debug_view(DebugView::Tiles, None)?);
        let codes = tiles.pixels.iter().map(|pixel| (*pixel * 255.0).round().as_u8vec4().to_array());
        let tiles = Rgba { size: SIZE, pixels: codes.collect() };
        let mut renderer = Renderer::new(&host.gpu)?;
        let mut view = renderer.view();
        host.frame(|frame, _| Ok(renderer.record(frame, &mut view, &scene, &settings())?))?;
        let formats = [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB, Format::B8G8R8A8_UNORM, Format::B8G8R8A8_SRGB];
        for (index, format) in formats.into_iter().enumerate() {
            let (before, after) = (ImageLayout::UNDEFINED, ImageLayout::TRANSFER_SRC_OPTIMAL);
            let image = HostImage { before, after, ..host.image(SIZE, format)? };
            for (show, expected) in [(Show::Lit, &lit), (Show::Debug(DebugView::Tiles, None), &tiles)] {
                host.frame(|frame, _| Ok(renderer.present(frame, &view, show, &lend(image), UVec2::ZERO)?))?;
                let mut picture = host.read(image)?;
                picture.pixels.iter_mut().filter(|_| index >= 2).for_each(|pixel| pixel.swap(0, 2));
                assert_same(&picture, expected);
            }
        }
        Ok(())
    });
}

#[test]
fn an_overlay_draws_over_the_picture_with_its_depth_attached() {
    validated(|gpu| {
        let (mut host, scene) = (Host::new(&handles(gpu))?, scene());
        let (mut renderer, image) = (Renderer::new(&host.gpu)?, host.image(SIZE, Format::R8G8B8A8_UNORM)?);
        let (mut view, target, device) = (renderer.view(), lend(image), host.device.clone());
        let white = vk::ClearValue { color: vk::ClearColorValue { float32: [1.0; 4] } };
        let white = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::COLOR).clear_value(white);
        let corner = vk::ClearRect::default().rect(vk::Extent2D { width: 1, height: 1 }.into()).layer_count(1);
        for _ in 0..2 {
            host.frame(|frame, _| {
                renderer.record(frame, &mut view, &scene, &settings())?;
                renderer.present(frame, &view, Show::Lit, &target, UVec2::ZERO)?;
                let depth = view.depth(frame)?;
                // SAFETY: the corner is inside the rendering.
                let draw = |commands| unsafe { device.cmd_clear_attachments(commands, &[white], &[corner]) };
                Ok(frame.overlay(&target, Some(depth), draw)?)
            })?;
        }
        let mut expected = reference(gpu, &scene, &settings())?;
        expected.pixels[0] = [255; 4];
        assert_eq!(host.read(image)?, expected);
        Ok(())
    });
}

#[test]
fn what_does_not_suit_a_call_is_refused_and_the_frame_goes_on() {
    validated(|gpu| {
        let (mut host, scene) = (Host::new(&handles(gpu))?, scene());
        assert!(matches!(Offscreen::new(&host.gpu), Err(Error::Host(_))));
        let (mut renderer, image) = (Renderer::new(&host.gpu)?, host.image(SIZE, Format::R8G8B8A8_UNORM)?);
        let (mut view, target, integers) = (renderer.view(), lend(image), lend(host.image(SIZE, Format::R32_UINT)?));
        host.frame(|frame, _| {
            assert!(matches!(renderer.present(frame, &view, Show::Lit, &target, UVec2::ZERO), Err(Error::NoFrame)));
            renderer.record(frame, &mut view, &scene, &settings())?;
            let nowhere = lend(HostImage { after: ImageLayout::UNDEFINED, ..image });
            for (target, origin) in [(&integers, UVec2::ZERO), (&target, UVec2::MAX), (&nowhere, UVec2::ZERO)] {
                assert!(matches!(renderer.present(frame, &view, Show::Lit, target, origin), Err(Error::Host(_))));
            }
            Ok(renderer.present(frame, &view, Show::Lit, &target, UVec2::ZERO)?)
        })?;
        assert!(shows_the_shadow(&host.read(image)?));
        Ok(())
    });
}
