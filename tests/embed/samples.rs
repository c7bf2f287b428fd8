//! Runs the samples' own code.

#[allow(dead_code)]
#[path = "../../samples/shadows_only/main.rs"]
mod shadows_only;
#[allow(dead_code)]
#[path = "../../samples/still.rs"]
mod still;

use antumbra::demo::Demo;
use antumbra::glam::{DVec3, UVec2};
use antumbra::reference::Reference;
use antumbra::scene::Camera;
use antumbra::{DebugView, Offscreen, Picture, Settings};

use crate::embedded;
use crate::support::*;

fn halves(picture: &Rgba) -> [Rgba; 2] {
    let size = picture.size / UVec2::new(2, 1);
    let rows = |half| picture.pixels.chunks(size.x as usize).skip(half).step_by(2).flatten().copied().collect();
    [0, 1].map(|half| Picture { size, pixels: rows(half) })
}

#[test]
fn still_shows_the_shadow() {
    assert!(shows_the_shadow(&still::draw().unwrap()));
}

#[test]
fn a_device_made_from_the_requirements_draws() {
    let picture = with_device(|handles| embedded::draw(handles, SIZE)).unwrap();
    assert!(shows_the_shadow(&halves(&picture)[0]));
}

#[test]
fn embedded_shows_what_two_separate_renderers_would() {
    validated(|gpu| {
        let [front, top] = halves(&embedded::draw(&handles(gpu), SIZE)?);
        let (mut scene, settings) = (scene(), Settings { size: SIZE, ..Settings::default() });
        assert_same(&front, &reference(gpu, &scene, &settings)?);
        scene.set_camera(Camera::looking_at(DVec3::Y * 7.0, DVec3::ZERO))?;
        assert_same(&top, &reference(gpu, &scene, &settings)?);
        Ok(())
    });
}

#[test]
fn shadows_only_has_the_full_renderers_shadows_and_shades_its_glass() {
    validated(|gpu| {
        let (size, mut offscreen) = (SIZE * 2, Offscreen::new(gpu)?);
        offscreen.render(&scene(), &Settings { size, ..Settings::default() })?;
        let (full, surfaces) = (offscreen.debug_view(DebugView::Shadow, None)?, offscreen.luminance()?);
        for (gives_normals, allowed) in [(true, 3e-4), (false, 1e-3)] {
            let picture = shadows_only::draw(&handles(gpu), &scene(), size, gives_normals)?;
            let errors = picture.pixels.iter().zip(&full.pixels).zip(&surfaces.pixels);
            let errors = errors.map(|((own, full), surface)| (f32::from(own[3]) / 255.0 - full.x).abs() * surface.w);
            let error = errors.sum::<f32>() / full.pixels.len() as f32;
            assert!(error < allowed, "normals: {gives_normals}, mean difference: {error}");
            assert_eq!([color_at(&picture, LIT)[3], color_at(&picture, SHADED)[3]], [255, 0]);

            let glass = |z| color_at(&picture, DVec3::new(-1.0, 0.2, z));
            let ([red, _, blue, _], shaded) = (glass(1.15), glass(0.1));
            assert!(blue > red + 80 && shaded[2] == 0, "the glass is {:?} and {shaded:?}", glass(1.15));
        }
        Ok(())
    });
}

/// The demo's bars, leaves and rounded stones are what depth tells least about.
#[test]
fn from_depth_alone_the_error_is_within_a_tenth_of_a_percent_of_that_with_normals() {
    validated(|gpu| {
        let (mut scene, size) = (Demo::lanterns().scene, UVec2::new(480, 270));
        // The sample has a lens of its own.
        scene.set_camera(Camera { projection: Camera::default().projection, ..*scene.camera() })?;
        let truth = Reference::trace(&scene, size, |_| ());
        let error = |gives_normals| -> Result<f64> {
            let picture = shadows_only::draw(&handles(gpu), &scene, size, gives_normals)?;
            Ok(truth.score(&Vec::from_iter(picture.pixels.iter().map(|pixel| f32::from(pixel[3]) / 255.0))).error)
        };
        let mut offscreen = Offscreen::new(gpu)?;
        offscreen.render(&scene, &Settings { size, ..Settings::default() })?;
        let full = offscreen.debug_view(DebugView::Shadow, None)?;
        let full = truth.score(&Vec::from_iter(full.pixels.iter().map(|pixel| pixel.x))).error;
        let (with_normals, from_depth) = (error(true)?, error(false)?);
        println!("errors: {full} in the full renderer, {with_normals} with normals, {from_depth} from depth");
        assert!(with_normals < full + 0.1 && from_depth < with_normals + 0.1);
        Ok(())
    });
}
