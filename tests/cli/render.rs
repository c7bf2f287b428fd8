//! `antumbra render`: its views and formats.

use image::ColorType;

use super::*;

#[test]
fn the_shadow_view_is_the_linear_share_of_the_light_that_arrives() {
    let mask = Folder::new().render("scene.gltf --show shadow --antialias off", "mask.png");
    assert_eq!((mask.color(), mask.width(), mask.height()), (ColorType::L16, SIDE, SIDE));
    let [blocked, arriving] = [0, 1].map(|lamp| lux(lamp, SHADOWS[0]));
    assert!((grey(&mask, SHADOWS[0]) - arriving / (blocked + arriving)).abs() < 0.005);
    assert!(grey(&mask, (32, 8)) > 0.995);
}

#[test]
fn a_debug_view_can_show_one_light_at_any_quality() {
    let folder = Folder::new();
    for (lamp, quality) in [(0, "hard"), (1, "fast"), (0, "balanced"), (1, "high")] {
        let mask = folder.render(&format!("scene.gltf --show shadow --light {lamp} --quality {quality}"), "mask.png");
        assert!(grey(&mask, SHADOWS[lamp]) < 0.005 && grey(&mask, SHADOWS[1 - lamp]) > 0.995, "{quality}");
    }
}

#[test]
fn the_other_debug_views_are_pictures() {
    let folder = Folder::new();
    for view in ["penumbra", "atlas", "tiles"] {
        let picture = folder.render(&format!("scene.gltf --show {view} --light 0"), "view.png");
        assert!(picture.color() == ColorType::Rgb8 && !is_blank(&picture), "{view}");
    }
}

#[test]
fn exposure_changes_a_png_and_not_an_exr() {
    let folder = Folder::new();
    let under_lamp = |exposure, name| {
        let picture = folder.render(&format!("scene.gltf --exposure {exposure}"), name);
        picture.to_rgb32f().get_pixel(SHADOWS[0].0, SHADOWS[0].1)[1]
    };
    assert!(under_lamp(0.1, "lit.png") > under_lamp(0.01, "lit.png") + 0.1);
    // A rough dielectric seen from above is within a few percent of Lambert's law.
    let expected = ALBEDO / PI * lux(1, SHADOWS[0]);
    assert!((under_lamp(0.01, "lit.exr") / expected - 1.0).abs() < 0.05);
}

#[test]
fn supersampling_is_the_mean_of_a_larger_picture() {
    let folder = Folder::new();
    let small = folder.render("scene.gltf --supersample 2", "small.exr").to_rgb32f();
    assert_exit(&folder.command("render scene.gltf --size 128x128 --validate -o large.exr").output().unwrap(), 0, "");
    let large = folder.image("large.exr").to_rgb32f();
    assert_eq!(small.dimensions(), (SIDE, SIDE));
    for (x, y, pixel) in small.enumerate_pixels() {
        let sum: f32 = (0..4).map(|at| large.get_pixel(2 * x + at % 2, 2 * y + at / 2)[0]).sum();
        assert!((pixel[0] - sum / 4.0).abs() < 1e-4);
    }
}
