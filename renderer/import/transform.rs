//! A node's transform, whole and in the parts that animations replace.

use std::ops::Mul;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

use super::document::Node;
use super::error::{Result, invalid};

/// A transform from a node's space to its parent's, or to the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub affine: DAffine3,
    /// The rotations alone, which still aim a light or camera whose node is scaled to nothing.
    rotation: DQuat,
}

impl Pose {
    pub const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, rotation: DQuat::IDENTITY };

    /// Where the node's −Z axis points.
    pub fn forward(&self) -> DVec3 {
        -self.affine.matrix3.z_axis.normalize_or(self.rotation * DVec3::Z)
    }

    /// The rotation that keeps the node's Z axis and comes nearest to its Y axis, whatever the scale or shear.
    pub fn orientation(&self) -> DQuat {
        let back = -self.forward();
        let right = self.affine.matrix3.y_axis.cross(back).try_normalize();
        right.map_or(self.rotation, |right| DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)))
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self { affine: self.affine * child.affine, rotation: self.rotation * child.rotation }
    }
}

/// A transform in the parts that animations replace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    pub fn pose(self) -> Pose {
        let affine = DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation);
        Pose { affine, rotation: self.rotation }
    }
}

/// A node's own transform, both whole and in parts. The whole keeps any shear in a matrix.
pub(super) fn rest(node: &Node) -> Result<(Pose, Trs)> {
    if let Some(matrix) = &node.matrix {
        let affine = DAffine3::from_mat4(DMat4::from_cols_array(matrix));
        let (scale, rotation, translation) = affine.to_scale_rotation_translation();
        let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
        return Ok((Pose { affine, rotation }, Trs { translation, rotation, scale }));
    }
    let rotation = node.rotation.map_or(DVec4::W, DVec4::from).try_normalize();
    let parts = Trs {
        translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: DQuat::from_vec4(rotation.ok_or_else(|| invalid("its rotation must be a unit quaternion"))?),
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
    };
    Ok((parts.pose(), parts))
}
