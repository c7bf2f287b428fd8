//! How many texels each face deserves, from the boxes of the visible receivers.
//!
//! A coarse face misplaces shadow edges by a texel, so its error is the sum, over the pixels that it serves, of the
//! texel's size in pixels times the light's share of the pixel. That falls as 1 / side, while its cost grows as
//! side². The total is least when each side is in proportion to the cube root of that sum.

use glam::{Vec3, Vec4};

use super::source::{SPOT_FACE, Source, cube_faces_touched, faces_in};
use crate::scene::Viewpoint;
use crate::space::{Aabb, Bvh, Frustum};

/// Sets the balance of error and cost.
const SIDE_PER_ROOT: f32 = 2.5;
/// Where its neighbours are in shadow, a weak light is all that there is to see.
const LEAST_SHARE: f32 = 0.05;
/// No face needs more texels than this to a pixel, along each axis.
const TEXELS_PER_PIXEL: f32 = 2.0;
/// A box with fewer pixels than this is not divided, which bounds the work by the size of the picture.
const SMALL_PIXELS: f32 = 1024.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    /// Whether a tap can fall on the face.
    pub used: bool,
    error: f32,
    /// The most pixels that any receiver has across a unit of tangent.
    pixels_per_tangent: f32,
}

impl Demand {
    /// The side that a face deserves, if it reaches to the tangent `window`.
    pub fn side(&self, window: f32) -> f32 {
        (SIDE_PER_ROOT * (self.error * window).cbrt()).min(2.0 * window * TEXELS_PER_PIXEL * self.pixels_per_tangent)
    }
}

struct Survey<'a> {
    sources: &'a [Source],
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    pixel_size: Vec4,
    /// The lights of the box at hand, after those of each box that it is part of.
    stack: Vec<usize>,
    demands: Vec<[Demand; 6]>,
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
        demands: vec![Default::default(); sources.len()],
    };
    for bounds in receivers.iter().filter(|bounds| !bounds.is_empty()) {
        survey.stack.clear();
        bvh.leaves(|node| node.overlaps(bounds).then_some(()), |leaf, ()| survey.stack.extend(&lights[leaf]));
        let size = (bounds.max - bounds.min).as_vec3();
        survey.visit(*bounds, Vec3::new(size.y * size.z, size.z * size.x, size.x * size.y), 0, 0);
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
                nearest_squared = nearest_squared.min(centre.distance_squared(source.data.position));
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
                self.credit(own, (centre, half), pixels.min(self.viewpoint.size.as_vec2().element_product()), pixel_m);
            }
        }
        self.stack.truncate(own);
    }

    fn credit(&mut self, first: usize, (centre, half): (Vec3, Vec3), pixels: f32, pixel_m: f32) {
        let radius = half.length();
        let distance = |source: &Source| centre.distance(source.data.position).max(0.5 * radius).max(1e-9);
        let illuminance = |source: &Source| {
            let window = (1.0 - (distance(source) / source.data.range_m).powi(4)).max(0.01);
            source.data.intensity.element_sum() * window / distance(source).powi(2)
        };
        let total: f32 = self.stack[first..].iter().map(|&light| illuminance(&self.sources[light])).sum();
        for &light in self.stack[first..].iter().filter(|&&light| self.sources[light].casts_shadow) {
            let (source, offset) = (&self.sources[light], centre - self.sources[light].data.position);
            let (seen, tapped) = if source.lens.spot.is_some() {
                (1 << SPOT_FACE, 1 << SPOT_FACE)
            } else {
                let kernel = source.widest_kernel((distance(source) + radius).min(source.data.range_m));
                (cube_faces_touched(offset, half, 1.0), cube_faces_touched(offset, half + kernel, 1.001))
            };
            let pixels_per_tangent = distance(source).min(source.data.range_m) / pixel_m;
            let error = pixels * (illuminance(source) / total).max(LEAST_SHARE) * pixels_per_tangent;
            for face in faces_in(tapped) {
                let demand = &mut self.demands[light][face];
                demand.used = true;
                // A face that only wide kernels reach needs little detail.
                demand.error += error * if seen & 1 << face == 0 { 0.05 } else { 1.0 / seen.count_ones() as f32 };
                demand.pixels_per_tangent = demand.pixels_per_tangent.max(pixels_per_tangent);
            }
        }
    }
}
