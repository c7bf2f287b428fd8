//! PNG, JPEG, WebP and KTX2 images to textures.

use std::io::Cursor;

use glam::UVec2;
use image::error::DecodingError;
use image::{ImageError, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::bytes::Bytes;
use super::document::{Document, item, name};
use super::error::{Locate, Problem, Result, contain, invalid};
use super::folders::Purpose;
use super::limits::Cost;
use super::source::Source;
use super::{ktx, uri};
use crate::scene::Texture;

/// Deflate shrinks at most 1032 to 1, and a texel takes at least one bit before it.
const PNG_TEXELS_PER_BYTE: u64 = 1032 * 8;
/// Each 8×8 block takes at least one bit.
const JPEG_TEXELS_PER_BYTE: u64 = 64 * 8;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Jpeg,
    WebP,
    Ktx2,
}

/// An image whose header has been read and found believable.
pub(super) struct EncodedImage {
    name: String,
    element: String,
    format: Format,
    size: (u32, u32),
    bytes: Bytes,
}

impl EncodedImage {
    pub fn open(document: &Document, source: &mut Source, index: usize) -> Result<Self> {
        let json = item(&document.images, "images", index)?;
        let bytes = match (&json.uri, json.buffer_view) {
            (Some(uri), _) => source.fetch(uri, Purpose::Image),
            (None, Some(view)) => source.view(document, view.value()),
            (None, None) => Err(invalid("it has neither a URI nor a buffer view")),
        }
        .at("images", index)?;
        let file = json.uri.as_deref().filter(|uri| !uri::is_data(uri));
        let element = file.map_or_else(|| format!("images[{index}]"), |file| format!("images[{index}], \"{file}\""));
        let format = match image::guess_format(&bytes) {
            Ok(ImageFormat::Png) => Format::Png,
            Ok(ImageFormat::Jpeg) => Format::Jpeg,
            Ok(ImageFormat::WebP) => Format::WebP,
            _ if bytes.starts_with(ktx::SIGNATURE) => Format::Ktx2,
            _ => return Err(invalid("it is not a PNG, JPEG, WebP or KTX2 image")).within(element),
        };
        let size = contain(|| read_size(&bytes, format, source)).within(&element)?;
        let name = name(&json.name.clone().or(file.map(String::from)), "images", index);
        Ok(Self { name, element, format, size, bytes })
    }

    pub fn size(&self) -> UVec2 {
        self.size.into()
    }

    pub fn decode(&self) -> Result<Texture> {
        let rgba = contain(|| match self.format {
            Format::Png => self.decode_as(ImageFormat::Png),
            Format::Jpeg => self.decode_jpeg(),
            Format::WebP => self.decode_as(ImageFormat::WebP),
            Format::Ktx2 => ktx::decode(&self.bytes),
        });
        Texture::new(&self.name, self.size.0, self.size.1, rgba.within(&self.element)?).within(&self.element)
    }

    fn decode_as(&self, format: ImageFormat) -> Result<Vec<u8>> {
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), format);
        let mut limits = image::Limits::default();
        // The default, plus the texels at 16 bits a channel.
        limits.max_alloc = limits.max_alloc.map(|bytes| bytes + u64::from(self.size.0 * self.size.1) * 8);
        reader.limits(limits);
        Ok(reader.decode()?.into_rgba8().into_raw())
    }

    /// `image` wraps this same decoder, but has it paint over truncation and corruption.
    fn decode_jpeg(&self) -> Result<Vec<u8>> {
        let corrupt = |error| ImageError::Decoding(DecodingError::new(ImageFormat::Jpeg.into(), error));
        let (width, height) = (self.size.0 as usize, self.size.1 as usize);
        let lenient = DecoderOptions::default().set_strict_mode(false).set_max_width(width).set_max_height(height);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(&*self.bytes), lenient);
        decoder.decode_headers().map_err(corrupt)?;
        // Stray bytes between headers are common, and lose nothing. Those among the texels do.
        let options = lenient.set_strict_mode(true);
        decoder.set_options(options);
        // It writes RGBA directly from every colour space but RGB.
        if decoder.input_colorspace() == Some(ColorSpace::RGB) {
            let rgb = decoder.decode().map_err(corrupt)?;
            return Ok(rgb.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect());
        }
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::RGBA));
        Ok(decoder.decode().map_err(corrupt)?)
    }
}

fn read_size(bytes: &[u8], format: Format, source: &mut Source) -> Result<(u32, u32)> {
    let dimensions = |format| ImageReader::with_format(Cursor::new(bytes), format).into_dimensions();
    let (size, texels_per_byte) = match format {
        Format::Png => (dimensions(ImageFormat::Png)?, PNG_TEXELS_PER_BYTE),
        Format::Jpeg => (dimensions(ImageFormat::Jpeg)?, JPEG_TEXELS_PER_BYTE),
        // These two can hold a blank image of any size in a few bytes.
        Format::WebP => (dimensions(ImageFormat::WebP)?, u64::MAX),
        Format::Ktx2 => (ktx::read_size(bytes)?, u64::MAX),
    };
    check_size(size, bytes.len(), texels_per_byte)?;
    source.reserve(Cost::of_images(size.into(), 1))?;
    Ok(size)
}

/// How many texels an image of so many `bytes` has, if its size is allowed and believable.
pub(super) fn check_size((width, height): (u32, u32), bytes: usize, texels_per_byte: u64) -> Result<u64> {
    if width.max(height) > Texture::MAX_SIDE {
        let problem = format!("it is {width}×{height} texels, and the limit is {} a side", Texture::MAX_SIDE);
        return Err(Problem::TooLarge(problem).into());
    }
    let texels = u64::from(width * height);
    if texels > texels_per_byte.saturating_mul(bytes as u64) {
        return Err(invalid(format!("its {bytes} bytes cannot hold {width}×{height} texels")));
    }
    Ok(texels)
}
