//! A scene's section planes, relative to an eye or a light.

use glam::{DVec3, Mat3, Vec4};

use crate::scene::Scene;
use crate::shaders::Cuts;
use crate::space::Aabb;

impl Cuts {
    /// Those that cut anything within `reach_m` of `origin`, so that a plane which moves leaves far lights cached.
    pub fn around(scene: &Scene, origin: DVec3, reach_m: f64) -> Self {
        let mut cuts = Self::default();
        for section in scene.sections() {
            let normal = section.normal.normalize();
            let height = normal.dot(origin - section.point);
            if height > -reach_m {
                cuts.planes[cuts.count as usize] = normal.extend(height).as_vec4().into();
                cuts.count += 1;
            }
        }
        cuts
    }

    pub fn turned(mut self, rotation: Mat3) -> Self {
        for plane in &mut self.planes[..self.count as usize] {
            *plane = (rotation * Vec4::from(*plane).truncate()).extend(plane[3]).into();
        }
        self
    }

    /// Whether one plane cuts away all of a box, which is relative to their origin.
    pub fn remove(&self, bounds: &Aabb) -> bool {
        self.any_above(bounds, -1.0)
    }

    /// Whether they cut away any of it.
    pub fn touch(&self, bounds: &Aabb) -> bool {
        self.any_above(bounds, 1.0)
    }

    /// `corner` is 1 for the box's highest corner and -1 for its lowest.
    fn any_above(&self, bounds: &Aabb, corner: f64) -> bool {
        self.planes[..self.count as usize].iter().any(|&plane| {
            let plane = Vec4::from(plane).as_dvec4();
            plane.dot(bounds.centre().extend(1.0)) + corner * plane.truncate().abs().dot(bounds.half()) > 0.0
        })
    }
}
