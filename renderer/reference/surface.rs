//! What the camera sees at the centre of each pixel.

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use super::geometry::Geometry;
use super::shape::Ray;
use super::{index, pixels};
use crate::scene::{Camera, Projection};

/// Neighbouring faces whose normals have a smaller cosine meet in a crease.
const CREASE_COSINE: f64 = 0.8;

/// A point relative to the camera. Its normals are on the camera's side.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub position: DVec3,
    pub face: DVec3,
    pub normal: DVec3,
    pub receives: bool,
}

/// A picture of them.
pub(super) struct Surfaces {
    pub size: UVec2,
    projection: Projection,
    seen: Vec<Option<Surface>>,
}

impl Surfaces {
    pub fn trace(geometry: &Geometry, camera: &Camera, size: UVec2) -> Self {
        let rotation = camera.rotation.normalize();
        let ray = |pixel: UVec2| {
            // From -1 at the bottom of the picture to 1 at its top.
            let aside = ((pixel.as_dvec2() + 0.5) * 2.0 - size.as_dvec2()) / f64::from(size.y);
            let aside = DVec3::new(aside.x, -aside.y, 0.0);
            let (origin, direction) = match camera.projection {
                Projection::Perspective { y_fov } => (DVec3::ZERO, aside * (y_fov / 2.0).tan() - DVec3::Z),
                Projection::Orthographic { height_m } => (aside * height_m / 2.0, DVec3::NEG_Z),
            };
            let origin = rotation * (origin + direction * camera.near_m);
            Ray { origin, direction: rotation * direction, length: camera.far_m - camera.near_m }
        };
        let seen = Vec::from_iter(pixels(UVec2::ZERO, size)).into_par_iter().map(|pixel| geometry.seen(&ray(pixel)));
        Self { size, projection: camera.projection, seen: seen.collect() }
    }

    pub fn at(&self, pixel: UVec2) -> Option<&Surface> {
        self.seen[index(self.size, pixel)].as_ref()
    }

    /// Whether the four neighbours lie on much the same plane. Those of the picture's rim are on its far side.
    pub fn is_smooth(&self, pixel: UVec2) -> bool {
        let Some(here) = self.at(pixel) else { return false };
        let height_m = match self.projection {
            Projection::Perspective { y_fov } => here.position.length() * y_fov,
            Projection::Orthographic { height_m } => height_m,
        };
        let continues = |beside: &Surface| {
            beside.face.dot(here.face) > CREASE_COSINE
                && (beside.position - here.position).dot(here.face).abs() < height_m / f64::from(self.size.y)
        };
        let steps = [UVec2::X, UVec2::Y, self.size - UVec2::X, self.size - UVec2::Y];
        steps.into_iter().all(|step| self.at((pixel + step) % self.size).is_some_and(continues))
    }
}
