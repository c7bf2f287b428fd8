//! Rays against one mesh. Boxes are tested in `f32` and triangles in `f64`, so that a ray can leave a surface from
//! very near it, at any scale.

use std::time::Duration;

use glam::{DVec3, Vec3};
use obvhs::BvhBuildParams;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};

use crate::space::Aabb;

/// Boxes grow by this share of their coordinates, which covers the rounding of rays to `f32`.
const PADDING: f64 = 2e-6;
/// Triangles overlap by this share of their size, so that no ray slips between two.
const OVERLAP: f64 = 1e-9;

/// The points `origin + t * direction`, for `t` from 0 to `length`.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    pub length: f64,
}

/// A hierarchy over boxes.
pub(super) struct Boxes(Bvh2);

impl Boxes {
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let padded = |Aabb { min, max }| {
            let padding = max.max(-min).max_element() * PADDING;
            obvhs::aabb::Aabb::new((min - padding).as_vec3a(), (max + padding).as_vec3a())
        };
        let params = BvhBuildParams { max_prims_per_leaf: 2, ..BvhBuildParams::fast_build() };
        Self(build_bvh2(&Vec::from_iter(boxes.map(padded)), params, &mut Duration::default()))
    }

    /// Whether `stops` says so for any box that the ray may meet.
    pub fn any(&self, ray: &Ray, mut stops: impl FnMut(usize) -> bool) -> bool {
        let speed = ray.direction.length();
        let length = (ray.length * speed * (1.0 + PADDING)) as f32;
        let rounded = obvhs::ray::Ray::new(ray.origin.as_vec3a(), (ray.direction / speed).as_vec3a(), 0.0, length);
        let distance =
            |_: &_, at: usize| if stops(self.0.primitive_indices[at] as usize) { -1.0 } else { f32::INFINITY };
        !self.0.ray_traverse_miss(rounded, distance)
    }
}

/// Where a ray crosses a triangle.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub t: f64,
    pub vertices: [usize; 3],
    pub weights: Vec3,
    /// Whether the ray sees the corners run counter-clockwise.
    pub front: bool,
}

impl Crossing {
    /// A vertex attribute there, unless the mesh lacks it.
    pub fn interpolate<T: Copy + std::ops::Mul<f32, Output = T> + std::iter::Sum>(&self, values: &[T]) -> Option<T> {
        (!values.is_empty()).then(|| (0..3).map(|corner| values[self.vertices[corner]] * self.weights[corner]).sum())
    }
}

/// Triangles that rays can be traced against.
pub(super) struct Shape {
    pub positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    pub bounds: Aabb,
    triangles: Vec<[u32; 3]>,
    boxes: Boxes,
}

impl Shape {
    pub fn new(positions: Vec<DVec3>, normals: Vec<Vec3>, indices: &[u32]) -> Self {
        let triangles = indices.as_chunks::<3>().0.to_vec();
        let boxes = triangles.iter().map(|corners| Aabb::of_points(corners.map(|at| positions[at as usize])));
        let (bounds, boxes) = (boxes.clone().fold(Aabb::EMPTY, Aabb::union), Boxes::new(boxes));
        Self { positions, normals, bounds, triangles, boxes }
    }

    /// Whether `stops` says so for any crossing. They come in no order.
    pub fn any(&self, ray: &Ray, mut stops: impl FnMut(Crossing) -> bool) -> bool {
        self.boxes.any(ray, |triangle| self.cross(ray, triangle).is_some_and(&mut stops))
    }

    /// [Möller and Trumbore 1997]. A ray in the triangle's plane gives no finite weights, and so misses.
    fn cross(&self, ray: &Ray, triangle: usize) -> Option<Crossing> {
        let [a, b, c] = self.triangles[triangle];
        let vertices = [a as usize, b as usize, c as usize];
        let corner = self.positions[vertices[0]];
        let edges = [self.positions[vertices[1]] - corner, self.positions[vertices[2]] - corner];
        let (normal, offset) = (edges[0].cross(edges[1]), ray.origin - corner);
        let (scale, swept) = (-1.0 / normal.dot(ray.direction), offset.cross(ray.direction));
        let (u, v, t) = (edges[1].dot(swept) * scale, -edges[0].dot(swept) * scale, normal.dot(offset) * scale);
        let inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && t > 0.0 && t < ray.length;
        inside.then(|| Crossing { t, vertices, weights: DVec3::new(1.0 - u - v, u, v).as_vec3(), front: scale > 0.0 })
    }
}
