//! KHR_lights_punctual.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual::{self as json, Type};
use serde_json::Value;

use super::document::valid;
use super::error::{Result, Warnings};
use super::transform::Pose;
use crate::scene::{Light, LightKind};

/// The light at the origin, and whether the file states its radius.
pub(super) fn convert(json: &json::Light, name: String, warnings: &mut Warnings) -> Result<(Light, bool)> {
    let light = match valid(json.type_, "type")? {
        Type::Point => Light::point(DVec3::ZERO, json.intensity),
        Type::Spot => {
            let (inner, outer) = json
                .spot
                .as_ref()
                .map_or((0.0, FRAC_PI_2 / 2.0), |spot| (spot.inner_cone_angle, spot.outer_cone_angle.min(FRAC_PI_2)));
            Light::spot(DVec3::ZERO, Vec3::NEG_Z, json.intensity, inner.min(outer), outer)
        }
        Type::Directional => Light::directional(Vec3::NEG_Z, json.intensity),
    };
    let extras: Value = json.extras.as_ref().map_or(Ok(Value::Null), |extras| serde_json::from_str(extras.get()))?;
    let radius = extras.get("radius");
    if radius.is_some_and(|radius| !radius.is_number()) {
        warnings.add("a light's extras.radius is ignored where it is not a number");
    }
    let radius_m = radius.and_then(Value::as_f64).map(|radius| radius as f32);
    // Some exporters write 0 for no limit.
    let range_m = json.range.filter(|&range| range != 0.0).unwrap_or(f32::INFINITY);
    let mut light = Light { name, color: json.color.into(), range_m, ..light };
    if let Some(radius_m) = radius_m {
        light.set_radius(radius_m);
    }
    Ok((light, radius_m.is_some()))
}

/// Moves and aims a light. Its range, radius and intensity do not scale.
pub(super) fn place(light: &mut Light, pose: &Pose) {
    light.position = pose.affine.translation;
    if let LightKind::Spot { direction, .. } | LightKind::Directional { direction, .. } = &mut light.kind {
        *direction = pose.forward().as_vec3();
    }
}
