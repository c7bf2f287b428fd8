//! Rays against a scene. Positions are relative to its camera, and instances share their mesh's hierarchy.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use super::cutout::is_hole;
use super::pose::posed;
use super::shape::{Boxes, Crossing, Ray, Shape};
use super::surface::Surface;
use crate::scene::{Instance, Material, MeshData, Pose, Scene};

/// An instance, ready for rays.
struct Part<'a> {
    instance: &'a Instance,
    mesh: &'a MeshData,
    material: &'a Material,
    shape: Arc<Shape>,
    relative_from_shape: DAffine3,
    shape_from_relative: DAffine3,
}

impl Part<'_> {
    fn any(&self, ray: &Ray, stops: impl FnMut(Crossing) -> bool) -> bool {
        let origin = self.shape_from_relative.transform_point3(ray.origin);
        let direction = self.shape_from_relative.transform_vector3(ray.direction);
        self.shape.any(&Ray { origin, direction, length: ray.length }, stops)
    }

    fn surface(&self, ray: &Ray, crossing: &Crossing) -> Surface {
        let turned = |normal: DVec3| (self.shape_from_relative.matrix3.transpose() * normal).try_normalize();
        let [a, b, c] = crossing.vertices.map(|at| self.shape.positions[at]);
        let face = turned((b - a).cross(c - a)).unwrap_or_default();
        let face = face * -face.dot(ray.direction).signum();
        let normal = crossing.interpolate(&self.shape.normals).and_then(|normal| turned(normal.into())).unwrap_or(face);
        Surface {
            position: ray.origin + ray.direction * crossing.t,
            face,
            normal: normal * normal.dot(face).signum(),
            receives: self.instance.receives_shadow,
        }
    }
}

/// Every visible instance that has triangles.
pub(super) struct Geometry<'a> {
    scene: &'a Scene,
    parts: Vec<Part<'a>>,
    boxes: Boxes,
}

impl<'a> Geometry<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let instances = scene.instances().map(|(_, instance)| instance);
        let drawn = Vec::from_iter(
            instances.filter(|instance| instance.visible && scene.meshes[instance.mesh].triangle_count() > 0),
        );
        let meshes: HashSet<_> = drawn.iter().map(|instance| instance.mesh).collect();
        let shapes: HashMap<_, _> =
            meshes.into_par_iter().map(|id| (id, shape_of(scene.meshes[id].data(), None, DMat3::IDENTITY))).collect();
        let part = |instance: &'a Instance| {
            let DAffine3 { matrix3, translation } = instance.world_from_object;
            let mesh = scene.meshes[instance.mesh].data();
            // Rays cannot be taken back through a transform that flattens, so the vertices go through it.
            let (shape, matrix3) = match (instance.pose.as_deref(), matrix3.determinant().is_normal()) {
                (None, true) => (Arc::clone(&shapes[&instance.mesh]), matrix3),
                (pose, true) => (shape_of(mesh, pose, DMat3::IDENTITY), matrix3),
                (pose, false) => (shape_of(mesh, pose, matrix3), DMat3::IDENTITY),
            };
            let relative_from_shape = DAffine3::from_mat3_translation(matrix3, translation - scene.camera().position);
            let (material, shape_from_relative) = (&scene.materials[instance.material], relative_from_shape.inverse());
            Part { instance, mesh, material, shape, relative_from_shape, shape_from_relative }
        };
        let parts: Vec<_> = drawn.into_par_iter().map(part).collect();
        let boxes = Boxes::new(parts.iter().map(|part| part.shape.bounds.transformed(&part.relative_from_shape)));
        Self { scene, parts, boxes }
    }

    /// The first surface that a camera sees along a ray, less the blended ones.
    pub fn seen(&self, ray: &Ray) -> Option<Surface> {
        let (mut nearest, mut length) = (None, ray.length);
        self.boxes.any(ray, |at| {
            let part = &self.parts[at];
            !part.material.is_blended()
                && part.any(&Ray { length, ..*ray }, |crossing| {
                    let shown = crossing.t < length && (crossing.front || part.material.double_sided);
                    if shown && !is_hole(self.scene, part.material, part.mesh, &crossing) {
                        (nearest, length) = (Some((part, crossing)), crossing.t);
                    }
                    false
                })
        });
        nearest.map(|(part, crossing)| part.surface(ray, &crossing))
    }

    /// Whether a caster, from either side, stops a ray.
    pub fn blocks(&self, ray: &Ray) -> bool {
        self.boxes.any(ray, |at| {
            let part = &self.parts[at];
            part.instance.casts_shadow
                && part.any(ray, |crossing| !is_hole(self.scene, part.material, part.mesh, &crossing))
        })
    }
}

fn shape_of(mesh: &MeshData, pose: Option<&Pose>, transform: DMat3) -> Arc<Shape> {
    let (positions, normals) = posed(mesh, pose.unwrap_or(&Pose::default()));
    let positions = positions.iter().map(|position| transform * position.as_dvec3()).collect();
    Arc::new(Shape::new(positions, if transform == DMat3::IDENTITY { normals } else { Vec::new() }, &mesh.indices))
}
