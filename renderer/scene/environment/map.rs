//! Equirectangular images, and how they are resized.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// An image of up to this many texels is made on the calling thread. The neutral environment is one, since a frame may
/// be the first to ask for it, under a lock, and a frame starts no thread.
const JOB_TEXELS: usize = 256 * 128;

/// An image twice as wide as it is high. Each texel's `w` is the weight of the colour summed in its `xyz`.
#[derive(Clone)]
pub(super) struct Map {
    pub width: usize,
    pub texels: Vec<Vec4>,
}

impl Map {
    /// Has `fill` write each row, given its number. Rows start as zero.
    pub fn from_rows(width: usize, fill: impl Fn(usize, &mut [Vec4]) + Sync) -> Self {
        let mut texels = vec![Vec4::ZERO; width * width / 2];
        if texels.len() <= JOB_TEXELS {
            texels.chunks_mut(width).enumerate().for_each(|(y, row)| fill(y, row));
        } else {
            texels.par_chunks_mut(width).with_min_len(JOB_TEXELS / width).enumerate().for_each(|(y, row)| fill(y, row));
        }
        Self { width, texels }
    }

    /// Averages an image of any shape, `from_width` texels wide, by solid angle. No light is lost or gained.
    pub fn averaged<T: Sync>(from: &[T], from_width: usize, width: usize, color: impl Fn(&T) -> Vec3 + Sync) -> Self {
        let columns: Vec<Vec<_>> = (0..width).map(|x| overlaps(x, width, from_width, |u| u).collect()).collect();
        let height_of = |v: f64| -(v * std::f64::consts::PI).cos();
        Self::from_rows(width, |y, row| {
            for (from_y, share_y) in overlaps(y, width / 2, from.len() / from_width, height_of) {
                let from = &from[from_y * from_width..];
                for (texel, columns) in row.iter_mut().zip(&columns) {
                    let sum: Vec3 = columns.iter().map(|&(x, share)| color(&from[x]) * share).sum();
                    *texel = (texel.truncate() + sum * share_y).extend(1.0);
                }
            }
        })
    }

    /// The image read bilinearly at another size.
    pub fn interpolated(&self, width: usize) -> Self {
        let place = |at: usize| (at as f32 + 0.5) * self.width as f32 / width as f32 - 0.5;
        Self::from_rows(width, |y, row| {
            let v = place(y).max(0.0);
            let [above, below] = [0, 1].map(|step| self.row((v as usize + step).min(self.height() - 1)));
            for (x, texel) in row.iter_mut().enumerate() {
                let u = place(x) + self.width as f32;
                let column = |x: usize| above[x % self.width].lerp(below[x % self.width], v.fract());
                *texel = column(u as usize).lerp(column(u as usize + 1), u - u as usize as f32);
            }
        })
    }

    pub fn height(&self) -> usize {
        self.width / 2
    }

    pub fn row(&self, y: usize) -> &[Vec4] {
        &self.texels[y * self.width..][..self.width]
    }

    /// The angle between neighbouring rows, and between neighbouring columns.
    pub fn step(&self) -> f32 {
        TAU / self.width as f32
    }

    /// The sine and cosine of a row's angle from straight up.
    pub fn latitude(&self, y: usize) -> (f32, f32) {
        ((y as f32 + 0.5) * self.step()).sin_cos()
    }

    /// That of each texel in a row.
    pub fn solid_angle(&self, y: usize) -> f32 {
        2.0 * self.latitude(y).0 * (self.step() / 2.0).sin() * self.step()
    }
}

/// The direction of each texel in a row of a map.
pub(super) fn directions(width: usize, y: usize) -> impl Iterator<Item = Vec3> {
    let angle = move |at: usize| (at as f32 + 0.5) * TAU / width as f32;
    let (across, up) = angle(y).sin_cos();
    (0..width).map(move |x| (angle(x) - PI).sin_cos()).map(move |(sin, cos)| Vec3::new(sin * across, up, -cos * across))
}

/// Which of `from_count` cells overlap cell `at` of `count`, each with its share by `measure`.
fn overlaps(
    at: usize,
    count: usize,
    from_count: usize,
    measure: impl Fn(f64) -> f64,
) -> impl Iterator<Item = (usize, f32)> {
    let [start, end] = [at, at + 1].map(|edge| measure(edge as f64 / count as f64));
    (at * from_count / count..((at + 1) * from_count).div_ceil(count)).map(move |from| {
        let [low, high] = [from, from + 1].map(|edge| measure(edge as f64 / from_count as f64).clamp(start, end));
        (from, ((high - low) / (end - start)) as f32)
    })
}
