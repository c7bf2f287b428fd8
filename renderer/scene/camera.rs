//! Cameras, and the matrices that a frame derives from one.

use std::f64::consts::PI;

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, UVec2};

use super::instance::WORLD_LIMIT;
use super::{Result, check};
use crate::space::Frustum;

/// How a camera maps its view onto the image. The width follows from the image's aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pinhole.
    Perspective {
        /// The vertical field of view.
        y_fov: f64,
    },
    /// Parallel rays.
    Orthographic {
        /// The height of the view.
        height_m: f64,
    },
}

/// A camera looks along its −Z axis with +Y up, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// Turns the camera's axes into the world's.
    pub rotation: DQuat,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// Nothing nearer is seen.
    pub near_m: f64,
    /// Nothing farther is seen. A perspective camera's may be infinite.
    pub far_m: f64,
}

impl Default for Camera {
    fn default() -> Self {
        let projection = Projection::Perspective { y_fov: 50f64.to_radians() };
        Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, projection, near_m: 0.01, far_m: f64::INFINITY }
    }
}

impl Camera {
    /// A 50° perspective camera at `eye`, upright where the direction allows it.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        let near_m = (eye.distance(target) * 1e-3).clamp(1e-9, Self::default().near_m);
        Self { position: eye, rotation, near_m, ..Self::default() }
    }

    /// What this camera sees of an image of `size` pixels, with reversed depth.
    pub fn viewpoint(&self, size: UVec2) -> Viewpoint {
        let aspect = f64::from(size.x) / f64::from(size.y);
        let (near, far) = (self.near_m, self.far_m);
        let (scale, z, w) = match self.projection {
            Projection::Perspective { y_fov } => {
                let beyond = near / (far - near);
                (1.0 / (y_fov / 2.0).tan(), DVec4::new(0.0, 0.0, beyond, near * (1.0 + beyond)), DVec4::NEG_Z)
            }
            Projection::Orthographic { height_m } => {
                (2.0 / height_m, DVec4::new(0.0, 0.0, 1.0, far) / (far - near), DVec4::W)
            }
        };
        // Vulkan's clip space has +Y down.
        let clip_from_view = DMat4::from_cols(DVec4::X * scale / aspect, DVec4::NEG_Y * scale, z, w).transpose();
        let clip_from_relative = clip_from_view * DMat4::from_quat(self.rotation.normalize().inverse());
        Viewpoint { eye: self.position, clip_from_relative, size, far_depth: 0.0 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (lens, planes) = match self.projection {
            Projection::Perspective { y_fov } => ((1e-6..PI).contains(&y_fov), self.near_m > 0.0),
            Projection::Orthographic { height_m } => {
                ((1e-9..WORLD_LIMIT).contains(&height_m), self.near_m >= 0.0 && self.far_m.is_finite())
            }
        };
        let rules = [
            (
                self.position.abs().cmple(DVec3::splat(WORLD_LIMIT)).all(),
                "its position must be finite and within 1e15 m",
            ),
            (self.rotation.length().is_normal(), "its rotation must be finite and not zero"),
            (lens, "its field of view must be between 0 and π, or its height above 0"),
            (planes, "a perspective near plane must be above 0, and an orthographic far plane finite"),
            (self.far_m > self.near_m, "its far plane must lie beyond its near plane"),
        ];
        check("camera", "scene camera", &rules)
    }
}

/// The mapping between the world and one depth image. "Relative" positions are world positions less the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The origin of relative positions.
    pub eye: DVec3,
    /// Into Vulkan's clip space.
    pub clip_from_relative: DMat4,
    /// The image's size in pixels.
    pub size: UVec2,
    /// The depth of a pixel that shows nothing: 0 with reversed depth, 1 without.
    pub far_depth: f32,
}

impl Viewpoint {
    /// The position in the world of a point of the image, in pixels, at a depth.
    pub fn world_from_pixel(&self, pixel: DVec2, depth: f64) -> DVec3 {
        let clip = (pixel * 2.0 / self.size.as_dvec2() - 1.0).extend(depth);
        self.eye + self.clip_from_relative.inverse().project_point3(clip)
    }

    /// That of an image which is one pixel of this one.
    pub(crate) fn of_pixel(&self, pixel: UVec2) -> Self {
        let size = self.size.as_dvec2();
        let shift = DMat4::from_translation((size - 2.0 * pixel.as_dvec2() - 1.0).extend(0.0));
        let clip_from_relative = shift * DMat4::from_scale(size.extend(1.0)) * self.clip_from_relative;
        Self { clip_from_relative, size: UVec2::ONE, ..*self }
    }

    /// The point that a perspective view is from, and its distance from the farthest corner of the near plane.
    pub(crate) fn centre_and_near(&self) -> Option<(DVec3, f64)> {
        let (relative_from_clip, near) = (self.clip_from_relative.inverse(), f64::from(1.0 - self.far_depth));
        let centre = relative_from_clip.z_axis.truncate() / relative_from_clip.z_axis.w;
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(x, y)| DVec3::new(x, y, near));
        let reach_m = corners.map(|at| relative_from_clip.project_point3(at).distance(centre)).into_iter();
        let is_perspective = self.clip_from_relative.row(3).truncate() != DVec3::ZERO;
        is_perspective.then(|| (self.eye + centre, reach_m.fold(0.0, f64::max)))
    }

    pub(crate) fn frustum(&self) -> Frustum {
        Frustum::new(self.eye, self.clip_from_relative)
    }

    /// Grows with a point's distance from the eye, or along the view if that is orthographic.
    pub(crate) fn remoteness(&self, point: DVec3) -> f64 {
        if self.clip_from_relative.row(3).truncate() != DVec3::ZERO {
            return point.distance(self.eye);
        }
        (self.clip_from_relative.row(2).dot((point - self.eye).extend(1.0)) - f64::from(1.0 - self.far_depth)).abs()
    }

    /// The plane whose dot product with `(relative, 1)` is the height of a pixel there, in metres.
    pub(crate) fn pixel_size_plane(&self) -> DVec4 {
        let (y, w) = (self.clip_from_relative.row(1), self.clip_from_relative.row(3));
        w * 2.0 / (f64::from(self.size.y) * y.truncate().length())
    }
}
