//! Shadows by ray tracing on the CPU, and the score of a shadow mask against them.
//!
//! Visibility is the share of a light's sphere or disc that a point sees, out of the part above its horizon, each
//! direction weighted by its cosine. Penumbra limits and normal textures play no part.
//!
//! ```
//! use antumbra::{demo::Demo, glam::UVec2, reference::Reference};
//!
//! let reference = Reference::trace(&Demo::lanterns().scene, UVec2::new(16, 9), |_| ());
//! let no_shadows = vec![1.0; 16 * 9];
//! assert!(reference.score(&no_shadows).error > 1.0);
//! ```

mod cutout;
mod geometry;
mod lamp;
mod pose;
mod score;
mod shape;
mod surface;
mod tile;

use glam::UVec2;
use rayon::prelude::*;

use crate::scene::Scene;
use geometry::Geometry;
pub use score::Score;
use surface::Surfaces;
use tile::{Sum, Tile};

/// The steps that visibility is rounded to, so that a trace of a faint light leaves a pixel fully lit or dark.
const LEVELS: f64 = 1023.0;
/// A pixel is scored if more than this share of its light is clear of terminators and rims.
const TRUSTED: f64 = 0.8;

/// What [`DebugView::Shadow`](crate::DebugView::Shadow) should show. Pixels are in rows, from the top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reference {
    /// Width and height.
    pub size: UVec2,
    /// The share of the light that arrives, each light weighted by the illuminance it would give; 1 where there is
    /// no light.
    pub visibility: Vec<f32>,
    /// False for the sky, silhouettes, creases, grazing light and the rim of a range or a cone, where a rasterizer
    /// and a ray tracer may rightly differ.
    pub scored: Vec<bool>,
}

impl Reference {
    /// Traces the scene's camera on all cores, with the same result each time. `progress` is told how many more
    /// pixels are done.
    pub fn trace(scene: &Scene, size: UVec2, progress: impl Fn(u64) + Sync) -> Self {
        let geometry = Geometry::new(scene);
        let surfaces = Surfaces::trace(&geometry, scene.camera(), size);
        let trace_tile = |tile: Tile| {
            let sums = tile.trace(scene, &geometry, &surfaces);
            progress(sums.len() as u64);
            sums
        };
        let tiles: Vec<_> = Tile::covering(size).into_par_iter().with_max_len(1).map(trace_tile).collect();

        let count = size.x as usize * size.y as usize;
        let mut reference = Self { size, visibility: vec![1.0; count], scored: vec![false; count] };
        for (pixel, Sum { sent, arrived, trusted }) in tiles.into_iter().flatten().filter(|(_, sum)| sum.sent > 0.0) {
            let at = index(size, pixel);
            reference.visibility[at] = ((arrived / sent * LEVELS).round() / LEVELS) as f32;
            reference.scored[at] = trusted > TRUSTED * sent && surfaces.is_smooth(pixel);
        }
        reference
    }

    /// For a 16-bit grey image: 0 where a pixel is not scored, else 1 + 65534 × visibility.
    pub fn coded(&self) -> Vec<u16> {
        let code =
            |(&visibility, &scored): (&f32, _)| if scored { 1 + (visibility * 65534.0).round() as u16 } else { 0 };
        self.visibility.iter().zip(&self.scored).map(code).collect()
    }
}

fn index(size: UVec2, pixel: UVec2) -> usize {
    pixel.y as usize * size.x as usize + pixel.x as usize
}

/// The pixels from `min` up to but not including `end`, in rows.
fn pixels(min: UVec2, end: UVec2) -> impl Iterator<Item = UVec2> + Clone {
    (min.y..end.y).flat_map(move |y| (min.x..end.x).map(move |x| UVec2::new(x, y)))
}

/// The pixels of an image within `reach` of one, along both axes.
fn around(size: UVec2, pixel: UVec2, reach: u32) -> impl Iterator<Item = UVec2> + Clone {
    pixels(pixel.saturating_sub(UVec2::splat(reach)), (pixel + reach + 1).min(size))
}
