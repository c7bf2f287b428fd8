//! A mesh placed in the world.

use glam::DAffine3;

use super::{MaterialId, Mesh, MeshId, Result, check};

/// The greatest coordinate or scale in a scene. Squared distances must fit an `f32` on the GPU.
pub(super) const WORLD_LIMIT: f64 = 1e15;

/// A mesh placed in the world, with a material.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Shown in errors.
    pub name: String,
    /// The geometry.
    pub mesh: MeshId,
    /// The surface.
    pub material: MaterialId,
    /// Any affine transform. One that mirrors keeps the mesh's outside outward.
    pub world_from_object: DAffine3,
    /// A hidden instance is not seen and casts no shadow.
    pub visible: bool,
    /// Whether it blocks light.
    pub casts_shadow: bool,
    /// Whether shadows fall on it.
    pub receives_shadow: bool,
}

impl Instance {
    /// A visible instance that casts and receives shadows.
    pub fn new(mesh: MeshId, material: MaterialId, world_from_object: DAffine3) -> Self {
        let name = String::new();
        Self { name, mesh, material, world_from_object, visible: true, casts_shadow: true, receives_shadow: true }
    }

    pub(crate) fn is_drawn(&self, mesh: &Mesh) -> bool {
        self.visible && mesh.triangle_count() > 0
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.world_from_object.matrix3.determinant() < 0.0
    }

    pub(super) fn check(&self) -> Result<()> {
        let bounded = self.world_from_object.to_cols_array().iter().all(|term| term.abs() <= WORLD_LIMIT);
        check("instance", &self.name, &[(bounded, "its transform must be finite, with no term above 1e15")])
    }
}
