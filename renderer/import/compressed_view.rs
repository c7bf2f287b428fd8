//! Buffer views in EXT_meshopt_compression or KHR_meshopt_compression.

use bytemuck::{cast_slice, cast_slice_mut};
use serde::Deserialize;

use super::error::{Result, require};

/// The longest element that the codec takes.
const STRIDE_BYTES: usize = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CompressedView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: u32,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl CompressedView {
    pub fn decoded_bytes(&self) -> u64 {
        u64::from(self.count) * u64::from(self.byte_stride)
    }

    /// The codec aborts on a stride or a count that breaks the extension's rules, so they are checked here.
    pub fn decode(&self, encoded: &[u8]) -> Result<Vec<u8>> {
        let (count, stride) = (self.count as usize, self.byte_stride as usize);
        let fits = match (self.mode, self.filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => {
                (4..=STRIDE_BYTES).contains(&stride) && stride.is_multiple_of(4)
            }
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (_, filter) => filter == Filter::None && matches!(stride, 2 | 4),
        };
        require(fits, "its mode, filter and stride do not go together")?;
        require(self.mode != Mode::Triangles || count.is_multiple_of(3), "it needs three indices for each triangle")?;
        Ok(match (self.mode, stride) {
            (Mode::Triangles, 2) => cast_slice(&meshopt::decode_index_buffer::<u16>(encoded, count)?).to_vec(),
            (Mode::Triangles, _) => cast_slice(&meshopt::decode_index_buffer::<u32>(encoded, count)?).to_vec(),
            (Mode::Indices, 2) => cast_slice(&meshopt::decode_index_sequence::<u16>(encoded, count)?).to_vec(),
            (Mode::Indices, _) => cast_slice(&meshopt::decode_index_sequence::<u32>(encoded, count)?).to_vec(),
            (Mode::Attributes, _) => {
                let mut words = ATTRIBUTE_DECODERS[stride / 4 - 1](encoded, count)?;
                self.unfilter(&mut words);
                cast_slice(&words).to_vec()
            }
        })
    }

    fn unfilter(&self, words: &mut [u32]) {
        match (self.filter, self.byte_stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
            (Filter::Octahedral, _) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
            (Filter::Quaternion, _) => meshopt::decode_filter_quat(cast_slice_mut(words)),
            (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
            (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
            (Filter::Color, _) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        }
    }
}

/// Arrays have a default only up to 32 items.
#[derive(Clone)]
#[repr(transparent)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn decode_attributes<const WORDS: usize>(encoded: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    Ok(meshopt::decode_vertex_buffer::<Element<WORDS>>(encoded, count)?
        .into_iter()
        .flat_map(|element| element.0)
        .collect())
}

macro_rules! attribute_decoders {
    ($($words:literal)*) => { [$(decode_attributes::<$words>),*] };
}

type Decoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

/// One for each stride, which the crate takes as a type.
const ATTRIBUTE_DECODERS: [Decoder; STRIDE_BYTES / 4] = attribute_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
