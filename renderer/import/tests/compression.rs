//! Draco, meshopt, WebP and KTX2.

use bytemuck::cast_slice;
use glam::{IVec3, Vec3, Vec4};
use serde_json::json;

use super::codecs::{ETC1S, grid};
use super::file::{FLOAT, File, first_material, first_mesh};

/// Triangles of whole coordinates, in an order that depends only on their corners and winding.
fn canonical(positions: &[Vec3], corners: &[u32]) -> Vec<[[i32; 3]; 3]> {
    let rounded = |&corner: &u32| IVec3::to_array(&positions[corner as usize].round().as_ivec3());
    let mut triangles = corners.iter().map(rounded).collect::<Vec<_>>().as_chunks::<3>().0.to_vec();
    for triangle in &mut triangles {
        let least = (0..3).min_by_key(|&corner| triangle[corner]).unwrap();
        triangle.rotate_left(least);
    }
    triangles.sort_unstable();
    triangles
}

#[test]
fn a_file_that_requires_every_codec_loads() {
    let ((scene, model), (positions, corners)) = (File::compressed().load(), grid(4));
    assert_eq!(scene.meshes.iter().len(), 2);
    // The grids have no UVs. No extension is warned of.
    assert_eq!(model.warnings(), ["textures show one texel on primitives that lack their UV set"]);
    for (_, mesh) in scene.meshes.iter() {
        assert_eq!(
            canonical(&mesh.data().positions, &mesh.data().indices),
            canonical(cast_slice(&positions), &corners)
        );
    }
    let texels = |slot: usize| scene.texture(first_material(&scene).textures()[slot].unwrap().texture).unwrap().rgba();
    assert_eq!(texels(4), [1, 2, 3, 255].repeat(2));
    assert_eq!(texels(3), [4, 5, 6, 7].repeat(16));
}

#[test]
fn an_etc1s_image_keeps_its_colour_and_alpha() {
    let mut file = File::compressed();
    file.json["images"][1] = json!({"uri": format!("data:image/ktx2;base64,{ETC1S}")});
    let (scene, _) = file.load();
    let texels = scene.texture(first_material(&scene).occlusion_texture.unwrap().texture).unwrap().rgba();
    let errors = texels.iter().zip([200, 100, 50, 128].repeat(64)).map(|(&found, expected)| found.abs_diff(expected));
    assert!(texels.len() == 256 && errors.max() <= Some(6), "{texels:?}");
}

#[test]
fn draco_keeps_attributes_with_their_vertices_at_every_level() {
    let (positions, corners) = grid(6);
    for level in 0..=10 {
        let mut file = File::triangle();
        *file.primitive() = file.draco(&positions, &corners, level);
        let (scene, _) = file.load();
        let mesh = first_mesh(&scene);
        assert_eq!(canonical(&mesh.positions, &mesh.indices), canonical(cast_slice(&positions), &corners));
        assert_eq!(mesh.colors.len(), positions.len());
        for (position, color) in mesh.positions.iter().zip(&mesh.colors) {
            assert!(color.abs_diff_eq((position / 5.0).extend(1.0), 1e-3), "level {level}");
        }
    }
}

#[test]
fn meshopt_filters_are_undone() {
    use meshopt::{
        encode_filter_color, encode_filter_exp, encode_filter_oct, encode_filter_quat, encode_vertex_buffer,
    };
    let rows = [[0.6, 0.0, 0.8, 1.0]; 3];
    let turns = [[0.5; 4]; 3];
    let exponential = encode_filter_exp(&rows, 15, meshopt::EncodeExpMode::Separate);
    for (filter, component, stride, encoded, expected) in [
        ("OCTAHEDRAL", 5120, 4, encode_vertex_buffer(&encode_filter_oct::<i8>(&rows, 8)), rows),
        ("OCTAHEDRAL", 5122, 8, encode_vertex_buffer(&encode_filter_oct::<i16>(&rows, 12)), rows),
        ("QUATERNION", 5122, 8, encode_vertex_buffer(&encode_filter_quat(&turns, 12)), turns),
        ("EXPONENTIAL", FLOAT, 16, encode_vertex_buffer(&exponential), rows),
        ("COLOR", 5121, 4, encode_vertex_buffer(&encode_filter_color::<u8>(&rows, 8)), rows),
        ("COLOR", 5123, 8, encode_vertex_buffer(&encode_filter_color::<u16>(&rows, 12)), rows),
    ] {
        let mut file = File::triangle();
        let extension = json!({"mode": "ATTRIBUTES", "filter": filter, "count": 3, "byteStride": stride});
        let view = file.meshopt(&encoded.unwrap(), extension);
        file.primitive()["attributes"]["COLOR_0"] = json!(file.accessor(view, component, "VEC4", 3));
        let found = first_mesh(&file.load().0).colors[2];
        assert!(found.abs_diff_eq(Vec4::from(expected[2]), 0.02), "{filter}: {found}");
    }
}

#[test]
fn meshopt_takes_wide_vertices_and_index_sequences_under_either_name() {
    let mut file = File::triangle();
    let vertices = meshopt::encode_vertex_buffer(&[[1f32; 63], [2.0; 63]]).unwrap();
    let view = file.meshopt(&vertices, json!({"mode": "ATTRIBUTES", "count": 2, "byteStride": 252}));
    file.json["bufferViews"][view]["byteStride"] = json!(252);
    let positions = file.accessor(view, FLOAT, "VEC3", 2);
    let sequence = meshopt::encode_index_sequence(&[1, 0], 2).unwrap();
    let view = file.meshopt(&sequence, json!({"mode": "INDICES", "count": 2, "byteStride": 4}));
    *file.primitive() =
        json!({"attributes": {"POSITION": positions}, "indices": file.accessor(view, 5125, "SCALAR", 2), "mode": 1});
    for name in ["EXT_meshopt", "KHR_meshopt"] {
        file.json = serde_json::from_str(&file.json.to_string().replace("EXT_meshopt", name)).unwrap();
        let (scene, _) = file.load();
        assert_eq!(first_mesh(&scene).positions, [Vec3::ONE, Vec3::splat(2.0)]);
        assert_eq!(first_mesh(&scene).indices, [1, 0]);
    }
}
