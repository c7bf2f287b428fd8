//! KTX2 images, as KHR_texture_basisu allows them.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use ktx2::ColorModel;

use super::error::{Problem, Result, invalid, require};

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

const UASTC_BLOCK_BYTES: u64 = 16;

/// The image's size. The transcoder allocates what the header claims, so the claims are checked here.
pub(super) fn read_size(bytes: &[u8]) -> Result<(u32, u32)> {
    let reader = ktx2::Reader::new(bytes)?;
    let header = reader.header();
    let is_flat = header.pixel_depth == 0 && header.layer_count <= 1 && header.face_count == 1;
    if !is_flat || !matches!(reader.color_model(), Some(ColorModel::ETC1S | ColorModel::UASTC)) {
        return Err(Problem::Unsupported("a KTX2 image must be one 2D picture in ETC1S or UASTC".into()).into());
    }
    let blocks = u64::from(header.pixel_width.div_ceil(4)) * u64::from(header.pixel_height.div_ceil(4));
    let believable = reader.levels().all(|level| level.uncompressed_byte_length / UASTC_BLOCK_BYTES <= blocks);
    require(believable, "a level claims more bytes than its texels need")?;
    Ok((header.pixel_width, header.pixel_height))
}

/// The first level's RGBA texels.
pub(super) fn decode(bytes: &[u8]) -> Result<Vec<u8>> {
    // The crate reports most corruption as a feature that it lacks, so its reason would mislead.
    (Transcoder::new(bytes).and_then(|image| image.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)))
        .map_err(|_| invalid("its Basis Universal data is corrupt"))
}
