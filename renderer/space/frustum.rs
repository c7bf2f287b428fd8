//! A camera's view volume.

use glam::{DMat4, DVec3, DVec4};

use super::Aabb;

/// Six inward-facing planes, held relative to the eye so that they stay exact far from the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frustum {
    eye: DVec3,
    planes: [DVec4; 6],
}

impl Frustum {
    /// Takes the planes from the rows of the matrix [Gribb and Hartmann 2001], in either depth convention.
    pub fn new(eye: DVec3, clip_from_relative: DMat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
        Self { eye, planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    /// False only if the box is wholly outside.
    pub fn touches(&self, bounds: &Aabb) -> bool {
        let (centre, half) = (bounds.centre() - self.eye, bounds.half());
        self.planes.iter().all(|plane| plane.truncate().dot(centre) + plane.truncate().abs().dot(half) + plane.w >= 0.0)
    }
}
