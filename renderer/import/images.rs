//! PNG and JPEG images to textures.

use std::io::Cursor;

use image::error::DecodingError;
use image::{ImageError, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::document::{Document, item, name};
use super::error::{Locate, Problem, Result, Warnings, invalid};
use super::source::{Bytes, Source};
use super::uri;
use crate::scene::Texture;

/// Deflate shrinks at most 1032 to 1, and a texel takes at least one bit before it.
const PNG_TEXELS_PER_BYTE: u64 = 1032 * 8;
/// Each 8×8 block takes at least one bit.
const JPEG_TEXELS_PER_BYTE: u64 = 64 * 8;

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// An image whose header has been read and found believable.
pub(super) struct EncodedImage {
    name: String,
    element: String,
    format: ImageFormat,
    size: (u32, u32),
    bytes: Bytes,
}

impl EncodedImage {
    /// `None` for an image in a format that only an extension allows.
    pub fn open(
        document: &Document,
        source: &mut Source,
        index: usize,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>> {
        let json = item(&document.images, "images", index)?;
        let bytes = match (&json.uri, json.buffer_view) {
            (Some(uri), _) => source.fetch(uri),
            (None, Some(view)) => source.view(document, view.value()),
            (None, None) => Err(invalid("it has neither a URI nor a buffer view")),
        }
        .at("images", index)?;
        let file = json.uri.as_deref().filter(|uri| !uri::is_data(uri));
        let element = file.map_or_else(|| format!("images[{index}]"), |file| format!("images[{index}], {file:?}"));
        let format = match image::guess_format(&bytes).ok() {
            Some(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            other if other == Some(ImageFormat::WebP) || bytes.starts_with(KTX2_SIGNATURE) => {
                warnings.add("KTX2 and WebP images are ignored");
                return Ok(None);
            }
            _ => return Err(invalid("it is neither a PNG nor a JPEG image")).within(element),
        };
        let size = read_size(&bytes, format, source).within(&element)?;
        let name = name(&json.name.clone().or(file.map(String::from)), "images", index);
        Ok(Some(Self { name, element, format, size, bytes }))
    }

    pub fn decode(&self) -> Result<Texture> {
        let rgba = if self.format == ImageFormat::Png { self.decode_png() } else { self.decode_jpeg() };
        Texture::new(&self.name, self.size.0, self.size.1, rgba.within(&self.element)?).within(&self.element)
    }

    fn decode_png(&self) -> Result<Vec<u8>> {
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), ImageFormat::Png);
        let mut limits = image::Limits::default();
        // The default, plus the texels at 16 bits a channel.
        limits.max_alloc = limits.max_alloc.map(|bytes| bytes + u64::from(self.size.0 * self.size.1) * 8);
        reader.limits(limits);
        Ok(reader.decode()?.into_rgba8().into_raw())
    }

    /// `image` wraps this same decoder, but has it paint over truncation and corruption.
    fn decode_jpeg(&self) -> Result<Vec<u8>> {
        let corrupt = |error| ImageError::Decoding(DecodingError::new(ImageFormat::Jpeg.into(), error));
        let options = DecoderOptions::default()
            .set_strict_mode(true)
            .set_max_width(self.size.0 as usize)
            .set_max_height(self.size.1 as usize);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(&*self.bytes), options);
        decoder.decode_headers().map_err(corrupt)?;
        // It writes RGBA directly from every colour space but RGB.
        if decoder.input_colorspace() == Some(ColorSpace::RGB) {
            let rgb = decoder.decode().map_err(corrupt)?;
            return Ok(rgb.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect());
        }
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::RGBA));
        Ok(decoder.decode().map_err(corrupt)?)
    }
}

fn read_size(bytes: &[u8], format: ImageFormat, source: &mut Source) -> Result<(u32, u32)> {
    let (width, height) = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions()?;
    if width.max(height) > Texture::MAX_SIDE {
        let problem = format!("it is {width}×{height} texels, and the limit is {} a side", Texture::MAX_SIDE);
        return Err(Problem::TooLarge(problem).into());
    }
    let texels = u64::from(width * height);
    let texels_per_byte = if format == ImageFormat::Png { PNG_TEXELS_PER_BYTE } else { JPEG_TEXELS_PER_BYTE };
    if texels > bytes.len() as u64 * texels_per_byte {
        return Err(invalid(format!("its {} bytes cannot hold {width}×{height} texels", bytes.len())));
    }
    source.reserve_texel_bytes(texels * 4)?;
    Ok((width, height))
}
