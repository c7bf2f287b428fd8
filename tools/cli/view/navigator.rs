//! The orbit and fly cameras. Both look at a pivot: one turns about that, and the other about its eye.

use antumbra::glam::{DQuat, DVec2, DVec3};
use antumbra::scene::{Camera, Projection, Scene};

pub struct Navigator {
    /// `None` until the user moves, so that the scene's own camera, which may be animated, is followed.
    pub camera: Option<Camera>,
    /// From the eye to the pivot. It also sets the scale of every move.
    pub distance_m: f64,
    pub flies: bool,
}

impl Navigator {
    /// The pivot is about as far away as the middle of the scene.
    pub fn new(scene: &Scene) -> Self {
        let bounds = scene.bounds();
        let distance_m = scene.camera().position.distance(bounds.centre()).max(0.25 * bounds.half().length());
        Self { camera: None, distance_m: if distance_m.is_normal() { distance_m } else { 1.0 }, flies: false }
    }

    pub fn pivot(&self, camera: &Camera) -> DVec3 {
        camera.position - camera.rotation.normalize() * DVec3::Z * self.distance_m
    }

    /// Takes over from the scene's camera, whose planes suit only the view that it was made for.
    fn steered(&mut self, current: Camera) -> &mut Camera {
        let camera = self.camera.get_or_insert(Camera { rotation: current.rotation.normalize(), ..current });
        if matches!(camera.projection, Projection::Perspective { .. }) {
            (camera.near_m, camera.far_m) = (camera.near_m.min(0.01 * self.distance_m), f64::INFINITY);
        }
        camera
    }

    /// Looks right and down by these angles. It stops short of turning upside down.
    pub fn turn(&mut self, current: Camera, angles: DVec2) {
        let (reach, camera) = (if self.flies { 0.0 } else { self.distance_m }, self.steered(current));
        let centre = camera.position - camera.rotation * DVec3::Z * reach;
        let (up, back) = (camera.rotation * DVec3::Y, camera.rotation * DVec3::Z);
        let (pitch, most) = (back.y.atan2(up.y), std::f64::consts::FRAC_PI_2);
        let down = (pitch + angles.y).clamp(pitch.min(-most), pitch.max(most)) - pitch;
        camera.rotation =
            (DQuat::from_rotation_y(-angles.x) * camera.rotation * DQuat::from_rotation_x(-down)).normalize();
        camera.position = centre + camera.rotation * DVec3::Z * reach;
    }

    /// Moves the eye and the pivot along the camera's axes, in multiples of the distance between them.
    pub fn travel(&mut self, current: Camera, step: DVec3) {
        let (distance_m, camera) = (self.distance_m, self.steered(current));
        camera.position += camera.rotation * step * distance_m;
    }

    /// Drags what is at the pivot right and down, in heights of the picture.
    pub fn pan(&mut self, current: Camera, shift: DVec2) {
        let height = match current.projection {
            Projection::Perspective { y_fov } => 2.0 * (y_fov / 2.0).tan(),
            Projection::Orthographic { height_m } => height_m / self.distance_m,
            _ => 1.0,
        };
        self.travel(current, DVec3::new(-shift.x, shift.y, 0.0) * height);
    }

    /// Makes what is at the pivot look `factor` times as large. In flight the pivot moves along.
    pub fn zoom(&mut self, current: Camera, factor: f64) {
        if let Projection::Orthographic { height_m } = &mut self.steered(current).projection {
            return *height_m /= factor;
        }
        let nearer_m = if self.flies { self.distance_m / factor } else { (self.distance_m / factor).clamp(1e-6, 1e12) };
        self.travel(current, DVec3::Z * (nearer_m / self.distance_m - 1.0));
        if !self.flies {
            self.distance_m = nearer_m;
        }
    }

    /// Slides sideways until a point in view is in the middle, and makes that the pivot.
    pub fn focus(&mut self, current: Camera, point: DVec3) {
        let camera = self.steered(current);
        let back = camera.rotation * DVec3::Z;
        let distance_m = (camera.position - point).dot(back).max(1e-6);
        camera.position = point + back * distance_m;
        self.distance_m = distance_m;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(flies: bool, steer: impl FnOnce(&mut Navigator, Camera)) -> (Camera, DVec3) {
        let mut navigator = Navigator { camera: None, distance_m: 5.0, flies };
        steer(&mut navigator, Camera::looking_at(DVec3::new(0.0, 3.0, 4.0), DVec3::ZERO));
        let camera = navigator.camera.unwrap();
        (camera, navigator.pivot(&camera))
    }

    #[test]
    fn orbiting_keeps_the_pivot_and_flying_keeps_the_eye() {
        let turn = |navigator: &mut Navigator, camera| navigator.turn(camera, DVec2::new(0.7, 9.0));
        let (camera, pivot) = moved(false, turn);
        assert!(pivot.length() < 1e-9 && camera.position.abs_diff_eq(DVec3::Y * 5.0, 1e-9), "{camera:?}");
        let (camera, pivot) = moved(true, turn);
        assert!(camera.position == DVec3::new(0.0, 3.0, 4.0) && pivot.abs_diff_eq(DVec3::new(0.0, -2.0, 4.0), 1e-9));
    }

    #[test]
    fn zooming_nears_the_pivot_and_focusing_moves_it() {
        let (camera, pivot) = moved(false, |navigator, camera| navigator.zoom(camera, 2.0));
        assert!(pivot.length() < 1e-9 && (camera.position.length() - 2.5).abs() < 1e-9);
        assert!(moved(false, |navigator, camera| navigator.focus(camera, DVec3::X)).1.abs_diff_eq(DVec3::X, 1e-9));
    }
}
