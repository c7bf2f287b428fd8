//! The ways in which one mesh can be stored.

use fastrand::Rng;
use glam::{Vec3, Vec4};
use serde_json::json;

use super::file::{FLOAT, File, first_mesh};
use crate::scene::{MeshData, Topology};

/// Position, UV and colour.
type Vertex = [f32; 9];

const ATTRIBUTES: [(&str, std::ops::Range<usize>); 3] = [("POSITION", 0..3), ("TEXCOORD_0", 3..5), ("COLOR_0", 5..9)];

/// Stores a multiple of 1/255, which every one of these types holds exactly.
fn component(value: f32, component_type: u32) -> Vec<u8> {
    let code = (value * 255.0).round() as u8;
    match component_type {
        5121 => vec![code],
        5123 => (u16::from(code) * 257).to_le_bytes().into(),
        _ => value.to_le_bytes().into(),
    }
}

/// Adds an accessor of a random type and layout.
fn store(file: &mut File, rng: &mut Rng, rows: &[&[f32]]) -> usize {
    let component_type = rng.choice([5121, 5123, FLOAT]).unwrap();
    let encode = |row: &[f32]| row.iter().flat_map(|&value| component(value, component_type)).collect::<Vec<_>>();
    let mut accessor = json!({
        "componentType": component_type, "normalized": component_type != FLOAT,
        "count": rows.len(), "type": format!("VEC{}", rows[0].len()),
    });
    let (dense, sparse) = rng.choice([(true, false), (true, true), (false, true)]).unwrap();
    let replaced: Vec<u8> = (0..rows.len() as u8).filter(|_| !dense || (sparse && rng.bool())).collect();
    if dense {
        let (size, offset) = (encode(rows[0]).len(), 4 * rng.usize(0..3));
        let stride = size.next_multiple_of(4) + 4 * rng.usize(0..3);
        let mut bytes = vec![0x55; offset + stride * (rows.len() - 1) + size];
        for (at, row) in rows.iter().enumerate().filter(|&(at, _)| !replaced.contains(&(at as u8))) {
            bytes[offset + at * stride..][..size].copy_from_slice(&encode(row));
        }
        let view = file.view(&bytes);
        if stride != size || rng.bool() {
            file.json["bufferViews"][view]["byteStride"] = json!(stride);
        }
        (accessor["bufferView"], accessor["byteOffset"]) = (json!(view), json!(offset));
    }
    if !replaced.is_empty() {
        let values: Vec<_> = replaced.iter().flat_map(|&at| encode(rows[usize::from(at)])).collect();
        accessor["sparse"] = json!({
            "count": replaced.len(),
            "indices": {"bufferView": file.view(&replaced), "componentType": 5121},
            "values": {"bufferView": file.view(&values)},
        });
    }
    file.push("accessors", accessor)
}

/// A file that draws `corners` of `vertices` in `mode`, with or without indices.
fn encode(rng: &mut Rng, vertices: &[Vertex], corners: &[usize], mode: u32) -> File {
    let mut file = File::triangle();
    file.primitive()["mode"] = json!(mode);
    let mut stored: Vec<_> = corners.iter().map(|&corner| vertices[corner]).collect();
    if let Some((component_type, size)) = rng.choice([None, Some((5121, 1)), Some((5123, 2)), Some((5125, 4))]).unwrap()
    {
        let unused = rng.usize(0..40);
        stored = [&vec![[0.0; 9]; unused], vertices].concat();
        let bytes: Vec<_> =
            corners.iter().flat_map(|corner| (corner + unused).to_le_bytes()[..size].to_vec()).collect();
        let accessor = json!({
            "bufferView": file.view(&bytes), "componentType": component_type, "count": corners.len(), "type": "SCALAR",
        });
        file.primitive()["indices"] = json!(file.push("accessors", accessor));
    }
    for (semantic, columns) in ATTRIBUTES {
        let rows: Vec<_> = stored.iter().map(|vertex| &vertex[columns.clone()]).collect();
        file.primitive()["attributes"][semantic] = json!(store(&mut file, rng, &rows));
    }
    file
}

/// Triangles in an order that depends only on their vertices and winding.
fn canonical(corners: impl Iterator<Item = Vertex>) -> Vec<[Vertex; 3]> {
    let mut triangles = corners.collect::<Vec<_>>().as_chunks::<3>().0.to_vec();
    for triangle in &mut triangles {
        let least = (0..3).min_by_key(|&corner| triangle[corner].map(f32::to_bits)).unwrap();
        triangle.rotate_left(least);
    }
    triangles.sort_by_key(|triangle| triangle.map(|vertex| vertex.map(f32::to_bits)));
    triangles
}

fn drawn(mesh: &MeshData) -> Vec<[Vertex; 3]> {
    canonical(mesh.indices.iter().map(|&index| {
        let at = index as usize;
        let (position, uv, color) = (mesh.positions[at], mesh.uvs[0][at], mesh.colors[at]);
        [position.x, position.y, position.z, uv.x, uv.y, color.x, color.y, color.z, color.w]
    }))
}

#[test]
fn every_encoding_gives_the_same_triangles() {
    // Strip and fan orders, each beside the list that it stands for.
    let shapes: [(u32, &[usize], &[usize]); 3] = [
        (5, &[0, 1, 2, 3, 4], &[0, 1, 2, 2, 1, 3, 2, 3, 4]),
        (5, &[0, 1, 2, 3, 5, 4], &[0, 1, 2, 2, 1, 3, 2, 3, 5, 5, 3, 4]),
        (6, &[5, 1, 2, 3, 4], &[5, 1, 2, 5, 2, 3, 5, 3, 4]),
    ];
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let vertices: [Vertex; 6] = [(); 6].map(|()| [(); 9].map(|()| f32::from(rng.u8(..)) / 255.0));
        let (mode, order, list) = rng.choice(shapes).unwrap();
        let expected = canonical(list.iter().map(|&corner| vertices[corner]));
        for (mode, corners) in [(mode, order), (4, list)] {
            let (scene, _) = encode(&mut rng, &vertices, corners, mode).load();
            assert_eq!(drawn(first_mesh(&scene)), expected, "seed {seed}, mode {mode}");
        }
    }
}

#[test]
fn points_lines_strips_and_loops_become_lists() {
    let cases: [(u32, _, &[u32]); 4] = [
        (0, Topology::Points, &[0, 1, 2]),
        (1, Topology::Lines, &[0, 1]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2]),
    ];
    for (mode, topology, indices) in cases {
        let mut file = File::triangle();
        file.primitive()["mode"] = json!(mode);
        let (scene, _) = file.load();
        let mesh = scene.meshes.iter().next().unwrap().1;
        assert_eq!((mesh.data().topology, &mesh.data().indices[..]), (topology, indices));
        assert_eq!((mesh.triangle_count(), mesh.primitive_count()), (0, indices.len() / topology.corners()));
        assert_eq!(scene.bounds().max.x, 1.0);
    }
}

#[test]
fn signed_components_are_fractions_only_when_normalized() {
    let bytes = [-128i8, 127, 0].repeat(3).iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let shorts = [-32768i16, 32767, 0].repeat(3).iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    for (component_type, data, greatest) in [(5120, bytes, 127.0), (5122, shorts, 32767.0)] {
        for (normalized, expected) in [(true, [-1.0, 1.0, 0.0]), (false, [-greatest - 1.0, greatest, 0.0])] {
            let mut file = File::triangle();
            file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            file.json["accessors"][0] = json!({
                "bufferView": file.view(&data), "componentType": component_type, "normalized": normalized,
                "count": 3, "type": "VEC3",
            });
            assert_eq!(first_mesh(&file.load().0).positions, [Vec3::from(expected); 3]);
        }
    }
}

#[test]
fn rgb_vertex_colours_are_opaque_and_neither_decoded_nor_clamped() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["COLOR_0"] = json!(file.floats("VEC3", &[[0.5, 1.6, 0.0]; 3]));
    assert_eq!(first_mesh(&file.load().0).colors, [Vec4::new(0.5, 1.6, 0.0, 1.0); 3]);
}

#[test]
fn tangents_are_kept_only_if_finite_and_with_normals() {
    let kept = |x: f32, normals: bool| {
        let mut file = File::triangle();
        file.primitive()["attributes"]["TANGENT"] = json!(file.floats("VEC4", &[[x, 0.0, 0.0, -1.0]; 3]));
        if normals {
            file.primitive()["attributes"]["NORMAL"] = json!(file.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]));
        }
        first_mesh(&file.load().0).tangents.clone()
    };
    assert_eq!(kept(1.0, true), [Vec4::new(1.0, 0.0, 0.0, -1.0); 3]);
    assert!(kept(f32::NAN, true).is_empty() && kept(1.0, false).is_empty());
}

#[test]
fn a_primitive_keeps_only_its_part_of_a_shared_vertex_array() {
    let mut file = File::triangle();
    let positions = file.floats("VEC3", &(0..100u8).map(|x| [f32::from(x), 0.0, 0.0]).collect::<Vec<_>>());
    let indices = json!({"bufferView": file.view(&[90, 7, 50]), "componentType": 5121, "count": 3, "type": "SCALAR"});
    *file.primitive() = json!({"attributes": {"POSITION": positions}, "indices": file.push("accessors", indices)});
    let (scene, _) = file.load();
    assert_eq!(first_mesh(&scene).positions, [7.0, 50.0, 90.0].map(|x| Vec3::X * x));
    assert_eq!(first_mesh(&scene).indices, [2, 0, 1]);
}
