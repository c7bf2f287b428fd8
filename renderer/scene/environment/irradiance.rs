//! Diffuse light as nine spherical harmonics [Ramamoorthi and Hanrahan 2001, "An Efficient Representation for
//! Irradiance Environment Maps"].

use std::f32::consts::PI;

use glam::Vec3;

use super::map::{Map, directions};

/// Times 1/π: each polynomial's squared normalization, times its band's share of the cosine lobe (1, 2/3 and 1/4).
const SCALES: [f32; 9] = [0.25, 0.5, 0.5, 0.5, 15.0 / 16.0, 15.0 / 16.0, 5.0 / 64.0, 15.0 / 16.0, 15.0 / 64.0];

/// One bright point gives 1 + 2aμ + ⅝b(3μ² − 1) times its mean at cosine μ, where a and b scale bands 1 and 2.
/// These keep that, and so any sum of such points, above [`FLOOR`].
const WINDOW: [f32; 9] = [1.0, 0.86, 0.86, 0.86, 0.8, 0.8, 0.8, 0.8, 0.8];

/// The least share of the mean in any direction that is tried: room for the dips between them.
const FLOOR: f32 = 0.005;

fn polynomials(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y]
}

/// Irradiance over π.
pub(super) fn evaluate(coefficients: &[Vec3; 9], normal: Vec3) -> Vec3 {
    coefficients.iter().zip(polynomials(normal)).map(|(coefficient, term)| coefficient * term).sum()
}

/// The coefficients, with only as much of the window as keeps them from ringing below zero.
pub(super) fn project(map: &Map) -> [Vec3; 9] {
    let mut plain = [Vec3::ZERO; 9];
    for y in 0..map.height() {
        let weight = map.solid_angle(y) / PI;
        for (texel, direction) in map.row(y).iter().zip(directions(map.width, y)) {
            for ((sum, term), scale) in plain.iter_mut().zip(polynomials(direction)).zip(SCALES) {
                *sum += texel.truncate() * (term * scale * weight);
            }
        }
    }
    let windowed = |share: f32| std::array::from_fn(|at| plain[at].lerp(plain[at] * WINDOW[at], share));
    let (full, mut share) = (windowed(1.0), 0f32);
    for normal in (0..map.height()).flat_map(|y| directions(map.width, y)) {
        let value = evaluate(&plain, normal);
        let lack = plain[0] * FLOOR - value;
        if lack.max_element() > 0.0 {
            let gain = (evaluate(&full, normal) - value).max(lack);
            share = share.max(Vec3::select(lack.cmpgt(Vec3::ZERO), lack / gain, Vec3::ZERO).max_element());
        }
    }
    windowed(share)
}
