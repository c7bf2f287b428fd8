//! Tangents for normal textures.

use glam::{Vec3, Vec4};
use image::ImageFormat;
use serde_json::json;

use super::codecs::grid;
use super::file::{File, first_mesh, image};

/// A mesh that faces +Z, with a normal texture on its second UV set and a morph target that doubles it.
fn bumpy(positions: &[[f32; 3]], corners: &[u32], uv: fn(&[f32; 3]) -> [f32; 2]) -> File {
    let mut file = File::triangle();
    file.texture(&image(ImageFormat::Png, [128, 128, 255]));
    let (view, stored) = (file.view(bytemuck::cast_slice(corners)), file.floats("VEC3", positions));
    *file.primitive() = json!({
        "attributes": {
            "POSITION": stored,
            "NORMAL": file.floats("VEC3", &vec![[0.0, 0.0, 1.0]; positions.len()]),
            "TEXCOORD_1": file.floats("VEC2", &positions.iter().map(uv).collect::<Vec<_>>()),
        },
        "indices": file.accessor(view, 5125, "SCALAR", corners.len()),
        "targets": [{"POSITION": stored}],
        "material": file.push("materials", json!({"normalTexture": {"index": 0, "texCoord": 1}})),
    });
    file
}

#[test]
fn tangents_follow_u_and_bitangents_go_up_the_image_on_both_sides_of_a_mirror() {
    // Enough vertices for two jobs.
    let (mut positions, corners) = grid(95);
    positions.iter_mut().for_each(|position| position[2] = 0.0);
    let (scene, _) = bumpy(&positions, &corners, |&[x, y, _]| [(x - 40.0).abs(), -y]).load();
    let mesh = first_mesh(&scene);
    assert_eq!(mesh.positions.len(), 95 * 95 + 95);
    assert_eq!(mesh.morph_targets[0].positions, mesh.positions);
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let centre = triangle.iter().map(|&at| mesh.positions[at as usize]).sum::<Vec3>() / 3.0;
        let expected = Vec4::new(1.0, 0.0, 0.0, 1.0) * (centre.x - 40.0).signum();
        assert!(triangle.iter().all(|&at| mesh.tangents[at as usize].abs_diff_eq(expected, 1e-5)), "{centre}");
    }
}

#[test]
fn tangents_are_made_only_for_a_normal_texture() {
    let (positions, corners) = grid(2);
    let mut file = bumpy(&positions, &corners, |&[x, y, _]| [x, y]);
    file.json["materials"][0] = json!({"emissiveTexture": {"index": 0, "texCoord": 1}});
    assert!(first_mesh(&file.load().0).tangents.is_empty());
}

#[test]
fn a_vertex_with_too_many_triangles_leaves_its_mesh_without_tangents() {
    for (count, made) in [(200, true), (50_000, false)] {
        let rim = (0..=count).map(|at| [at as f32, 1.0, 0.0]);
        let corners: Vec<_> = (1..=count).flat_map(|at| [0, at + 1, at]).collect();
        let file = bumpy(&[[0.0; 3]].into_iter().chain(rim).collect::<Vec<_>>(), &corners, |&[x, y, _]| [x, y]);
        assert_eq!(!first_mesh(&file.load().0).tangents.is_empty(), made);
    }
}
