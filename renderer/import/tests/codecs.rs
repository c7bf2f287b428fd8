//! Writes the compressed forms of meshes and images.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use image::ImageFormat;
use serde_json::{Value, json};

use super::file::{FLOAT, File, image};

/// An 8×8 KTX2 image of (200, 100, 50, 128) in ETC1S, in base64, as `basisu -ktx2` writes it.
pub const ETC1S: &str = "\
    q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAADwAAACkAAAAJAAAAMgAAAAAAAAAhgAAAAAAAABOAQAA\
    AAAAAAIAAAAAAAAAAAAAAAAAAAA8AAAAAAAAAAIAOACjAQIAAwMAAAAAAAAAAAAAAAA/AAAAAAAAAAAA/////0AAPw8AAAAAAAAAAP////8fAAAA\
    S1RYd3JpdGVyAEJhc2lzIFVuaXZlcnNhbCAxLjE1AAACAAEALgAAAAUAAAArAAAAAAAAAAAAAAAAAAAAAQAAAAEAAAABAAAAAcAEAAAAAAAAAgSY\
    GjAAAAAIwzQXoJYGABMAAAAAAAAIBGAKgAAAAAAAyQKuA1RVVVUFFMBEAAAAAAAAEkEAmAAAAAAAAEAQAiYCAAAAAACQNgLABIAAAAAAACIQAAIA";

/// A wavy square of `side` × `side` vertices: their positions, and its triangles' corners.
pub fn grid(side: u32) -> (Vec<[f32; 3]>, Vec<u32>) {
    let position = |at: u32| [at % side, at / side, at * at % 3].map(|value| value as f32);
    let cells = (0..side * (side - 1)).filter(|at| at % side < side - 1);
    let corners = cells.flat_map(|at| [at, at + 1, at + side, at + side, at + 1, at + side + 1]);
    ((0..side * side).map(position).collect(), corners.collect())
}

/// A KTX2 image of one UASTC block in a solid colour, stored in a Zstandard frame without compression.
pub fn uastc(rgba: [u8; 4]) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    let block = (SOLID_MODE | u128::from(u32::from_le_bytes(rgba)) << 5).to_le_bytes();
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 2];
    let places = [104, 44, 0, 0, 0, 0, 0, 0, 148, 0, 25, 0, 16, 0];
    let descriptor = [44, 0, 40 << 16 | 2, 0x02_01_a6, 0x03_03, 16, 0, 0x03_7f_00_00, 0, 0, u32::MAX];
    let words = [&header[..], &places, &descriptor].concat();
    let frame = b"\x28\xb5\x2f\xfd\x20\x10\x81\0\0";
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice::<u32, u8>(&words), frame, &block].concat()
}

impl File {
    /// A Draco primitive, a meshopt one, and a material with a WebP and a KTX2 image.
    pub fn compressed() -> Self {
        let (mut file, (positions, corners)) = (Self::triangle(), grid(4));
        let mut draco = file.draco(&positions, &corners, 7);
        draco["material"] = json!(0);
        let vertices = meshopt::encode_vertex_buffer(&positions).unwrap();
        let triangles = meshopt::encode_index_buffer(&corners, positions.len()).unwrap();
        let views = [
            file.meshopt(&vertices, json!({"mode": "ATTRIBUTES", "filter": "NONE", "count": 16, "byteStride": 12})),
            file.meshopt(&triangles, json!({"mode": "TRIANGLES", "count": corners.len(), "byteStride": 2})),
        ];
        let meshopt = json!({
            "attributes": {"POSITION": file.accessor(views[0], FLOAT, "VEC3", 16)},
            "indices": file.accessor(views[1], 5123, "SCALAR", corners.len()),
        });
        file.json["meshes"][0]["primitives"] = json!([draco, meshopt]);
        file.texture(&image(ImageFormat::WebP, [1, 2, 3]));
        file.texture(&uastc([4, 5, 6, 7]));
        file.json["textures"] = json!([
            {"extensions": {"EXT_texture_webp": {"source": 0}}},
            {"extensions": {"KHR_texture_basisu": {"source": 1}}, "source": 0},
        ]);
        file.push("materials", json!({"emissiveTexture": {"index": 0}, "occlusionTexture": {"index": 1}}));
        file.json["extensionsRequired"] =
            json!(["KHR_draco_mesh_compression", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_texture_basisu"]);
        file
    }

    /// Adds a view of meshopt data, whose fallback buffer does not exist.
    pub fn meshopt(&mut self, encoded: &[u8], mut extension: Value) -> usize {
        let view = self.view(encoded);
        let json = &mut self.json["bufferViews"][view];
        extension.as_object_mut().unwrap().append(json.as_object_mut().unwrap());
        *json = json!({"buffer": 1, "byteLength": 1, "extensions": {"EXT_meshopt_compression": extension}});
        view
    }

    /// Adds a Draco stream and returns its primitive. Each vertex's colour is 51 times its position, in bytes.
    pub fn draco(&mut self, positions: &[[f32; 3]], corners: &[u32], level: i32) -> Value {
        let colors: Vec<_> = positions.as_flattened().iter().map(|&value| value as u8 * 51).collect();
        let mut mesh = draco_core::Mesh::new();
        for (kind, data_type, bytes) in [
            (GeometryAttributeType::Position, DataType::Float32, bytemuck::cast_slice(positions)),
            (GeometryAttributeType::Color, DataType::Uint8, &colors[..]),
        ] {
            let mut attribute = PointAttribute::new();
            attribute.init(kind, 3, data_type, false, positions.len());
            attribute.buffer_mut().write(0, bytes);
            mesh.add_attribute(attribute);
        }
        mesh.set_num_faces(corners.len() / 3);
        mesh.set_faces_from_flat_indices(corners);
        let (mut encoder, mut options, mut stream) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
        options.set_compression_level(level);
        options.set_attribute_quantization(0, 16);
        encoder.set_mesh(mesh);
        encoder.encode(&options, &mut stream).unwrap();
        let extension = json!({"bufferView": self.view(stream.data()), "attributes": {"POSITION": 0, "COLOR_0": 1}});
        let mut declare = |component: u32, shape: &str, count: usize| {
            self.push("accessors", json!({"componentType": component, "type": shape, "count": count}))
        };
        json!({
            "attributes": {
                "POSITION": declare(FLOAT, "VEC3", positions.len()),
                "COLOR_0": declare(5121, "VEC3", positions.len()),
            },
            "indices": declare(5123, "SCALAR", corners.len()),
            "extensions": {"KHR_draco_mesh_compression": extension},
        })
    }
}
