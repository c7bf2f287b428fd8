//! A square of pixels under the lights that reach it. A few rays find the penumbrae, and only those get many.

use glam::UVec2;

use super::geometry::Geometry;
use super::lamp::Lamp;
use super::surface::Surfaces;
use super::{around, index, pixels};
use crate::scene::Scene;
use crate::space::Aabb;

const SIDE: u32 = 32;
/// A pixel may be in a penumbra if the probes within this many pixels disagree.
const APRON: u32 = 4;
const PROBE_RAYS: u32 = 8;
/// If these all agree, it was only near one.
const CHECK_RAYS: u32 = 96;
/// For a pixel's only light. One of several gets fewer, as its noise counts for less.
const PENUMBRA_RAYS: f64 = 512.0;

/// A pixel's illuminance, summed over the lights.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub sent: f64,
    pub arrived: f64,
    /// The part of `sent` that is clear of terminators and rims.
    pub trusted: f64,
}

/// The pixels from `min` up to but not including `end`.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    min: UVec2,
    end: UVec2,
}

impl Tile {
    pub fn covering(size: UVec2) -> Vec<Self> {
        let tile = |at: UVec2| Self { min: at * SIDE, end: ((at + 1) * SIDE).min(size) };
        pixels(UVec2::ZERO, size.map(|side| side.div_ceil(SIDE))).map(tile).collect()
    }

    pub fn trace(self, scene: &Scene, geometry: &Geometry, surfaces: &Surfaces) -> Vec<(UVec2, Sum)> {
        let seen = pixels(self.min, self.end).filter_map(|pixel| surfaces.at(pixel));
        let bounds = Aabb::of_points(seen.map(|surface| surface.position));
        let lamps = scene.lights().map(|(_, light)| Lamp::new(light, scene.camera().position));
        let lamps = Vec::from_iter(lamps.filter(|lamp| lamp.reaches(&bounds)));
        let unshadowed = |pixel| {
            let mut sum = Sum::default();
            for arrival in surfaces.at(pixel).into_iter().flat_map(|at| lamps.iter().map(|lamp| lamp.arrival(at))) {
                sum.sent += arrival.lux;
                sum.trusted += if arrival.trusted { arrival.lux } else { 0.0 };
            }
            (pixel, sum)
        };
        let mut sums = Vec::from_iter(pixels(self.min, self.end).map(unshadowed));
        for lamp in &lamps {
            self.add_light(lamp, geometry, surfaces, &mut sums);
        }
        sums
    }

    fn add_light(self, lamp: &Lamp, geometry: &Geometry, surfaces: &Surfaces, sums: &mut [(UVec2, Sum)]) {
        let (apron, rays) = if lamp.is_soft() { (APRON, PROBE_RAYS) } else { (0, 1) };
        let (min, end) = (self.min.saturating_sub(UVec2::splat(apron)), (self.end + apron).min(surfaces.size));
        let probe = |pixel| {
            let surface = surfaces.at(pixel)?;
            let lux = lamp.arrival(surface).lux;
            (lux > 0.0).then(|| (surface, lux, lamp.visibility(geometry, surface, pixel, rays)))
        };
        let probes = Vec::from_iter(pixels(min, end).map(probe));
        let probe_at = |within: UVec2| probes[index(end - min, within)];
        let is_partial = |share: f64| share > 0.0 && share < 1.0;

        for (pixel, sum) in sums {
            let Some((surface, lux, mut visibility)) = probe_at(*pixel - min) else { continue };
            let mut near = around(end - min, *pixel - min, apron).filter_map(probe_at);
            let trace = |rays| lamp.visibility(geometry, surface, *pixel, rays);
            let rays = (PENUMBRA_RAYS * lux / sum.sent).max(PROBE_RAYS.into()) as u32;
            if is_partial(visibility) {
                visibility = trace(rays);
            } else if near.any(|(_, _, share)| share != visibility) {
                visibility = trace(rays.min(CHECK_RAYS));
                if is_partial(visibility) && rays > CHECK_RAYS {
                    visibility = trace(rays);
                }
            }
            sum.arrived += lux * (1.0 - f64::from(lamp.light.shadow_strength) * (1.0 - visibility));
        }
    }
}
