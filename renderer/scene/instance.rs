//! A mesh placed in the world.

use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;

use super::{MaterialId, Mesh, MeshId, Pose, Result, Scene, check};
use crate::space::Aabb;

/// The greatest coordinate or scale in a scene. Squared distances must fit an `f32` on the GPU.
pub(crate) const WORLD_LIMIT: f64 = 1e15;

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
    /// How the mesh is deformed first. Without one, its vertices are used as they are.
    pub pose: Option<Arc<Pose>>,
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
        Self {
            name,
            mesh,
            material,
            world_from_object,
            pose: None,
            visible: true,
            casts_shadow: true,
            receives_shadow: true,
        }
    }

    pub(crate) fn is_drawn(&self, mesh: &Mesh) -> bool {
        self.visible && mesh.primitive_count() > 0
    }

    /// Points and lines have no area to block light with, and clear glass blocks too little.
    pub(crate) fn is_caster(&self, scene: &Scene) -> bool {
        let material = &scene.materials[self.material];
        self.visible
            && self.casts_shadow
            && scene.meshes[self.mesh].triangle_count() > 0
            && (!material.is_blended() || material.shadow_cutoff().is_some())
    }

    /// The pose, unless it has nothing to deform the mesh with.
    pub(crate) fn deformation(&self) -> Option<&Arc<Pose>> {
        self.pose.as_ref().filter(|pose| !(pose.joints.is_empty() && pose.morph_weights.is_empty()))
    }

    /// Visits each run of primitives whose box, in the object's space, `accept` passes, with what it returned. A run
    /// is one piece, or up to `most` primitives. A posed mesh is one run, since its pieces' boxes ignore the pose.
    pub(crate) fn visit_runs<R>(
        &self,
        mesh: &Mesh,
        most: usize,
        mut accept: impl FnMut(&Aabb) -> Option<R>,
        mut visit: impl FnMut(Range<usize>, R),
    ) {
        let Some(pose) = self.deformation() else { return mesh.pieces.groups(most, accept, visit) };
        if let Some(found) = accept(&pose.bounds(mesh, &DAffine3::IDENTITY)) {
            visit(0..mesh.primitive_count(), found);
        }
    }

    /// How much longer a length in the mesh becomes, along the axis that is scaled most.
    pub(crate) fn stretch(&self) -> f64 {
        let axes = self.world_from_object.matrix3;
        axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared()).sqrt()
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.world_from_object.matrix3.determinant() < 0.0
    }

    /// A box in the world that holds the posed mesh.
    pub(super) fn bounds(&self, mesh: &Mesh) -> Aabb {
        match &self.pose {
            Some(pose) => pose.bounds(mesh, &self.world_from_object),
            None => mesh.bounds().transformed(&self.world_from_object),
        }
    }

    pub(super) fn check(&self, mesh: &Mesh) -> Result<()> {
        let bounded = self.world_from_object.to_cols_array().iter().all(|term| term.abs() <= WORLD_LIMIT);
        check("instance", &self.name, &[(bounded, "its transform must be finite, with no term above 1e15")])?;
        self.pose.as_ref().map_or(Ok(()), |pose| pose.check(mesh, &self.name))?;
        let within = mesh.primitive_count() == 0 || self.bounds(mesh).is_within(WORLD_LIMIT);
        check("instance", &self.name, &[(within, "its transform must leave its mesh within 1e15 m of the origin")])
    }
}
