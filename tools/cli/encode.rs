//! Pictures as the bytes of PNG and EXR files.

use std::io::Cursor;
use std::path::PathBuf;

use antumbra::Picture;
use antumbra::glam::{UVec2, Vec4};
use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

/// Parses the name of a file that is to have one of `formats`.
pub fn path_of(formats: &'static [ImageFormat]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        if ImageFormat::from_path(&path).is_ok_and(|format| formats.contains(&format)) {
            return Ok(path);
        }
        let extensions: Vec<_> = formats.iter().map(|format| format.extensions_str()[0]).collect();
        Err(format!("the name must end in .{}", extensions.join(" or .")))
    })
}

/// An 8-bit PNG of sRGB pixels, less their alpha.
pub fn display_png(picture: &Picture<[u8; 4]>) -> Result<Vec<u8>> {
    let rgb: Vec<u8> = picture.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    png(&rgb, picture.size, ExtendedColorType::Rgb8)
}

/// An 8-bit PNG of colours from 0 to 1, with no transfer function.
pub fn debug_png(picture: &Picture<Vec4>) -> Result<Vec<u8>> {
    let bytes = |pixel: &Vec4| (pixel.truncate() * 255.0).round().as_u8vec3().to_array();
    png(&picture.pixels.iter().flat_map(bytes).collect::<Vec<_>>(), picture.size, ExtendedColorType::Rgb8)
}

/// A 16-bit grey PNG of the red channel, with no transfer function.
pub fn mask_png(picture: &Picture<Vec4>) -> Result<Vec<u8>> {
    let grey: Vec<u16> = picture.pixels.iter().map(|pixel| (pixel.x * 65535.0).round() as u16).collect();
    grey_png(&grey, picture.size)
}

/// A 16-bit grey PNG.
pub fn grey_png(grey: &[u16], size: UVec2) -> Result<Vec<u8>> {
    png(bytemuck::cast_slice(grey), size, ExtendedColorType::L16)
}

/// An EXR of 32-bit float RGB.
pub fn exr(picture: &Picture<Vec4>) -> Result<Vec<u8>> {
    let rgb: Vec<_> = picture.pixels.iter().map(|pixel| pixel.truncate()).collect();
    let (samples, UVec2 { x, y }) = (bytemuck::cast_slice(&rgb), picture.size);
    let mut file = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut file, samples, x, y, ExtendedColorType::Rgb32F, ImageFormat::OpenExr)?;
    Ok(file.into_inner())
}

fn png(samples: &[u8], size: UVec2, color: ExtendedColorType) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive);
    encoder.write_image(samples, size.x, size.y, color)?;
    Ok(file)
}
