//! What exporters get wrong or leave out, and a load mends.

use glam::{Vec2, Vec3};
use image::ImageFormat;
use serde_json::json;

use super::file::{File, contents, data_uri, first_mesh, image, light};
use crate::scene::LightKind;

#[test]
fn normals_and_uvs_that_are_not_finite_become_zero() {
    let mut file = File::triangle();
    let normals = file.floats("VEC3", &[[0.0, 0.0, 1.0], [f32::NAN, 0.0, 1.0], [0.0, 0.0, 1.0]]);
    let uvs = file.floats("VEC2", &[[1.0, f32::INFINITY], [1.0, 0.0], [0.0, 1.0]]);
    file.primitive()["attributes"] = json!({"POSITION": 0, "NORMAL": normals, "TEXCOORD_0": uvs});
    let (scene, _) = file.load();
    assert_eq!(first_mesh(&scene).normals, [Vec3::Z, Vec3::ZERO, Vec3::Z]);
    assert_eq!(first_mesh(&scene).uvs[0], [Vec2::ZERO, Vec2::X, Vec2::Y]);
}

#[test]
fn stray_bytes_between_the_headers_of_a_jpeg_are_skipped() {
    let (mut file, mut jpeg) = (File::furnished(), image(ImageFormat::Jpeg, [9, 9, 9]));
    let expected = contents(&file.load().0);
    let tables = jpeg.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap();
    jpeg.splice(tables..tables, [0; 5]);
    file.json["images"][1] = json!({"uri": data_uri(&jpeg)});
    assert_eq!(contents(&file.load().0), expected);
}

#[test]
fn a_default_bulb_shrinks_with_a_small_scene_and_a_stated_one_does_not() {
    // The triangle and the lights span a box whose diagonal is 3 times the scale.
    for (scale, expected_m) in [(1e-3, 3e-5), (0.5, 0.015), (2.0, 0.03), (1e3, 0.03)] {
        let mut file = File::triangle();
        file.lights(json!([{"type": "point"}, {"type": "point", "extras": {"radius": 0.5}}]));
        let lamp = |index| json!({"extensions": light(index), "translation": [0, 2, 2]});
        file.json["nodes"] = json!([{"mesh": 0, "scale": [scale, scale, scale], "children": [1, 2]}, lamp(0), lamp(1)]);
        let (scene, model) = file.load();
        let [unstated, stated] = [0, 1].map(|index| scene.light(model.lights()[index]).unwrap().radius_m);
        assert!((unstated / expected_m - 1.0).abs() < 1e-5 && stated == 0.5, "{scale}: {unstated}, {stated}");
    }
}

#[test]
fn a_radius_of_zero_makes_a_sun_hard() {
    let mut file = File::triangle();
    file.lights(json!([{"type": "directional", "extras": {"radius": 0}}]));
    file.json["nodes"][0]["extensions"] = light(0);
    let (scene, model) = file.load();
    let kind = scene.light(model.lights()[0]).unwrap().kind;
    assert_eq!(kind, LightKind::Directional { direction: Vec3::NEG_Z, angular_radius: 0.0 });
}
