//! Giving lights their regions, views and projections.

use std::collections::HashSet;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};

use glam::{DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::verify::require;
use super::{AtlasError, Basis, Layout, NearRule, PlacedFace, Result, Window};
use crate::scene::{Light, LightKind};

/// The greatest outer angle, 60°, of a spot that takes one face. A wider one would spend most of its texels on its
/// rim, so it takes a cube's faces.
pub const WIDEST_SPOT: f32 = FRAC_PI_3;

/// The directions that a spot lights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The axis, of any length above 0.
    pub direction: Vec3,
    /// From the axis to the rim, at most π/2.
    pub outer_angle: f32,
}

/// What [`Layout::place`] needs to know of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The caller's own name for the light.
    pub id: u64,
    /// In the world.
    pub centre: DVec3,
    /// Sets the near plane.
    pub radius_m: f32,
    /// It may be infinite.
    pub range_m: f32,
    /// `None` for a point light.
    pub cone: Option<Cone>,
}

impl Request {
    /// The request for a scene's light. `None` for a directional one, which has no centre.
    pub fn new(id: u64, light: &Light) -> Option<Self> {
        let cone = match light.kind {
            LightKind::Point => None,
            LightKind::Spot { direction, outer_angle, .. } => Some(Cone { direction, outer_angle }),
            LightKind::Directional { .. } => return None,
        };
        Some(Self { id, centre: light.position, radius_m: light.radius_m, range_m: light.range_m, cone })
    }

    fn narrow_cone(&self) -> Option<Cone> {
        self.cone.filter(|cone| cone.outer_angle <= WIDEST_SPOT)
    }

    fn check(&self, near: NearRule) -> Result<()> {
        let is_cone = |Cone { direction, outer_angle }| {
            direction.is_finite()
                && direction != Vec3::ZERO
                && outer_angle.is_normal()
                && (0.0..=FRAC_PI_2).contains(&outer_angle)
        };
        require(self.centre.is_finite(), AtlasError::Centre(self.id))?;
        require((0.0..f32::INFINITY).contains(&self.radius_m), AtlasError::Radius(self.id))?;
        require(self.range_m > near.near_m(self.radius_m), AtlasError::Range(self.id))?;
        require(self.cone.is_none_or(is_cone), AtlasError::Cone(self.id))
    }
}

/// A light and where its faces went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlacedLight {
    /// As requested.
    pub id: u64,
    /// The origin of its faces' relative positions.
    pub centre: DVec3,
    /// The near plane of each face.
    pub near_m: f32,
    /// In the layout's order. The renderer leaves out those that nothing visible needs.
    pub faces: Vec<PlacedFace>,
}

impl Layout {
    /// Verifies the layout, then fills its regions in order: one for each spot up to [`WIDEST_SPOT`], and one a
    /// face for every other light.
    pub fn place(&self, lights: &[Request]) -> Result<Vec<PlacedLight>> {
        self.verify()?;
        let terms = self.terms.ok_or(AtlasError::MissingTerms)?;
        let mut ids = HashSet::new();
        for light in lights {
            require(ids.insert(light.id), AtlasError::RepeatedLight(light.id))?;
            light.check(self.near)?;
        }
        let needed = lights.iter().map(|light| light.narrow_cone().map_or(self.faces.len(), |_| 1)).sum();
        let available = self.regions.len();
        require(needed <= available, AtlasError::TooManyLights { needed, available })?;

        let mut regions = self.regions.iter();
        let place = |light: &Request| {
            let near_m = self.near.near_m(light.radius_m);
            let mut next = |face, basis, window| {
                let region = *regions.next().expect("the regions were counted");
                PlacedFace::with_terms(face, region, basis, window, near_m, terms)
            };
            let faces = match light.narrow_cone() {
                Some(cone) => {
                    let window = Window { centre: Vec2::ZERO, half: cone.outer_angle.tan() };
                    vec![next(None, Basis::along(cone.direction), window)]
                }
                None => self.faces.iter().enumerate().map(|(i, &basis)| next(Some(i), basis, Window::FACE)).collect(),
            };
            PlacedLight { id: light.id, centre: light.centre, near_m, faces }
        };
        Ok(lights.iter().map(place).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::atlas::{DepthTest, ProjectionTerms};

    fn point(id: u64) -> Request {
        Request::new(id, &Light::point(DVec3::new(1e9, 2.0, 3.0), 1.0)).unwrap()
    }

    fn spot(id: u64, direction: Vec3, degrees: f32) -> Request {
        Request::new(id, &Light::spot(DVec3::ZERO, direction, 1.0, 0.0, degrees.to_radians())).unwrap()
    }

    fn refusal(lights: &[Request]) -> AtlasError {
        Layout::row(13).place(lights).unwrap_err()
    }

    #[test]
    fn regions_are_filled_in_order() {
        let layout = Layout::row(13);
        let placed = layout.place(&[point(9), spot(4, Vec3::X, 60.0), spot(5, Vec3::X, 61.0)]).unwrap();
        assert!(placed.iter().map(|light| (light.id, light.faces.len())).eq([(9, 6), (4, 1), (5, 6)]));
        assert!(placed.iter().flat_map(|light| &light.faces).map(|face| &face.region).eq(&layout.regions));
        assert!(placed[0].faces.iter().map(|face| (face.face, face.basis)).eq((0..).map(Some).zip(Basis::CUBE)));
        assert_eq!((placed[0].centre, placed[0].near_m), (point(9).centre, Light::DEFAULT_RADIUS_M / 2.0));
        let text = serde_json::to_string(&placed).unwrap();
        assert_eq!(serde_json::from_str::<Vec<PlacedLight>>(&text).unwrap(), placed);
    }

    #[test]
    fn the_rim_of_a_spot_touches_the_guard_band() {
        let face = Layout::row(1).place(&[spot(0, Vec3::NEG_Y * 3.0, 30.0)]).unwrap()[0].faces[0];
        let rim = Vec3::NEG_Y * 3f32.sqrt() + face.basis.right;
        assert_eq!(face.face, None);
        assert!(face.texel(rim).unwrap().abs_diff_eq(Vec2::new(60.0, 32.0), 1e-3));
    }

    #[test]
    fn projections_follow_the_terms_of_the_layout() {
        let mut layout = Layout { terms: Some(ProjectionTerms { offset: 1.0, scale: -1.0 }), ..Layout::row(6) };
        (layout.depth.reversed, layout.depth.clear, layout.raster.test) = (false, 1.0, DepthTest::Less);
        let face = layout.place(&[Request { radius_m: 1.0, ..point(0) }]).unwrap()[0].faces[0];
        assert_eq!([0.5, 2.0].map(|x| face.clip_from_relative.project_point3(Vec3::X * x).z), [0.0, 0.75]);
    }

    #[test]
    fn refuses_a_bad_layout() {
        assert_eq!(Layout::row(0).place(&[]), Err(AtlasError::NoRegion));
    }

    #[test]
    fn refuses_too_many_lights() {
        assert_eq!(refusal(&[0, 1, 2].map(point)), AtlasError::TooManyLights { needed: 18, available: 13 });
    }

    #[test]
    fn refuses_a_repeated_light() {
        assert_eq!(refusal(&[point(3), spot(3, Vec3::X, 10.0)]), AtlasError::RepeatedLight(3));
    }

    #[test]
    fn refuses_a_centre_or_radius_that_is_not_finite() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert_eq!(refusal(&[Request { centre: DVec3::splat(bad.into()), ..point(1) }]), AtlasError::Centre(1));
            assert_eq!(refusal(&[Request { radius_m: bad, ..point(1) }]), AtlasError::Radius(1));
        }
    }

    #[test]
    fn refuses_a_range_that_is_not_above_zero_and_the_near_plane() {
        for range_m in [-1.0, 0.0, 0.5, f32::NAN] {
            assert_eq!(refusal(&[Request { radius_m: 1.0, range_m, ..point(1) }]), AtlasError::Range(1));
        }
    }

    #[test]
    fn refuses_a_bad_cone() {
        for (direction, degrees) in [(Vec3::ZERO, 30.0), (Vec3::NAN, 30.0), (Vec3::X, 0.0), (Vec3::X, 91.0)] {
            assert_eq!(refusal(&[spot(1, direction, degrees)]), AtlasError::Cone(1));
        }
    }
}
