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

use glam::{Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::lens::{Tangents, faces_in};
use super::slots::SMALLEST;
use super::source::Source;
use crate::atlas::Window;
use crate::scene::Viewpoint;
use crate::shaders::{LightData, WALLED_OFF};
use crate::space::{Aabb, Frustum};

/// Sets the balance of error and cost.
const SIDE_PER_ROOT: f32 = 2.5;
/// Where its neighbours are in shadow, a weak light is all that there is to see. So no light counts as less than this
/// share. Where too many lights meet for each to have that, the shares of the strong ones count for more, or the weak
/// ones would take the atlas from them.
const LEAST_SHARE: f32 = 0.05;
/// No face needs more texels than this to a pixel, along each axis.
const TEXELS_PER_PIXEL: f32 = 2.0;
/// A box with fewer pixels than this is not divided, which bounds the work by the size of the picture.
const SMALL_PIXELS: f32 = 4096.0;

/// The boxes of an open hall would cover its picture about three times. Where they would do so more often than this,
/// the excess cannot be seen, and is not worth dividing boxes for.
const MOST_LAYERS: f32 = 4.0;

/// One receiver's box is divided for a light until its radius is this share of its distance from the light and the eye.
const WIDEST_BOX: f32 = 0.4;
/// Several receivers count as one only at this share, as the space between them widens the faces' windows.
const WIDEST_GROUP: f32 = 0.3;
/// Several receivers also count as one if together they have a radius of fewer pixels than this.
const SMALL_GROUP_PIXELS: f32 = 64.0;
/// A small picture is divided into at least this many cells, as one of 1280×720 is.
const LEAST_CELLS: f32 = 225.0;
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
    centre: Vec3A,
    half: Vec3A,
    /// The distance to its corners.
    radius_m: f32,
    /// From the eye.
    distance_m: f32,
    /// The size of a pixel in it, and how many it is taken to show.
    pixel_m: f32,
    pixels: f32,
}

/// A light that reaches a cell.
#[derive(Clone, Copy)]
struct Arrival {
    light: usize,
    /// From the light to the cell's middle.
    offset: Vec3A,
    distance_m: f32,
}

/// The lights that a cell inherits from the one that it is a part of.
#[derive(Clone, Copy)]
struct Inherited {
    /// Those that are still to be credited are on the stack from here on.
    first: usize,
    /// The illuminance of the others, and their number.
    settled: f32,
    count: f32,
}

/// How much surface a box is taken to hold, seen along each axis.
fn areas_of(size: Vec3A) -> Vec3A {
    size.yzx() * size.zxy()
}

struct Survey<'a> {
    sources: &'a [Source],
    receivers: &'a [Aabb],
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    pixel_size: Vec4,
    picture_pixels: f32,
    /// How much of the boxes is taken to be seen. The rest is hidden by other boxes, or is empty.
    seen_share: f32,
    /// The lights of the cell at hand, after those of each cell that it is a part of.
    stack: Vec<Arrival>,
    /// The lights to credit in the cell at hand.
    due: Vec<Arrival>,
    /// The pixels of the cells that were not divided, and the same with each counted once for each light.
    pixels: Vec2,
    demands: Vec<[Demand; 6]>,
    /// By sun and step of pixel size.
    sun_demands: BTreeMap<(usize, i32), Demand>,
}

/// Gives each light's demands, and roughly how many lights reach a pixel in the mean.
pub(super) fn survey(sources: &[Source], viewpoint: &Viewpoint, receivers: &[Aabb]) -> (Vec<[Demand; 6]>, f32) {
    let shining = (0..sources.len()).filter(|&light| sources[light].data.first_face != WALLED_OFF);
    let mut survey = Survey {
        sources,
        receivers,
        viewpoint,
        frustum: viewpoint.frustum(),
        pixel_size: viewpoint.pixel_size_plane().as_vec4(),
        picture_pixels: viewpoint.size.as_vec2().element_product(),
        seen_share: 1.0,
        stack: shining.map(|light| Arrival { light, offset: Vec3A::ZERO, distance_m: 0.0 }).collect(),
        due: Vec::new(),
        pixels: Vec2::ZERO,
        demands: vec![Default::default(); sources.len()],
        sun_demands: BTreeMap::new(),
    };
    let member = |(number, bounds): (usize, &Aabb)| {
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - viewpoint.eye).as_vec3a());
        Member { low, high, number }
    };
    let mut members = Vec::from_iter(receivers.iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()).map(member));
    let pixels_of = |&Member { low, high, .. }: &Member| survey.cell(low, high, areas_of(high - low)).pixels;
    let layers = members.iter().map(pixels_of).sum::<f32>() / survey.picture_pixels;
    survey.seen_share = (MOST_LAYERS / layers).min(1.0);
    if !members.is_empty() {
        survey.visit_group(&mut members, Inherited { first: 0, settled: 0.0, count: 0.0 });
    }
    for sun in (0..sources.len()).filter(|&light| sources[light].lens.sun_m().is_some()) {
        survey.demands[sun] =
            cascades(survey.sun_demands.range((sun, i32::MIN)..=(sun, i32::MAX)).map(|(_, demand)| *demand));
    }
    (survey.demands, survey.pixels.y / survey.pixels.x.max(survey.picture_pixels))
}

impl Survey<'_> {
    /// Its middle stands for all of it, but not from nearer than half its radius.
    fn cell(&self, low: Vec3A, high: Vec3A, areas: Vec3A) -> Cell {
        let (centre, half, slope) = (low.midpoint(high), (high - low) / 2.0, self.pixel_size.truncate().length());
        let (radius_m, distance_m) = (half.length(), centre.length());
        let pixel_m = self.pixel_size.dot(centre.extend(1.0)).max(0.5 * radius_m * slope).max(1e-18);
        // An orthographic view is taken to be along a diagonal.
        let facing = if slope == 0.0 || distance_m == 0.0 { Vec3A::splat(0.6) } else { centre.abs() / distance_m };
        let pixels = (areas.dot(facing) / (pixel_m * pixel_m)).min(self.picture_pixels);
        Cell { centre, half, radius_m, distance_m, pixel_m, pixels }
    }

    fn visit_group(&mut self, members: &mut [Member], lights: Inherited) {
        if let [Member { low, high, number }] = *members {
            return self.visit_box(self.receivers[number], areas_of(high - low), lights, 0);
        }
        let (mut low, mut high, mut areas) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, Vec3A::ZERO);
        for member in &*members {
            (low, high) = (low.min(member.low), high.max(member.high));
            areas += areas_of(member.high - member.low);
        }
        let cell = self.cell(low, high, areas);
        let is_small = cell.radius_m < (SMALL_GROUP_PIXELS * cell.pixel_m).min(WIDEST_GROUP * cell.distance_m);
        // A light that ends within a large group may reach none of its members.
        let covers = |source: &Source, at: Arrival| {
            let range_m = source.data.range_m;
            cell.radius_m < WIDEST_GROUP * range_m
                || (at.distance_m + cell.radius_m < range_m && source.reaches(at.offset, Vec3A::ZERO, 0.0))
        };
        let left = self.settle(cell, lights, |source, at| {
            is_small || (is_far(source, at, cell, WIDEST_GROUP) && covers(source, at))
        });
        if self.stack.len() > left.first {
            let (axis, middle) = (cell.half.max_position(), members.len() / 2);
            members.select_nth_unstable_by(middle, |a, b| (a.low + a.high)[axis].total_cmp(&(b.low + b.high)[axis]));
            let (below, above) = members.split_at_mut(middle);
            self.visit_group(below, left);
            self.visit_group(above, left);
        }
        self.stack.truncate(left.first);
    }

    fn visit_box(&mut self, bounds: Aabb, areas: Vec3A, lights: Inherited, halvings: u32) {
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - self.viewpoint.eye).as_vec3a());
        let cell = self.cell(low, high, areas);
        let is_last = halvings == MOST_HALVINGS
            || self.seen_share * cell.pixels <= SMALL_PIXELS.min(self.picture_pixels / LEAST_CELLS);
        let left = self.settle(cell, lights, |source, at| is_last || is_far(source, at, cell, WIDEST_BOX));
        if self.stack.len() > left.first {
            for part in bounds.split() {
                if self.frustum.touches(&part) {
                    self.visit_box(part, areas / 2.0, left, halvings + 1);
                }
            }
        }
        self.stack.truncate(left.first);
    }

    /// Credits those of the lights that reach the cell and are due, and pushes the rest of them for its parts.
    fn settle(&mut self, cell: Cell, lights: Inherited, is_due: impl Fn(&Source, Arrival) -> bool) -> Inherited {
        let first = self.stack.len();
        self.due.clear();
        for at in lights.first..first {
            let light = self.stack[at].light;
            let source = &self.sources[light];
            let offset = cell.centre - Vec3A::from(source.data.position);
            if source.reaches(offset, cell.half, cell.radius_m) {
                let arrival = Arrival { light, offset, distance_m: offset.length() };
                if is_due(source, arrival) { self.due.push(arrival) } else { self.stack.push(arrival) }
            }
        }
        let count = lights.count + self.due.len() as f32;
        if self.stack.len() == first {
            self.pixels += cell.pixels * Vec2::new(1.0, count);
        }
        if self.due.is_empty() {
            return Inherited { first, ..lights };
        }
        let illuminance =
            |all: &[Arrival]| all.iter().map(|&at| arriving(&self.sources[at.light], at, cell).1).sum::<f32>();
        let settled = lights.settled + illuminance(&self.due);
        let crowding = (LEAST_SHARE * (count + (self.stack.len() - first) as f32)).max(1.0).sqrt();
        self.credit(cell, (settled + illuminance(&self.stack[first..])) / crowding);
        Inherited { first, settled, count }
    }

    /// `total` is the illuminance that counts as a whole share of the cell.
    fn credit(&mut self, cell: Cell, total: f32) {
        let Cell { half, radius_m, pixel_m, pixels, .. } = cell;
        for &arrival @ Arrival { light, offset, .. } in self.due.iter().filter(|at| self.sources[at.light].casts_shadow)
        {
            let source = &self.sources[light];
            let (lens, (distance_m, illuminance)) = (&source.lens, arriving(source, arrival, cell));
            let (reach, whole) =
                (half + source.widest_kernel(offset, arrival.distance_m, radius_m), Tangents::of(lens.whole()));
            let pixels_per_tangent = distance_m.min(source.data.range_m) / pixel_m;
            let error = pixels * (illuminance / total).max(LEAST_SHARE).powi(2) * pixels_per_tangent;
            if lens.sun_m().is_some() {
                let (tapped, error) = (lens.tangents(0, offset, reach, whole), error * CASCADE_WEIGHT);
                let pixels_per_tangent = pixels_per_tangent.min(MOST_PIXELS_PER_SUN_TANGENT);
                let step = pixel_m.log(CASCADE_STEP).floor() as i32;
                self.sun_demands.entry((light, step)).or_default().add(Demand { tapped, error, pixels_per_tangent });
                continue;
            }
            let (seen, pixels_per_tangent) =
                (lens.faces_facing(offset, half, 1.0), pixels_per_tangent.min(MOST_PIXELS_PER_TANGENT));
            let each = error / faces_in(seen).count() as f32;
            for face in faces_in(lens.faces_facing(offset, reach, 1.0)) {
                let so_far = &mut self.demands[light][face];
                // Most faces are soon past cropping.
                let uncropped = so_far.tapped.half() > 0.9 * lens.whole().half;
                let tapped = if uncropped { whole } else { lens.tangents(face, offset, reach, whole) };
                // A face that only wide kernels reach needs little detail.
                let error = if seen & 1 << face == 0 { 0.05 * error } else { each };
                if !tapped.is_empty() {
                    so_far.add(Demand { tapped, error, pixels_per_tangent });
                }
            }
        }
    }
}

/// Whether the cell's radius is at most `share` of its distance from both the light and the eye.
fn is_far(source: &Source, arrival: Arrival, cell: Cell, share: f32) -> bool {
    cell.radius_m <= share * arrival.distance_m.max(source.data.sun_m).min(cell.distance_m)
}

/// The light's distance from the cell, and roughly the illuminance that it gives there.
fn arriving(source: &Source, arrival: Arrival, cell: Cell) -> (f32, f32) {
    let LightData { range_m, intensity, sun_m, .. } = source.data;
    let distance_m = arrival.distance_m.max(0.5 * cell.radius_m).max(1e-9);
    let falloff = (1.0 - (distance_m / range_m).powi(4)).max(0.01) / distance_m.powi(2);
    if sun_m > 0.0 { (sun_m, intensity.element_sum()) } else { (distance_m, intensity.element_sum() * falloff) }
}
