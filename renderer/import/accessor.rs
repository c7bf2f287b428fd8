//! Typed arrays in buffers: interleaved, normalized or sparse.

use gltf::json;
use gltf::json::accessor::{ComponentType, Type};

use super::bytes::Bytes;
use super::document::{Document, item, valid};
use super::error::{Locate, Result, invalid, require};
use super::source::Source;

/// An accessor whose every element is known to lie inside its buffer.
#[derive(Clone)]
pub(super) struct Accessor {
    pub count: usize,
    /// Whether integers stand for fractions of their greatest value.
    pub normalized: bool,
    component: ComponentType,
    element_bytes: usize,
    /// The data and its stride. Without them, elements are zero.
    dense: Option<(Bytes, usize)>,
    /// The rows that differ from the dense data, ascending, and their packed elements.
    sparse: Option<(Vec<u32>, Bytes)>,
}

impl Accessor {
    /// Opens an accessor that must have one of `types`.
    pub fn open(document: &Document, source: &mut Source, index: usize, types: &[Type]) -> Result<Self> {
        Self::new(document, source, item(&document.accessors, "accessors", index)?, types).at("accessors", index)
    }

    /// Opens an accessor of vertex numbers.
    pub fn open_indices(document: &Document, source: &mut Source, index: usize) -> Result<Self> {
        let accessor = Self::open(document, source, index, &[Type::Scalar])?;
        let unsigned = matches!(accessor.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32);
        require(unsigned, "indices must be unsigned integers").at("accessors", index)?;
        Ok(accessor)
    }

    fn new(document: &Document, source: &mut Source, json: &json::Accessor, types: &[Type]) -> Result<Self> {
        let (component, shape) = (valid(json.component_type, "componentType")?.0, valid(json.type_, "type")?);
        if !types.contains(&shape) {
            return Err(invalid(format!("its type is {shape:?}, where one of {types:?} is needed")));
        }
        let count = u32::try_from(json.count.0).map_err(|_| invalid("its count must be under 2³²"))? as usize;
        let element_bytes = component.size() * shape.multiplicity();
        let mut accessor =
            Self { count, normalized: json.normalized, component, element_bytes, dense: None, sparse: None };
        if let Some(view) = json.buffer_view {
            let bytes = source.view(document, view.value())?;
            let stated = document.buffer_views[view.value()].byte_stride.map(|stride| stride.0);
            let stride = stated.filter(|&stride| stride != 0).unwrap_or(element_bytes);
            require((element_bytes..=252).contains(&stride), "its stride must be from an element's size to 252 bytes")?;
            let length = json.count.0.checked_sub(1).map_or(0, |last| last * stride as u64 + element_bytes as u64);
            accessor.dense = Some((bytes.part(json.byte_offset.unwrap_or_default().0, length, "buffer view")?, stride));
        }
        if let Some(sparse) = &json.sparse {
            accessor.sparse = Some(accessor.open_sparse(document, source, sparse).within("sparse")?);
        }
        Ok(accessor)
    }

    fn open_sparse(
        &self,
        document: &Document,
        source: &mut Source,
        json: &json::accessor::sparse::Sparse,
    ) -> Result<(Vec<u32>, Bytes)> {
        let (indices, values, count) = (&json.indices, &json.values, json.count.0);
        require(count <= self.count as u64, "it has more values than its accessor")?;
        let index_bytes = valid(indices.component_type, "componentType")?.0.size();
        let mut packed = |view: usize, offset: u64, size: usize| {
            source.view(document, view)?.part(offset, count * size as u64, "buffer view")
        };
        let rows = packed(indices.buffer_view.value(), indices.byte_offset.0, index_bytes)?;
        let elements = packed(values.buffer_view.value(), values.byte_offset.0, self.element_bytes)?;
        source.reserve_accessor_bytes(count * 4)?;
        let rows: Vec<_> = rows.chunks_exact(index_bytes).map(unsigned).collect();
        require(rows.is_sorted_by(|a, b| a < b), "its indices must increase")?;
        require(rows.last().is_none_or(|&last| (last as usize) < self.count), "an index is past the last element")?;
        Ok((rows, elements))
    }

    /// How many components an element has.
    pub fn width(&self) -> usize {
        self.element_bytes / self.component.size()
    }

    /// Replaces its elements with ones decoded elsewhere. If those were `integers`, its normalization applies.
    pub fn fill(&mut self, mut values: Vec<f32>, integers: bool) {
        if integers {
            values.iter_mut().for_each(|value| *value = self.scaled(*value));
        }
        let (count, element_bytes) = (values.len() / self.width(), self.width() * size_of::<f32>());
        let bytes: Vec<_> = values.into_iter().flat_map(f32::to_le_bytes).collect();
        let dense = Some((bytes.into(), element_bytes));
        *self = Self { count, normalized: false, component: ComponentType::F32, element_bytes, dense, sparse: None };
    }

    fn element(&self, row: u32) -> &[u8] {
        let replaced = self
            .sparse
            .as_ref()
            .and_then(|(rows, elements)| rows.binary_search(&row).ok().map(|at| &elements[at * self.element_bytes..]));
        let dense = || self.dense.as_ref().map(|(bytes, stride)| &bytes[row as usize * stride..]);
        &replaced.or_else(dense).unwrap_or(&[0; 64])[..self.element_bytes]
    }

    /// Every row's number.
    pub fn rows(&self) -> std::ops::Range<u32> {
        0..self.count as u32
    }

    /// A row of an accessor from [`Self::open_indices`].
    pub fn index(&self, row: u32) -> u32 {
        unsigned(self.element(row))
    }

    /// A row as floats. Components that the accessor lacks are 1, which makes an RGB colour opaque.
    pub fn floats<const N: usize>(&self, row: u32) -> [f32; N] {
        let mut floats = [1.0; N];
        for (float, bytes) in floats.iter_mut().zip(self.element(row).chunks_exact(self.component.size())) {
            *float = self.float(unsigned(bytes));
        }
        floats
    }

    fn float(&self, bits: u32) -> f32 {
        match self.component {
            ComponentType::F32 => f32::from_bits(bits),
            ComponentType::I8 => self.scaled(f32::from(bits as i8)),
            ComponentType::I16 => self.scaled(f32::from(bits as i16)),
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => self.scaled(bits as f32),
        }
    }

    /// What an integer stands for.
    fn scaled(&self, value: f32) -> f32 {
        let greatest = match self.component {
            ComponentType::F32 => return value,
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32767.0,
            ComponentType::U16 => 65535.0,
            ComponentType::U32 => u32::MAX as f32,
        };
        if self.normalized { (value / greatest).max(-1.0) } else { value }
    }
}

/// One component's bits.
fn unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => unreachable!("components have 1, 2 or 4 bytes"),
    }
}
