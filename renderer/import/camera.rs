//! Perspective and orthographic cameras.

use gltf::json;
use gltf::json::camera::Type;

use super::document::valid;
use super::error::{Result, invalid};
use super::transform::Pose;
use crate::scene::{Camera, Projection};

/// The camera at the origin. Its aspect ratio is left to the image.
pub(super) fn convert(json: &json::Camera) -> Result<Camera> {
    let missing = || invalid("it lacks the projection that its type names");
    let (projection, near, far) = match valid(json.type_, "type")? {
        Type::Perspective => {
            let lens = json.perspective.as_ref().ok_or_else(missing)?;
            (Projection::Perspective { y_fov: lens.yfov.into() }, lens.znear, lens.zfar.unwrap_or(f32::INFINITY))
        }
        Type::Orthographic => {
            let lens = json.orthographic.as_ref().ok_or_else(missing)?;
            (Projection::Orthographic { height_m: 2.0 * f64::from(lens.ymag.abs()) }, lens.znear, lens.zfar)
        }
    };
    Ok(Camera { projection, near_m: near.into(), far_m: far.into(), ..Camera::default() })
}

/// The camera moved and turned. Its lens does not scale.
pub(super) fn placed(camera: Camera, pose: &Pose) -> Camera {
    Camera { position: pose.affine.translation, rotation: pose.orientation(), ..camera }
}
