//! Primitives in KHR_draco_mesh_compression.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use serde::Deserialize;

use super::accessor::Accessor;
use super::bytes::Bytes;
use super::document::{Document, Primitive, extension};
use super::error::{Locate, Result, contain, invalid, require};
use super::source::Source;

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

/// How many times its accessors' counts a stream may hold. Draco splits vertices at seams, and some exporters state
/// the counts from before that.
const SLACK: u64 = 2;

/// Where a primitive's stream is, and the number that each attribute has in it.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StreamKey {
    buffer_view: usize,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

impl StreamKey {
    pub fn of(primitive: &Primitive) -> Result<Option<Self>> {
        extension(primitive.extensions.as_ref(), EXTENSION)
    }
}

/// A stream that is yet to be decoded.
pub(super) struct Stream {
    key: StreamKey,
    bytes: Bytes,
    limits: DecodeLimits,
}

impl Stream {
    /// `vertices` and `triangles` are as the primitive's accessors state them.
    pub fn open(
        document: &Document,
        source: &mut Source,
        key: &StreamKey,
        vertices: u64,
        triangles: u64,
    ) -> Result<Self> {
        let bytes = source.view(document, key.buffer_view).within(EXTENSION)?;
        let value_bytes = SLACK * vertices * key.attributes.len() as u64 * size_of::<[f32; 4]>() as u64;
        // The values last only while one mesh is made, so the typical size is accounted, not the greatest.
        source.reserve_accessor_bytes(value_bytes / SLACK)?;
        let limits = DecodeLimits::default()
            .with_max_points(SLACK * vertices)
            .with_max_faces(SLACK * triangles)
            .with_max_decoded_bytes(value_bytes);
        Ok(Self { key: key.clone(), bytes, limits })
    }

    /// Fills each of `attributes` that the stream holds, and returns the corners of its triangles.
    pub fn decode(&self, attributes: &mut BTreeMap<Semantic, Accessor>) -> Result<Vec<u32>> {
        let mesh = contain(|| {
            let mut mesh = Mesh::new();
            MeshDecoder::new().decode(&mut DecoderBuffer::new(&self.bytes).with_limits(self.limits), &mut mesh)?;
            Ok(mesh)
        })?;
        require(mesh.num_points() as u64 <= self.limits.max_points, "it has more vertices than its accessors state")?;
        for (semantic, accessor) in attributes {
            let Some(&id) = self.key.attributes.get(&Checked::Valid(semantic.clone())) else { continue };
            let stored = mesh.attribute_by_unique_id(id).ok_or_else(|| invalid(format!("it has no attribute {id}")))?;
            let width = accessor.width();
            require(usize::from(stored.num_components()) == width, "an attribute's type differs from its accessor's")?;
            let integers = !matches!(stored.data_type(), DataType::Float32 | DataType::Float64);
            accessor.fill(stored.read_f32s(mesh.num_points(), width), integers);
        }
        Ok(mesh.faces().iter().flatten().map(|point| point.0).collect())
    }
}
