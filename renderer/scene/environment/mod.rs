//! Light from the surroundings, prepared for diffuse and glossy reflection.

mod irradiance;
mod map;
mod prefilter;
#[cfg(test)]
mod tests;

use std::fmt;

use glam::{UVec2, Vec3, Vec4};

use super::instance::WORLD_LIMIT;
use super::{Result, Texture, check, is_amount};
use map::Map;

const LEVELS: usize = crate::shaders::ENVIRONMENT_LEVELS as usize;
const LEAST_WIDTH: usize = 256;
const GREATEST_WIDTH: usize = 1024;
const IRRADIANCE_WIDTH: usize = 128;

/// The studio's key, fill, rim and top panels: where each is, its angular radius and its luminance.
const PANELS: [(Vec3, f32, f32); 4] = [
    (Vec3::new(-0.6, 0.6, 0.55), 0.45, 4.6),
    (Vec3::new(0.85, 0.2, 0.5), 0.5, 1.6),
    (Vec3::new(0.3, 0.45, -0.85), 0.35, 3.0),
    (Vec3::Y, 0.4, 1.6),
];

/// The luminance that arrives from each direction, in cd/m², as if from infinitely far away.
#[derive(Clone)]
pub struct Environment {
    size: UVec2,
    irradiance: [Vec3; 9],
    levels: Vec<Vec<Vec4>>,
    /// The level that is seen as the background.
    pub(crate) backdrop: u32,
}

impl Environment {
    /// Takes an equirectangular image, top row first, and filters it on all cores. Direction `d` is at
    /// `u = 0.5 + atan2(d.x, -d.z) / 2π` and `v = acos(d.y) / π`. Detail finer than 1024×512 is averaged.
    pub fn new(width: u32, height: u32, rgb: Vec<Vec3>) -> Result<Self> {
        let is_luminance = |texel: &Vec3| is_amount(*texel) && texel.max_element() <= WORLD_LIMIT as f32;
        let rules = [
            (
                [width, height].iter().all(|side| (1..=Texture::MAX_SIDE).contains(side)),
                "each side must be from 1 to 16384 texels",
            ),
            (rgb.len() as u64 == u64::from(width) * u64::from(height), "it needs one colour for each texel"),
            (rgb.iter().all(is_luminance), "its colours must be from 0 to 1e15"),
        ];
        check("scene", "environment", &rules)?;
        let kept_width = (width as usize).next_power_of_two().clamp(LEAST_WIDTH, GREATEST_WIDTH);
        Ok(Self::filter(Map::averaged(&rgb, width as usize, kept_width, |&texel| texel)))
    }

    /// A soft grey studio with a few broad panels. Its mean luminance is about 1. As a background it is blurred.
    pub fn neutral() -> Self {
        let panels = PANELS.map(|(towards, radius, luminance)| (towards.normalize(), 1.0 - radius.cos(), luminance));
        let studio = Self::filter(Map::from_rows(LEAST_WIDTH, |y, row| {
            for (texel, direction) in row.iter_mut().zip(map::directions(LEAST_WIDTH, y)) {
                let glow = panels.iter().map(|&(towards, rim, luminance)| {
                    let t = (1.5 - (1.0 - direction.dot(towards)) / rim).clamp(0.0, 1.0);
                    luminance * t * t * (3.0 - 2.0 * t)
                });
                let walls = 0.52 + 0.25 * direction.y;
                *texel = Vec3::splat(walls + glow.sum::<f32>()).extend(1.0);
            }
        }));
        Self { backdrop: 3, ..studio }
    }

    fn filter(sharp: Map) -> Self {
        let width = sharp.width;
        let halve = |map: &Map| {
            (map.width > prefilter::COARSEST_WIDTH)
                .then(|| Map::averaged(&map.texels, map.width, map.width / 2, |texel| texel.truncate()))
        };
        let pyramid: Vec<_> = std::iter::successors(Some(sharp), halve).collect();
        let level = |level: usize| {
            if level == 0 {
                return pyramid[0].texels.clone();
            }
            let roughness = level as f32 / (LEVELS - 1) as f32;
            let blurred = prefilter::blur(&pyramid[level.min(pyramid.len() - 1)..], roughness);
            if blurred.width == width >> level { blurred.texels } else { blurred.interpolated(width >> level).texels }
        };
        Self {
            size: UVec2::new(width as u32, width as u32 / 2),
            irradiance: irradiance::project(&pyramid[(width / IRRADIANCE_WIDTH).ilog2() as usize]),
            levels: (0..LEVELS).map(level).collect(),
            backdrop: 0,
        }
    }

    /// `c`, such that irradiance over π at the unit normal (x, y, z) is
    /// c₀ + c₁y + c₂z + c₃x + c₄xy + c₅yz + c₆(3z² − 1) + c₇xz + c₈(x² − y²).
    pub(crate) fn irradiance(&self) -> [Vec3; 9] {
        self.irradiance
    }

    /// A chain of six mip levels, with an alpha of 1. Level `i` is what a roughness of `i / 5` reflects.
    pub(crate) fn levels(&self) -> &[Vec<Vec4>] {
        &self.levels
    }

    /// That of the first level.
    pub(crate) fn size(&self) -> UVec2 {
        self.size
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mean = self.irradiance[0];
        formatter.debug_struct("Environment").field("size", &self.size).field("mean", &mean).finish_non_exhaustive()
    }
}
