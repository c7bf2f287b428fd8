//! Point, spot and directional lights, after KHR_lights_punctual.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DVec3, Vec3};

use super::instance::WORLD_LIMIT;
use super::{Result, check, is_amount};

/// How a spot fades between its cones, where `t` runs from 0 at the outer cone's cosine to 1 at the inner's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpotFalloff {
    /// `t`.
    Linear,
    /// `t²`, as glTF recommends.
    #[default]
    Squared,
}

/// The directions in which a light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// All of them.
    Point,
    /// A cone. Equal angles give a hard rim.
    Spot {
        /// The cone's axis, of any length from 1e-18 to 1e18.
        direction: Vec3,
        /// Within this angle of the axis the light is full.
        inner_angle: f32,
        /// Beyond this angle, at most π/2, there is none.
        outer_angle: f32,
        /// The fade between the two.
        falloff: SpotFalloff,
    },
    /// One, from a disc that is infinitely far away. The light's position, range and radius are unused.
    Directional {
        /// The way that the light travels, of any length from 1e-18 to 1e18.
        direction: Vec3,
        /// Half the angle that the disc spans, at most π/4. It sets how soft shadows are; 0 gives hard ones.
        angular_radius: f32,
    },
}

/// A small sphere, or a distant disc, that gives light.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// Shown in errors and captures.
    pub name: String,
    /// Point, spot or directional.
    pub kind: LightKind,
    /// The sphere's centre.
    pub position: DVec3,
    /// Linear RGB, which multiplies the intensity.
    pub color: Vec3,
    /// Luminous intensity, in candela. For a directional light, illuminance on a surface that faces it, in lux.
    pub intensity: f32,
    /// The light fades to nothing at this distance. It may be infinite, and has no effect on shadows.
    pub range_m: f32,
    /// The sphere's radius, which sets how soft shadows are; 0 gives hard ones. Geometry inside it blocks nothing.
    pub radius_m: f32,
    /// Whether anything blocks this light.
    pub casts_shadow: bool,
    /// The share of the light that a full shadow removes, from 0 to 1.
    pub shadow_strength: f32,
    /// Penumbrae are widened to at least this, measured across the light's direction at the receiver.
    pub min_penumbra_m: f32,
    /// Penumbrae are narrowed to at most this. It may be infinite.
    pub max_penumbra_m: f32,
}

impl Light {
    /// The radius of a light that states none: about that of a household bulb.
    pub const DEFAULT_RADIUS_M: f32 = 0.03;

    /// The angular radius of a directional light that states none: the sun's, seen from Earth.
    pub const SUN_ANGULAR_RADIUS: f32 = 0.00465;

    /// A white, shadow-casting point light of unlimited range and the default radius.
    pub fn point(position: DVec3, intensity_cd: f32) -> Self {
        Self {
            name: String::new(),
            kind: LightKind::Point,
            position,
            color: Vec3::ONE,
            intensity: intensity_cd,
            range_m: f32::INFINITY,
            radius_m: Self::DEFAULT_RADIUS_M,
            casts_shadow: true,
            shadow_strength: 1.0,
            min_penumbra_m: 0.0,
            max_penumbra_m: f32::INFINITY,
        }
    }

    /// As [`Light::point`], but confined to a cone, with glTF's falloff.
    pub fn spot(position: DVec3, direction: Vec3, intensity_cd: f32, inner_angle: f32, outer_angle: f32) -> Self {
        let kind = LightKind::Spot { direction, inner_angle, outer_angle, falloff: SpotFalloff::Squared };
        Self { kind, ..Self::point(position, intensity_cd) }
    }

    /// A white, shadow-casting light as wide as the sun, which travels along `direction`.
    pub fn directional(direction: Vec3, lux: f32) -> Self {
        let kind = LightKind::Directional { direction, angular_radius: Self::SUN_ANGULAR_RADIUS };
        Self { kind, ..Self::point(DVec3::ZERO, lux) }
    }

    /// Sets [`radius_m`](Self::radius_m). A directional light is too far away for a length to say how wide it looks,
    /// so it heeds only 0, which gives any light hard shadows.
    pub fn set_radius(&mut self, radius_m: f32) {
        self.radius_m = radius_m;
        if let (LightKind::Directional { angular_radius, .. }, 0.0) = (&mut self.kind, radius_m) {
            *angular_radius = 0.0;
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (aimed, cone, disc) = match self.kind {
            LightKind::Point => (true, true, true),
            LightKind::Spot { direction, inner_angle, outer_angle, .. } => (
                direction.try_normalize().is_some(),
                (0.0..=outer_angle).contains(&inner_angle) && outer_angle > 0.0 && outer_angle <= FRAC_PI_2,
                true,
            ),
            LightKind::Directional { direction, angular_radius } => {
                (direction.try_normalize().is_some(), true, (0.0..=FRAC_PI_4).contains(&angular_radius))
            }
        };
        let is_length = |metres: f32| (0.0..=WORLD_LIMIT as f32).contains(&metres);
        let rules = [
            (
                self.position.abs().cmple(DVec3::splat(WORLD_LIMIT)).all(),
                "its position must be finite and within 1e15 m",
            ),
            (is_amount(self.color), "its colour must be finite and not negative"),
            (
                self.intensity >= 0.0 && is_amount(self.color * self.intensity),
                "its intensity must be finite and not negative",
            ),
            (self.range_m > 0.0, "its range must be above 0"),
            (is_length(self.radius_m), "its radius must be finite and not negative"),
            ((0.0..=1.0).contains(&self.shadow_strength), "its shadow strength must be from 0 to 1"),
            (is_length(self.min_penumbra_m), "its least penumbra must be finite and not negative"),
            (self.max_penumbra_m >= self.min_penumbra_m, "its greatest penumbra must not be below its least"),
            (aimed, "its direction must be finite and not zero"),
            (cone, "its cone needs 0 ≤ inner angle ≤ outer angle ≤ π/2, and an outer angle above 0"),
            (disc, "its angular radius must be from 0 to π/4"),
        ];
        check("light", &self.name, &rules)
    }
}
