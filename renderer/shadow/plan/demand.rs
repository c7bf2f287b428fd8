//! How many texels each face deserves, from the boxes of the visible receivers.
//!
//! A coarse face misplaces shadow edges by a texel, so its error is the sum, over the pixels that it serves, of the
//! texel's size in pixels times the square of the light's share of the pixel (the errors of several lights
//! partly cancel). That falls as 1 / side, while its cost grows as
//! side². The total is least when each side is in proportion to the cube root of that sum.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use super::lens::{Optics, Tangents, faces_in};
use super::slots::SMALLEST;
use super::source::Source;
use crate::atlas::Window;
use crate::scene::Viewpoint;
use crate::shaders::LightData;
use crate::space::{Aabb, Bvh, Frustum};

/// Sets the balance of error and cost.
const SIDE_PER_ROOT: f32 = 2.5;
/// Where its neighbours are in shadow, a weak light is all that there is to see.
const LEAST_SHARE: f32 = 0.05;
/// No face needs more texels than this to a pixel, along each axis.
const TEXELS_PER_PIXEL: f32 = 2.0;
/// A box with fewer pixels than this is not divided, which bounds the work by the size of the picture.
const SMALL_PIXELS: f32 = 1024.0;

/// Directions are too coarse for texels narrower than the inverse of this.
const MOST_PIXELS_PER_TANGENT: f32 = 131_072.0;
/// The same for a sun, whose tangents are all small.
const MOST_PIXELS_PER_SUN_TANGENT: f32 = 32.0 * MOST_PIXELS_PER_TANGENT;
/// Each cascade serves pixels up to this many times the size of those of the one before.
const CASCADE_STEP: f32 = 3.0;
/// Doubles a cascade's side, as a sun seldom moves and its cascades are square while the view is a wedge.
const CASCADE_WEIGHT: f32 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// Where taps can fall.
    tapped: Tangents,
    error: f32,
    /// The most pixels that any receiver has across a unit of tangent.
    pixels_per_tangent: f32,
}

impl Default for Demand {
    fn default() -> Self {
        Self { tapped: Tangents::NONE, error: 0.0, pixels_per_tangent: 0.0 }
    }
}

impl Demand {
    pub fn is_used(&self) -> bool {
        !self.tapped.is_empty()
    }

    fn add(&mut self, other: Self) {
        self.tapped = self.tapped.union(other.tapped);
        self.error += other.error;
        self.pixels_per_tangent = self.pixels_per_tangent.max(other.pixels_per_tangent);
    }

    /// A part of `whole` that holds every tap. It stays as it is for as long as it will do.
    pub fn window(&self, whole: Window, current: Option<Window>) -> Window {
        let least = SMALLEST as f32 / (2.0 * self.pixels_per_tangent);
        let needed = (self.tapped.half().max(least) / whole.half).min(1.0);
        let will_do =
            |window: &Window| Tangents::of(*window).contains(self.tapped) && window.half < 2.0 * needed * whole.half;
        current.filter(will_do).unwrap_or_else(|| {
            // With room for the camera to move, and in the steps of the sides, so that texels keep their size.
            let above = (1.1 * needed).log2().ceil().exp2();
            let part = if 0.75 * above >= 1.1 * needed { 0.75 * above } else { above };
            let cropped = Window { centre: (self.tapped.low + self.tapped.high) / 2.0, half: part * whole.half };
            if part < 1.0 && self.is_used() { cropped } else { whole }
        })
    }

    /// The side that a face with this window deserves.
    pub fn side(&self, window: Window) -> f32 {
        let finest = TEXELS_PER_PIXEL * self.pixels_per_tangent;
        self.unlimited_side(window).min(2.0 * window.half * finest)
    }

    /// The same by its error alone, however few pixels it serves.
    pub fn unlimited_side(&self, window: Window) -> f32 {
        SIDE_PER_ROOT * (self.error * window.half).cbrt()
    }
}

/// A sun's cascades, from its demands by pixel size. Each holds those before it.
fn cascades(by_pixel_size: impl Iterator<Item = Demand>) -> [Demand; 6] {
    let (mut cascades, mut last) = ([Demand::default(); 6], 0);
    for mut demand in by_pixel_size {
        demand.tapped = demand.tapped.union(cascades[last].tapped);
        if last < 5 && cascades[last].is_used() && demand.tapped.half() > 1.7 * cascades[last].tapped.half() {
            last += 1;
        }
        cascades[last].add(demand);
    }
    cascades
}

struct Survey<'a> {
    sources: &'a [Source],
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    pixel_size: Vec4,
    /// The lights of the box at hand, after those of each box that it is part of.
    stack: Vec<usize>,
    /// Each one's distance and illuminance, in the box that is being credited.
    arriving: Vec<(f32, f32)>,
    demands: Vec<[Demand; 6]>,
    /// By sun and step of pixel size.
    sun_demands: BTreeMap<(usize, i32), Demand>,
}

pub(super) fn survey(sources: &[Source], viewpoint: &Viewpoint, receivers: &[Aabb]) -> Vec<[Demand; 6]> {
    let reach = |&light: &usize| {
        Aabb::around(sources[light].lens.position, glam::DVec3::splat(sources[light].data.range_m.into()))
    };
    let mut lights = Vec::from_iter(0..sources.len());
    let bvh = Bvh::build(&mut lights, 4, |&light| sources[light].lens.position, reach);
    let mut survey = Survey {
        sources,
        viewpoint,
        frustum: viewpoint.frustum(),
        pixel_size: viewpoint.pixel_size_plane().as_vec4(),
        stack: Vec::new(),
        arriving: Vec::new(),
        demands: vec![Default::default(); sources.len()],
        sun_demands: BTreeMap::new(),
    };
    for bounds in receivers.iter().filter(|bounds| !bounds.is_empty()) {
        survey.stack.clear();
        bvh.leaves(|node| node.overlaps(bounds).then_some(()), |leaf, ()| survey.stack.extend(&lights[leaf]));
        let size = (bounds.max - bounds.min).as_vec3();
        survey.visit(*bounds, Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y), 0, 0);
    }
    for sun in (0..sources.len()).filter(|&light| sources[light].lens.sun_m().is_some()) {
        survey.demands[sun] =
            cascades(survey.sun_demands.range((sun, i32::MIN)..=(sun, i32::MAX)).map(|(_, demand)| *demand));
    }
    survey.demands
}

impl Survey<'_> {
    /// `areas` is how much surface the box is taken to hold, seen along each axis. The lights that may reach it are
    /// on the stack from `first` on.
    fn visit(&mut self, bounds: Aabb, areas: Vec3, first: usize, depth: u32) {
        let (centre, half) = ((bounds.centre() - self.viewpoint.eye).as_vec3(), bounds.half().as_vec3());
        let (own, radius) = (self.stack.len(), half.length());
        let mut nearest_squared = centre.length_squared();
        for at in first..own {
            let source = &self.sources[self.stack[at]];
            if source.reaches(centre, half) {
                self.stack.push(self.stack[at]);
                nearest_squared =
                    nearest_squared.min(centre.distance_squared(source.data.position) + source.data.sun_m.powi(2));
            }
        }
        // The box's middle stands for all of it, but not from nearer than half its radius.
        let forward = self.pixel_size.truncate();
        let pixel_m = self.pixel_size.dot(centre.extend(1.0)).max(0.5 * radius * forward.length()).max(1e-18);
        let seen_m2 =
            areas.dot(if forward == Vec3::ZERO { Vec3::splat(0.6) } else { centre.normalize_or(Vec3::ONE).abs() });
        let pixels = seen_m2 / (pixel_m * pixel_m);
        if self.stack.len() > own {
            if radius * radius > 0.16 * nearest_squared && pixels > SMALL_PIXELS && depth < 32 {
                for part in bounds.split() {
                    if self.frustum.touches(&part) {
                        self.visit(part, areas / 2.0, own, depth + 1);
                    }
                }
            } else {
                self.credit(own, centre, half, pixels.min(self.viewpoint.size.as_vec2().element_product()), pixel_m);
            }
        }
        self.stack.truncate(own);
    }

    fn credit(&mut self, first: usize, centre: Vec3, half: Vec3, pixels: f32, pixel_m: f32) {
        let radius = half.length();
        let distance_and_illuminance = |&light: &usize| {
            let LightData { position, range_m, intensity, sun_m, .. } = self.sources[light].data;
            let distance_m = centre.distance(position).max(0.5 * radius).max(1e-9);
            let falloff = (1.0 - (distance_m / range_m).powi(4)).max(0.01) / distance_m.powi(2);
            if sun_m > 0.0 { (sun_m, intensity.element_sum()) } else { (distance_m, intensity.element_sum() * falloff) }
        };
        self.arriving.clear();
        self.arriving.extend(self.stack[first..].iter().map(distance_and_illuminance));
        let total: f32 = self.arriving.iter().map(|(_, illuminance)| illuminance).sum();
        for (&light, &(distance_m, illuminance)) in self.stack[first..].iter().zip(&self.arriving) {
            let source = &self.sources[light];
            if !source.casts_shadow {
                continue;
            }
            let (lens, offset) = (&source.lens, centre - source.data.position);
            let (reach, whole) = (half + source.widest_kernel(offset, radius), Tangents::of(lens.whole()));
            let pixels_per_tangent = distance_m.min(source.data.range_m) / pixel_m;
            let error = pixels * (illuminance / total).max(LEAST_SHARE).powi(2) * pixels_per_tangent;
            let most = lens.sun_m().map_or(MOST_PIXELS_PER_TANGENT, |_| MOST_PIXELS_PER_SUN_TANGENT);
            let demand = |tapped, share: f32| Demand {
                tapped,
                error: error * share,
                pixels_per_tangent: pixels_per_tangent.min(most),
            };
            if lens.sun_m().is_some() {
                self.sun_demands
                    .entry((light, pixel_m.log(CASCADE_STEP).floor() as i32))
                    .or_default()
                    .add(demand(lens.tangents(0, offset, reach, whole), CASCADE_WEIGHT));
                continue;
            }
            let seen = lens.faces_facing(offset, half, 1.0);
            for face in faces_in(lens.faces_facing(offset, reach, 1.0)) {
                let so_far = &mut self.demands[light][face];
                // Most faces of a cube are soon past cropping.
                let uncropped = lens.optics == Optics::Cube && so_far.tapped.half() > 0.9 * lens.whole().half;
                let tapped = if uncropped { whole } else { lens.tangents(face, offset, reach, whole) };
                // A face that only wide kernels reach needs little detail.
                let demand = demand(tapped, if seen & 1 << face == 0 { 0.05 } else { 1.0 / seen.count_ones() as f32 });
                if demand.is_used() {
                    so_far.add(demand);
                }
            }
        }
    }
}
