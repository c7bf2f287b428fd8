//! One light at one point: how much it sends [KHR_lights_punctual], and how much of it is seen.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, UVec2};

use super::geometry::Geometry;
use super::shape::Ray;
use super::surface::Surface;
use crate::scene::{Light, LightKind, SpotFalloff};
use crate::space::Aabb;

/// Rec. 709.
const LUMINANCE: DVec3 = DVec3::new(0.2126, 0.7152, 0.0722);
/// Rays start above a surface, clear of any other that coincides with it, by this share of its distance from the
/// light, or from the camera if the light is directional.
const LIFT: f64 = 2e-5;
/// Light is trusted above this cosine, within this share of its range, and this far inside its cone, in radians.
const CLEAR_COSINE: f64 = 0.1;
const CLEAR_RANGE: f64 = 0.9;
const CLEAR_ANGLE: f64 = 0.03;
const GOLDEN_TURN: f64 = 0.618_033_988_749_895;
/// The steps of the R2 sequence [Roberts 2018], which give neighbouring pixels unlike rays.
const R2: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);

/// The light that would reach a surface if nothing blocked it.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    pub lux: f64,
    /// Whether it is clear of the terminator and of the rims of the range and the cone.
    pub trusted: bool,
}

/// The directions in which a point sees a light.
struct Cap {
    axis: DVec3,
    /// To the light's centre. It may be infinite.
    distance: f64,
    /// Of the angle from the axis to the rim. It is 1 or more inside the light.
    sine: f64,
}

/// A light, relative to the camera.
pub(super) struct Lamp<'a> {
    pub light: &'a Light,
    centre: DVec3,
}

impl<'a> Lamp<'a> {
    pub fn new(light: &'a Light, eye: DVec3) -> Self {
        Self { light, centre: light.position - eye }
    }

    fn is_directional(&self) -> bool {
        matches!(self.light.kind, LightKind::Directional { .. })
    }

    fn cap(&self, from: DVec3) -> Cap {
        if let LightKind::Directional { direction, angular_radius } = self.light.kind {
            let (axis, sine) = (-direction.as_dvec3().normalize(), f64::from(angular_radius).sin());
            return Cap { axis, distance: f64::INFINITY, sine };
        }
        let (axis, distance) = (self.centre - from).normalize_and_length();
        Cap { axis, distance, sine: f64::from(self.light.radius_m) / distance.max(f64::MIN_POSITIVE) }
    }

    pub fn reaches(&self, bounds: &Aabb) -> bool {
        self.is_directional() || bounds.distance_squared(self.centre) < f64::from(self.light.range_m).powi(2)
    }

    pub fn is_soft(&self) -> bool {
        self.cap(DVec3::ZERO).sine > 0.0
    }

    pub fn arrival(&self, surface: &Surface) -> Arrival {
        let Cap { axis, distance, .. } = self.cap(surface.position);
        let distance = distance.max(self.light.radius_m.into()).max(1e-6);
        let (spread, reach) = if self.is_directional() {
            (1.0, 0.0)
        } else {
            (distance.powi(2), distance / f64::from(self.light.range_m))
        };
        let (facing, (cone, within_cone)) = (surface.normal.dot(axis), self.cone(-axis));
        let intensity = f64::from(self.light.intensity) * self.light.color.as_dvec3().dot(LUMINANCE);
        Arrival {
            lux: intensity * cone * (1.0 - reach.powi(4)).max(0.0) * facing.max(0.0) / spread,
            trusted: within_cone && reach < CLEAR_RANGE && facing.min(surface.face.dot(axis)) > CLEAR_COSINE,
        }
    }

    /// The share of the intensity that goes in a direction, and whether that is clear of the rim.
    fn cone(&self, outward: DVec3) -> (f64, bool) {
        let LightKind::Spot { direction, inner_angle, outer_angle, falloff } = self.light.kind else {
            return (1.0, true);
        };
        let (inner, outer) = (f64::from(inner_angle), f64::from(outer_angle));
        let along = outward.dot(direction.as_dvec3().normalize());
        let t = ((along - outer.cos()) / (inner.cos() - outer.cos()).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (if falloff == SpotFalloff::Squared { t * t } else { t }, along > (outer - CLEAR_ANGLE).cos())
    }

    /// The share that is seen, by a spiral of rays that is even in solid angle. They end on the light's sphere.
    pub fn visibility(&self, geometry: &Geometry, surface: &Surface, pixel: UVec2, rays: u32) -> f64 {
        let anchor = if self.is_directional() { DVec3::ZERO } else { self.centre };
        let origin = surface.position + surface.face * LIFT * anchor.distance(surface.position);
        let Cap { axis, distance, sine } = self.cap(origin);
        if sine >= 1.0 || !(self.light.casts_shadow && surface.receives) {
            return 1.0;
        }
        let (right, up) = axis.any_orthonormal_pair();
        let rim_sine_squared = sine * sine;
        let rim_drop = rim_sine_squared / (1.0 + (1.0 - rim_sine_squared).sqrt());
        let (turn, jitter) = (R2.dot(pixel.as_dvec2()).fract(), R2.perp_dot(pixel.as_dvec2()).rem_euclid(1.0));
        let (mut heading, step) = (DVec2::from_angle(turn * TAU), DVec2::from_angle(GOLDEN_TURN * TAU));
        let (mut seen, mut total) = (0.0, 0.0);
        for ray in 0..rays {
            // 1 less the cosine to the axis, which keeps its precision for a small light.
            let drop = (f64::from(ray) + jitter) / f64::from(rays) * rim_drop;
            let sine_squared = drop * (2.0 - drop);
            let direction = axis * (1.0 - drop) + (right * heading.x + up * heading.y) * sine_squared.sqrt();
            let length = distance * (1.0 - drop - (rim_sine_squared - sine_squared).max(0.0).sqrt());
            let weight = surface.face.dot(direction).max(0.0);
            total += weight;
            if weight > 0.0 && !geometry.blocks(&Ray { origin, direction, length }) {
                seen += weight;
            }
            heading = step.rotate(heading);
        }
        if total > 0.0 { seen / total } else { 0.0 }
    }
}
