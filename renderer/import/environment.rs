//! Radiance and OpenEXR panoramas to environments.

use std::io::Cursor;
use std::path::Path;

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use image::error::DecodingError;
use image::{ImageDecoder, ImageError, ImageFormat};

use super::error::{Result, contain, invalid};
use super::images::check_size;
use super::limits::Budget;
use super::source;
use crate::scene::Environment;

/// Above what either format's compression reaches on a blank image.
const TEXELS_PER_BYTE: u64 = 1024;

/// What a sun that overflowed a half float is taken to be.
const GREATEST_HALF: f32 = 65504.0;

pub(super) fn load(path: &Path) -> Result<Environment> {
    let bytes = source::read(path)?;
    let (size, mut texels) = contain(|| match image::guess_format(&bytes) {
        Ok(ImageFormat::OpenExr) => {
            check_layers(&bytes)?;
            // It decodes into a buffer of its own first.
            decode(OpenExrDecoder::with_alpha_preference(Cursor::new(&*bytes), Some(false))?, bytes.len(), 2)
        }
        // Some writers put their own name after the `#?`.
        _ if bytes.starts_with(b"#?") => decode(HdrDecoder::new_nonstrict(&*bytes)?, bytes.len(), 1),
        _ => Err(invalid("it is neither a Radiance nor an OpenEXR image")),
    })?;
    // Lossy compression and resampling leave negative and undefined values around a sun.
    for texel in &mut texels {
        *texel = texel.map(|value| if value == f32::INFINITY { GREATEST_HALF } else { value.max(0.0) });
    }
    Ok(Environment::new(size.0, size.1, texels)?)
}

fn decode(decoder: impl ImageDecoder, file_bytes: usize, copies: u64) -> Result<((u32, u32), Vec<Vec3>)> {
    let size = decoder.dimensions();
    let count = check_size(size, file_bytes, TEXELS_PER_BYTE)?;
    Budget::panorama().reserve(count * size_of::<Vec3>() as u64 * copies, file_bytes as u64)?;
    let mut texels = vec![Vec3::ZERO; count as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut texels))?;
    Ok((size, texels))
}

/// An OpenEXR file's stored layers may be of any size, whatever that of the picture it shows.
fn check_layers(bytes: &[u8]) -> Result<()> {
    let meta = exr::meta::MetaData::read_from_buffered(bytes, false)
        .map_err(|error| ImageError::Decoding(DecodingError::new(ImageFormat::OpenExr.into(), error)))?;
    let mut budget = Budget::panorama();
    for header in &meta.headers {
        let side = |side: usize| u32::try_from(side).unwrap_or(u32::MAX);
        let count = check_size((side(header.layer_size.0), side(header.layer_size.1)), bytes.len(), TEXELS_PER_BYTE)?;
        budget.reserve(count.saturating_mul(header.channels.bytes_per_pixel as u64), bytes.len() as u64)?;
    }
    Ok(())
}
