//! How many texels each face deserves, from the boxes of the visible receivers.
//!
//! A coarse face misplaces shadow edges by a texel, so its error is the sum, over the pixels that it serves, of the
//! texel's size in pixels times the square of the light's share of the pixel (the errors of several lights
//! partly cancel). That falls as 1 / side, while its cost grows as
//! side². The total is least when each side is in proportion to the cube root of that sum.
//!
//! The receivers are halved into groups, and then each one's box into halves. A light is credited as soon as a cell is
//! small for its distance, so a far light costs a few cells however many receivers there are.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A, Vec4};

use super::lens::{Optics, Tangents, faces_in};
use super::slots::SMALLEST;
use super::source::Source;
use crate::atlas::Window;
use crate::scene::Viewpoint;
use crate::shaders::LightData;
use crate::space::{Aabb, Frustum};

/// Sets the balance of error and cost.
const SIDE_PER_ROOT: f32 = 2.5;
/// Where its neighbours are in shadow, a weak light is all that there is to see.
const LEAST_SHARE: f32 = 0.05;
/// No face needs more texels than this to a pixel, along each axis.
const TEXELS_PER_PIXEL: f32 = 2.0;
/// A box with fewer pixels than this is not divided, which bounds the work by the size of the picture.
const SMALL_PIXELS: f32 = 1024.0;

/// One receiver's box is divided for a light until its radius is this share of its distance from the light and the eye.
const WIDEST_BOX: f32 = 0.4;
/// Several receivers count as one only at this share, as the space between them widens the faces' windows.
const WIDEST_GROUP: f32 = 0.15;
/// They also do if together they have a radius of fewer pixels than this.
const SMALL_GROUP_PIXELS: f32 = 8.0;
/// No box is halved more often, however near a light it is.
const MOST_HALVINGS: u32 = 32;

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

/// A receiver's box, relative to the eye.
#[derive(Clone, Copy)]
struct Member {
    low: Vec3A,
    high: Vec3A,
    /// Its place among the receivers.
    number: usize,
}

/// A part of the receivers, relative to the eye.
#[derive(Clone, Copy)]
struct Cell {
    centre: Vec3,
    half: Vec3,
    /// How much surface it is taken to hold, seen along each axis.
    areas: Vec3,
}

/// The lights that a cell inherits from the one that it is a part of.
#[derive(Clone, Copy)]
struct Inherited {
    /// Those that are still to be credited are on the stack from here on.
    first: usize,
    /// The illuminance of the others.
    settled: f32,
}

fn areas_of(size: Vec3) -> Vec3 {
    Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y)
}

struct Survey<'a> {
    sources: &'a [Source],
    receivers: &'a [Aabb],
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    pixel_size: Vec4,
    /// The lights of the cell at hand, after those of each cell that it is a part of.
    stack: Vec<usize>,
    /// The lights to credit in the cell at hand.
    due: Vec<usize>,
    demands: Vec<[Demand; 6]>,
    /// By sun and step of pixel size.
    sun_demands: BTreeMap<(usize, i32), Demand>,
}

pub(super) fn survey(sources: &[Source], viewpoint: &Viewpoint, receivers: &[Aabb]) -> Vec<[Demand; 6]> {
    let mut survey = Survey {
        sources,
        receivers,
        viewpoint,
        frustum: viewpoint.frustum(),
        pixel_size: viewpoint.pixel_size_plane().as_vec4(),
        stack: (0..sources.len()).collect(),
        due: Vec::new(),
        demands: vec![Default::default(); sources.len()],
        sun_demands: BTreeMap::new(),
    };
    let member = |(number, bounds): (usize, &Aabb)| {
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - viewpoint.eye).as_vec3a());
        Member { low, high, number }
    };
    let mut members = Vec::from_iter(receivers.iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()).map(member));
    if !members.is_empty() {
        survey.visit_group(&mut members, Inherited { first: 0, settled: 0.0 });
    }
    for sun in (0..sources.len()).filter(|&light| sources[light].lens.sun_m().is_some()) {
        survey.demands[sun] =
            cascades(survey.sun_demands.range((sun, i32::MIN)..=(sun, i32::MAX)).map(|(_, demand)| *demand));
    }
    survey.demands
}

impl Survey<'_> {
    fn visit_group(&mut self, members: &mut [Member], lights: Inherited) {
        if let [only] = members {
            let bounds = self.receivers[only.number];
            return self.visit_box(bounds, areas_of((bounds.max - bounds.min).as_vec3()), lights, 0);
        }
        let (mut low, mut high, mut areas) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, Vec3::ZERO);
        for member in &*members {
            (low, high) = (low.min(member.low), high.max(member.high));
            areas += areas_of((member.high - member.low).into());
        }
        let cell = Cell { centre: low.midpoint(high).into(), half: ((high - low) / 2.0).into(), areas };
        let radius = cell.half.length();
        let is_small = radius < SMALL_GROUP_PIXELS * self.pixel_m(cell) && radius < WIDEST_GROUP * cell.centre.length();
        // A light that ends within the group may reach none of its members.
        let is_due =
            |source: &Source| is_small || (is_far(source, cell, WIDEST_GROUP) && source.covers(cell.centre, radius));
        let left = self.settle(cell, lights, is_due);
        if self.stack.len() > left.first {
            let (axis, middle) = (cell.half.max_position(), members.len() / 2);
            members.select_nth_unstable_by(middle, |a, b| (a.low + a.high)[axis].total_cmp(&(b.low + b.high)[axis]));
            let (below, above) = members.split_at_mut(middle);
            self.visit_group(below, left);
            self.visit_group(above, left);
        }
        self.stack.truncate(left.first);
    }

    fn visit_box(&mut self, bounds: Aabb, areas: Vec3, lights: Inherited, halvings: u32) {
        let cell =
            Cell { centre: (bounds.centre() - self.viewpoint.eye).as_vec3(), half: bounds.half().as_vec3(), areas };
        let is_last = halvings == MOST_HALVINGS || self.pixels(cell) <= SMALL_PIXELS;
        let left = self.settle(cell, lights, |source| is_last || is_far(source, cell, WIDEST_BOX));
        if self.stack.len() > left.first {
            for part in bounds.split() {
                if self.frustum.touches(&part) {
                    self.visit_box(part, areas / 2.0, left, halvings + 1);
                }
            }
        }
        self.stack.truncate(left.first);
    }

    /// The cell's middle stands for all of it, but not from nearer than half its radius.
    fn pixel_m(&self, Cell { centre, half, .. }: Cell) -> f32 {
        let least = 0.5 * half.length() * self.pixel_size.truncate().length();
        self.pixel_size.dot(centre.extend(1.0)).max(least).max(1e-18)
    }

    fn pixels(&self, cell: Cell) -> f32 {
        let is_orthographic = self.pixel_size.truncate() == Vec3::ZERO;
        let facing = if is_orthographic { Vec3::splat(0.6) } else { cell.centre.normalize_or(Vec3::ONE).abs() };
        cell.areas.dot(facing) / self.pixel_m(cell).powi(2)
    }

    /// Credits those of the lights that reach the cell and are due, and pushes the rest of them for its parts.
    fn settle(&mut self, cell: Cell, lights: Inherited, is_due: impl Fn(&Source) -> bool) -> Inherited {
        let first = self.stack.len();
        self.due.clear();
        for at in lights.first..first {
            let (light, source) = (self.stack[at], &self.sources[self.stack[at]]);
            if source.reaches(cell.centre, cell.half) {
                if is_due(source) { self.due.push(light) } else { self.stack.push(light) }
            }
        }
        if self.due.is_empty() {
            return Inherited { first, ..lights };
        }
        let illuminance =
            |lights: &[usize]| lights.iter().map(|&light| arriving(&self.sources[light], cell).1).sum::<f32>();
        let settled = lights.settled + illuminance(&self.due);
        self.credit(cell, settled + illuminance(&self.stack[first..]));
        Inherited { first, settled }
    }

    /// `total` is the illuminance that all lights give the cell.
    fn credit(&mut self, cell: Cell, total: f32) {
        let (Cell { centre, half, .. }, radius, pixel_m) = (cell, cell.half.length(), self.pixel_m(cell));
        let pixels = self.pixels(cell).min(self.viewpoint.size.as_vec2().element_product());
        for &light in &self.due {
            let source = &self.sources[light];
            let (distance_m, illuminance) = arriving(source, cell);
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

/// Whether the cell's radius is at most `share` of its distance from both the light and the eye.
fn is_far(source: &Source, cell: Cell, share: f32) -> bool {
    let to_light = cell.centre.distance_squared(source.data.position) + source.data.sun_m.powi(2);
    cell.half.length_squared() <= share * share * to_light.min(cell.centre.length_squared())
}

/// The light's distance from the cell, and roughly the illuminance that it gives there.
fn arriving(source: &Source, cell: Cell) -> (f32, f32) {
    let LightData { position, range_m, intensity, sun_m, .. } = source.data;
    let distance_m = cell.centre.distance(position).max(0.5 * cell.half.length()).max(1e-9);
    let falloff = (1.0 - (distance_m / range_m).powi(4)).max(0.01) / distance_m.powi(2);
    if sun_m > 0.0 { (sun_m, intensity.element_sum()) } else { (distance_m, intensity.element_sum() * falloff) }
}
