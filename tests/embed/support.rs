//! What the tests share.

use antumbra::glam::{DVec3, UVec2};
use antumbra::gpu::{Gpu, GpuOptions, Handles};
use antumbra::scene::{Camera, Scene};
use antumbra::shadow::ShadowSettings;
use antumbra::{Offscreen, Picture, Settings};

pub use crate::embedded::host::{Host, Result, with_device};

pub type Rgba = Picture<[u8; 4]>;

pub const SIZE: UVec2 = UVec2::new(160, 120);
pub const VALIDATED: GpuOptions = GpuOptions { validate: true, device: None };
/// Points of the samples' floor.
pub const LIT: DVec3 = DVec3::new(1.2, 0.0, 1.0);
pub const SHADED: DVec3 = DVec3::new(-1.6, 0.0, -0.3);

pub fn scene() -> Scene {
    crate::embedded::scene::cube_on_floor().unwrap()
}

pub fn settings() -> Settings {
    Settings {
        size: SIZE,
        shadows: ShadowSettings { budget_mib: Some(16), ..Default::default() },
        ..Default::default()
    }
}

/// Fails on any validation message or leak. The device also serves as a host's, by its handles.
pub fn validated(test: impl FnOnce(&Gpu) -> Result<()>) {
    let gpu = Gpu::new(VALIDATED).unwrap();
    test(&gpu).unwrap();
    gpu.close().unwrap();
}

pub fn handles(gpu: &Gpu) -> Handles {
    // SAFETY: `validated` closes the device after the test.
    unsafe { gpu.handles() }
}

/// What a new renderer draws.
pub fn reference(gpu: &Gpu, scene: &Scene, settings: &Settings) -> Result<Rgba> {
    let mut offscreen = Offscreen::new(gpu)?;
    offscreen.render(scene, settings)?;
    Ok(offscreen.display()?)
}

pub fn pixel_of(camera: &Camera, size: UVec2, point: DVec3) -> UVec2 {
    let clip = camera.viewpoint(size).clip_from_relative.project_point3(point - camera.position);
    ((clip.truncate() + 1.0) / 2.0 * size.as_dvec2()).as_uvec2()
}

/// The colour at a point of the world, in a picture from the samples' camera.
pub fn color_at(picture: &Rgba, point: DVec3) -> [u8; 4] {
    let pixel = pixel_of(scene().camera(), picture.size, point);
    picture.pixels[(pixel.y * picture.size.x + pixel.x) as usize]
}

/// Whether it shows the samples' clay floor, lit on one side of the cube and black on the other.
pub fn shows_the_shadow(picture: &Rgba) -> bool {
    let ([red, green, blue, _], shaded) = (color_at(picture, LIT), color_at(picture, SHADED));
    red > green && green > blue && blue > 100 && shaded[..3] == [0; 3]
}

/// An sRGB target may round a code the other way.
pub fn assert_same(a: &Rgba, b: &Rgba) {
    assert_eq!(a.size, b.size);
    let pairs = a.pixels.as_flattened().iter().zip(b.pixels.as_flattened());
    let most = pairs.map(|(a, b)| a.abs_diff(*b)).max();
    assert!(most <= Some(1), "the pictures differ by {most:?}");
}
