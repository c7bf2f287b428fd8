//! Pictures that have been read back from the device.

use std::num::NonZeroU32;

use bytemuck::Pod;
use glam::{UVec2, Vec3, Vec4};

use crate::error::Result;
use crate::gpu::{Frame, Image, Pending};
use crate::scene::linear_from_srgb;

/// Pixels in rows, from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture<T> {
    /// Width and height.
    pub size: UVec2,
    /// Width times height of them.
    pub pixels: Vec<T>,
}

impl Picture<Vec4> {
    /// The mean of each square of `factor`×`factor` pixels, for a picture that was drawn that much too large. Pixels
    /// beyond the last whole square are left out.
    ///
    /// # Panics
    /// If there are fewer pixels than the size says.
    pub fn reduced(&self, factor: NonZeroU32) -> Self {
        self.means(factor, |pixel| pixel, |mean| mean)
    }
}

impl Picture<[u8; 4]> {
    /// The same for sRGB pixels, whose mean is taken in linear light. The result is opaque.
    pub fn reduced(&self, factor: NonZeroU32) -> Self {
        let light: [f32; 256] = std::array::from_fn(|code| linear_from_srgb(Vec3::splat(code as f32 / 255.0)).x);
        let bounds = Vec::from_iter(light.windows(2).map(|pair| pair[0].midpoint(pair[1])));
        let nearest_code = |mean: f32| bounds.partition_point(|&bound| bound < mean) as u8;
        let decode = |codes: [u8; 4]| Vec4::from(codes.map(|code| light[usize::from(code)]));
        self.means(factor, decode, |mean| mean.with_w(1.0).to_array().map(nearest_code))
    }
}

impl<T: Pod + Send> Picture<T> {
    fn means(&self, factor: NonZeroU32, decode: impl Fn(T) -> Vec4, encode: impl Fn(Vec4) -> T) -> Self {
        if factor.get() == 1 {
            return self.clone();
        }
        let (size, side, width) = (self.size / factor.get(), factor.get() as usize, self.size.x as usize);
        let mean = |x: usize, y: usize| {
            let square = (0..side).flat_map(|row| &self.pixels[(y * side + row) * width + x * side..][..side]);
            encode(square.map(|&pixel| decode(pixel)).sum::<Vec4>() / (side * side) as f32)
        };
        let places = (0..size.y as usize).flat_map(|y| (0..size.x as usize).map(move |x| (x, y)));
        Self { size, pixels: places.map(|(x, y)| mean(x, y)).collect() }
    }

    pub(crate) fn read(frame: &mut Frame, image: &Image) -> Result<Pending<Self>> {
        let (size, pixels) = (image.size(), frame.read_image(image)?);
        Ok(frame.later(move |finished| Ok(Self { size, pixels: finished.read(pixels) })))
    }
}
