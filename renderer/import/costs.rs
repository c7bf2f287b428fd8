//! What each part of a model costs in memory, from its file to its picture.
//!
//! Each figure is the growth in peak resident memory of `antumbra render` over a file with very many of that part, all
//! in view of the camera and of two lights, rounded up. The device was lavapipe, where the device's memory and its
//! recorded commands are in the process too.

use glam::UVec2;

use super::limits::Cost;

/// A parsed JSON object, in an array that may have doubled. An empty node measures 470.
const OBJECT_BYTES: u64 = 1024;
/// Any other JSON value: 32, in an array that may have doubled.
const VALUE_BYTES: u64 = 64;
/// Its entry in the scene, the index and the shadow planner, and its placement in each pass: 1,000 to 1,350.
const INSTANCE_BYTES: u64 = 1536;
/// The renderer culls a mesh of more primitives than this in pieces, for each of which an instance has a box and runs.
const WHOLE_MESH_PRIMITIVES: u64 = 1024;
/// That, for each primitive of each instance: 0.65 where the pieces are full, which they need not be.
const PRIMITIVE_BYTES: u64 = 2;
/// The same where each piece is sorted for blending: 6.5.
const BLENDED_PRIMITIVE_BYTES: u64 = 12;
/// A blended instance shares no draw, and binds its material again for each side: 16,300.
const BLENDED_BYTES: u64 = 18 << 10;
/// A posed instance has a buffer, a dispatch and draws of its own: 3,300 more than another.
const POSED_BYTES: u64 = 8 << 10;
/// A joint is 64 in a pose, twice while that is replaced, and 48 in each of two frames. A morph weight is less.
const POSE_TERM_BYTES: u64 = 256;
/// A vertex on the device, whichever attributes it has.
const VERTEX_BYTES: u64 = 72;
/// An index on the device, and up to three in the mesh's levels of detail: two for its shape and one for its surface.
const INDEX_BYTES: u64 = 16;
/// A mesh's buffers, and its draws in each pass: 11,900.
const MESH_BYTES: u64 = 12 << 10;
/// A material's descriptors in each pass: 33,100.
const MATERIAL_BYTES: u64 = 36 << 10;
/// An image and its view, and the commands that make its mips: 16,300.
const IMAGE_BYTES: u64 = 18 << 10;
/// A light and the plans of its faces: 18,100 with their texels, which come out of the shadow budget.
const LIGHT_BYTES: u64 = 16 << 10;
/// RGBA8.
const TEXEL_BYTES: u64 = 4;

impl Cost {
    fn of(what: &'static str, count: u64, each: u64) -> Self {
        Self { what, bytes: count.saturating_mul(each), staged_bytes: 0 }
    }

    /// Parsing a text. Its braces and commas bound the number of its objects and values.
    pub fn of_json(text: &[u8]) -> Self {
        let count = |mark| text.iter().filter(|&&byte| byte == mark).count() as u64;
        Self::of("JSON elements", 1, count(b'{') * OBJECT_BYTES + count(b',') * VALUE_BYTES)
    }

    /// Decoded vertices, indices or keys. Each is copied once more, to the device or as it is gathered.
    pub fn of_accessors(bytes: u64) -> Self {
        Self::of("vertices and keys", 2, bytes)
    }

    /// A mesh, besides its accessors. `deformer_bytes` are those of its joints, weights and morph targets.
    pub fn of_mesh(vertices: u64, indices: u64, deformer_bytes: u64) -> Self {
        let on_device = vertices * VERTEX_BYTES + indices * INDEX_BYTES;
        // It is put together in a growing array, and then copied to the staging memory.
        let staged_bytes = 2 * (on_device + deformer_bytes);
        Self { what: "meshes", bytes: MESH_BYTES + on_device + indices * INDEX_BYTES, staged_bytes }
    }

    /// Decoded or baked images, as the scene holds them.
    pub fn of_images(size: UVec2, count: u64) -> Self {
        Self::of("images", count, size.as_u64vec2().element_product() * TEXEL_BYTES)
    }

    /// An image on the device, as sRGB or as linear. Its mips add a third, or as much again if it is one texel high.
    pub fn of_upload(size: UVec2) -> Self {
        let level = |level: u32| (size >> level).max(UVec2::ONE).as_u64vec2().element_product() * TEXEL_BYTES;
        let levels = (0..=size.max_element().max(1).ilog2()).map(level);
        Self { what: "images", bytes: IMAGE_BYTES + levels.sum::<u64>(), staged_bytes: level(0) }
    }

    pub fn of_material() -> Self {
        Self::of("materials", 1, MATERIAL_BYTES)
    }

    pub fn of_lights(count: u64) -> Self {
        Self::of("lights", count, LIGHT_BYTES)
    }

    /// Instances of a mesh of so many `primitives`, each with a copy of a name.
    pub fn of_instances(count: u64, primitives: u64, name_bytes: u64, is_blended: bool) -> Self {
        let (each, in_pieces) =
            (INSTANCE_BYTES + name_bytes, if primitives > WHOLE_MESH_PRIMITIVES { primitives } else { 0 });
        if is_blended {
            Self::of("blended instances", count, each + BLENDED_BYTES + in_pieces * BLENDED_PRIMITIVE_BYTES)
        } else {
            Self::of("instances", count, each + in_pieces * PRIMITIVE_BYTES)
        }
    }

    /// The joints and morph weights of posed instances, which have `terms` of them each.
    pub fn of_poses(count: u64, terms: u64) -> Self {
        Self::of("joints and morph weights", count, terms * POSE_TERM_BYTES)
    }

    /// The copy of its mesh's vertices that each posed instance keeps on the device.
    pub fn of_posed_vertices(count: u64, vertices: u64) -> Self {
        // The device's allocator leaves gaps between them: a vertex measures 75.
        Self::of("posed vertices", count, POSED_BYTES + vertices * (VERTEX_BYTES + VERTEX_BYTES / 8))
    }
}
