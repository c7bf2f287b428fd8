//! Blurs surroundings by the GGX lobe that a surface seen head on reflects [Karis 2013, "Real Shading in Unreal
//! Engine 4"].
//!
//! Sampling the lobe would speckle a small sun, so every texel is summed. To make that cheap the lobe is cut into
//! rings, each twice as wide as the last and summed over an image half the size.

use std::f32::consts::FRAC_PI_2;

use super::map::Map;

/// The width of the last image, whose ring takes all that remains of the lobe.
pub(super) const COARSEST_WIDTH: usize = 32;

/// A ring fades out between these distances, in texels of its image, as the next one fades in.
const FADE_TEXELS: [f32; 2] = [2.0, 6.0];

/// The first of `pyramid`, blurred. Each image is half the size of the one before.
pub(super) fn blur(pyramid: &[Map], roughness: f32) -> Map {
    let inside = |map: Option<&Map>, angle: f32| {
        let t = ((FADE_TEXELS[1] - angle / map?.step()) / (FADE_TEXELS[1] - FADE_TEXELS[0])).clamp(0.0, 1.0);
        Some(t * t * (3.0 - 2.0 * t))
    };
    let rings = pyramid.iter().enumerate().rev().map(|(at, map)| {
        let (outer, inner) = ((map.width > COARSEST_WIDTH).then_some(map), pyramid[..at].last());
        let reach = outer.map_or(FRAC_PI_2, |map| FADE_TEXELS[1] * map.step());
        convolve(map, reach, |cosine| {
            let angle = cosine.acos();
            lobe(cosine, roughness) * (inside(outer, angle).unwrap_or(1.0) - inside(inner, angle).unwrap_or(0.0))
        })
    });
    let sum = rings.reduce(|coarse, mut fine| {
        fine.texels.iter_mut().zip(coarse.interpolated(fine.width).texels).for_each(|(fine, coarse)| *fine += coarse);
        fine
    });
    let mut sum = sum.expect("a pyramid has a level");
    sum.texels.iter_mut().for_each(|texel| *texel /= texel.w);
    sum
}

/// The weight, up to a factor, of light that arrives at this cosine to the normal.
pub(super) fn lobe(cosine: f32, roughness: f32) -> f32 {
    let half_cosine_squared = (1.0 + cosine) / 2.0;
    cosine.max(0.0) / (1.0 - half_cosine_squared + half_cosine_squared * roughness.powi(4)).powi(2)
}

/// Sums the texels within `reach` of each, weighted by `kernel` of the cosine between them. A whole row shares its
/// weights, as they depend only on latitudes and a difference of longitude.
fn convolve(map: &Map, reach: f32, kernel: impl Fn(f32) -> f32 + Sync) -> Map {
    let turns: Vec<_> = (0..map.width).map(|x| (x as f32 * map.step()).cos()).collect();
    let (rows, least_cosine) = ((reach / map.step()) as usize, reach.cos());
    Map::from_rows(map.width, |y, row| {
        let (sin, cos) = map.latitude(y);
        for from_y in y.saturating_sub(rows)..map.height().min(y + rows + 1) {
            let ((from_sin, from_cos), solid_angle) = (map.latitude(from_y), map.solid_angle(from_y));
            let cosines = turns.iter().map(|turn| (cos * from_cos + sin * from_sin * turn).min(1.0));
            for (shift, cosine) in cosines.enumerate().filter(|&(_, cosine)| cosine > least_cosine) {
                let weight = kernel(cosine).max(0.0) * solid_angle;
                let (wrapped, ahead) = map.row(from_y).split_at(shift);
                let (first, last) = row.split_at_mut(ahead.len());
                for (sums, texels) in [(first, ahead), (last, wrapped)] {
                    sums.iter_mut().zip(texels).for_each(|(sum, texel)| *sum += *texel * weight);
                }
            }
        }
    })
}
