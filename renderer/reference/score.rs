//! How far a shadow mask is from the reference.

use glam::UVec2;

use super::{Reference, around, index, pixels};

/// A pixel is well inside the light, or the dark, if every scored pixel within this many is too.
const MARGIN: u32 = 2;
/// There, a mask that is off by more than this has a fault.
const TOLERANCE: f32 = 0.05;

/// A mask's figures over the scored pixels, as percentages. Each is 0 if no pixel counts towards it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The mean absolute difference.
    pub error: f64,
    /// The root of the mean squared difference, which punishes noise and misplaced edges.
    pub rmse: f64,
    /// Of the pixels that are fully lit for 2 pixels around, those that the mask has below 0.95.
    pub acne: f64,
    /// Of the pixels that are fully dark for 2 pixels around, those that the mask has above 0.05.
    pub leak: f64,
    /// The share of the picture that is scored.
    pub scored: f64,
}

impl Reference {
    /// Scores a mask. A NaN in a scored pixel makes the error NaN.
    ///
    /// # Panics
    /// If the mask has another number of pixels.
    pub fn score(&self, mask: &[f32]) -> Score {
        assert_eq!(mask.len(), self.visibility.len(), "the mask must be as large as the reference");
        let at = |pixel| index(self.size, pixel);
        let scored = pixels(UVec2::ZERO, self.size).filter(|&pixel| self.scored[at(pixel)]);
        let miss = |pixel| (mask[at(pixel)].clamp(0.0, 1.0) - self.visibility[at(pixel)]).abs();
        let faults = |level: f32| {
            let agrees = |pixel| !self.scored[at(pixel)] || self.visibility[at(pixel)] == level;
            let inside = scored.clone().filter(|&pixel| around(self.size, pixel, MARGIN).all(agrees));
            100.0 * mean(inside.map(|pixel| miss(pixel) > TOLERANCE))
        };
        Score {
            error: 100.0 * mean(scored.clone().map(miss)),
            rmse: 100.0 * mean(scored.clone().map(|pixel| miss(pixel).powi(2))).sqrt(),
            acne: faults(1.0),
            leak: faults(0.0),
            scored: 100.0 * mean(self.scored.iter().copied()),
        }
    }
}

fn mean(values: impl Iterator<Item = impl Into<f64>>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    sum / f64::max(count, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_count_only_well_inside_the_light_or_the_dark() {
        // Pixels 0 to 3 are well lit, and 8 to 10 well dark.
        let (visibility, scored) = (0..12).map(|x| (f32::from(x < 6), x < 11)).unzip();
        let reference = Reference { size: UVec2::new(12, 1), visibility, scored };
        let score = reference.score(&[0.9, 0.96, 1.0, 2.0, 0.5, 1.0, 0.0, 0.5, 0.0, 0.0, 0.07, f32::NAN]);
        assert!((score.error - 11.0).abs() < 1e-4, "{score:?}");
        assert_eq!((score.acne, score.leak.round()), (25.0, 33.0));
        assert_eq!(reference.coded()[5..], [65535, 1, 1, 1, 1, 1, 0]);
    }
}
