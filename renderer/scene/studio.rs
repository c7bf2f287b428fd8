//! A camera and lights for a scene that has none, fitted to its size.

use std::cell::Cell;

use glam::{DVec3, Vec3};

use super::{Camera, Instance, Light, LightId, Projection, Result, Scene};
use crate::space::Aabb;

/// Where the camera is seen from the scene: in front, a little above and to the right.
const TO_CAMERA: DVec3 = DVec3::new(0.45, 0.45, 1.0);
/// Vertical. A wider lens, brought this near, would distort the scene.
const FIELD_OF_VIEW_DEGREES: f64 = 28.0;
/// The share of the picture's width or height that the scene fills.
const FILLED: f64 = 0.92;
/// Keeps a scene that is one point apart from its camera and lights.
const LEAST_RADIUS_M: f64 = 1e-6;

/// Each light's name, its direction from the scene, and its illuminance there in lux for each cd/m² of surroundings.
const RIG: [(&str, DVec3, f32); 2] =
    [("rig key", DVec3::new(-0.5, 0.9, 0.65), 3.5), ("rig fill", DVec3::new(0.9, 0.5, 0.2), 0.8)];
/// In radii of the scene.
const RIG_DISTANCE: f64 = 4.0;
const RIG_RADIUS: f64 = 0.12;
/// In radians. The inner one holds the scene.
const RIG_CONES: (f32, f32) = (0.26, 0.3);

/// The most of a scene's diagonal that a light's default radius may be.
const BULB_SHARE: f64 = 0.01;

fn radius_of(bounds: Aabb) -> f64 {
    bounds.half().length().max(LEAST_RADIUS_M).max(bounds.centre().length() * 1e-12)
}

impl Camera {
    /// Looks at all that is visible from the front, a little above and to the right, in an image `aspect` times as
    /// wide as it is tall. It comes as near as the vertices allow.
    pub fn framing_scene(scene: &Scene, aspect: f64) -> Self {
        let index = scene.index();
        let (bounds, centre) = (index.bounds(), index.bounds().centre());
        // The greatest dot product of a vector with any vertex, from the centre.
        let extent = |toward| {
            let farthest = Cell::new(f64::MIN);
            let beyond = |bounds: &Aabb| box_extent(bounds, centre, toward) > farthest.get();
            index.query(beyond, |placed| {
                farthest.set(vertex_extent(scene, &scene.instances[placed.id], centre, toward, farthest.get()));
            });
            farthest.get()
        };
        if bounds.is_empty() {
            return Self::default();
        }
        let y_fov = FIELD_OF_VIEW_DEGREES.to_radians();
        let turned = Self { projection: Projection::Perspective { y_fov }, ..Self::looking_at(TO_CAMERA, DVec3::ZERO) };
        let [right, up, back] = DVec3::AXES.map(|axis| turned.rotation * axis);
        // Two opposite sides of the view, each pushed in until it touches, meet at the eye.
        let touch = |axis: DVec3, tangent: f64| {
            let [high, low] = [axis, -axis].map(|side| extent(side + back * tangent));
            (axis * (high - low) / 2.0, (high + low) / (2.0 * tangent))
        };
        let tangent = FILLED * (y_fov / 2.0).tan();
        let ((x, for_width), (y, for_height)) = (touch(right, tangent * aspect), touch(up, tangent));
        let (front, radius) = (extent(back), radius_of(bounds));
        let distance = for_width.max(for_height).max(front + 0.1 * radius);
        Self { position: centre + x + y + back * distance, near_m: radius * 1e-3, ..turned }
    }
}

fn box_extent(bounds: &Aabb, origin: DVec3, toward: DVec3) -> f64 {
    (bounds.centre() - origin).dot(toward) + bounds.half().dot(toward.abs())
}

/// How far an instance's vertices reach, or `at_least`.
fn vertex_extent(scene: &Scene, instance: &Instance, origin: DVec3, toward: DVec3, at_least: f64) -> f64 {
    let (mesh, transform) = (&scene.meshes[instance.mesh], &instance.world_from_object);
    let (shift, toward) = ((transform.translation - origin).dot(toward), transform.matrix3.transpose() * toward);
    if let Some(pose) = instance.deformation() {
        let reach = |vertex| pose.position(mesh.data(), vertex).as_dvec3().dot(toward) + shift;
        return (0..mesh.data().positions.len()).map(reach).fold(at_least, f64::max);
    }
    let (farthest, data) = (Cell::new(at_least - shift), mesh.data());
    let beyond = |bounds: &Aabb| (box_extent(bounds, DVec3::ZERO, toward) > farthest.get()).then_some(());
    mesh.pieces.leaves(beyond, |primitives, ()| {
        let corners = data.topology.corners();
        for &at in &data.indices[primitives.start * corners..primitives.end * corners] {
            farthest.set(farthest.get().max(data.positions[at as usize].as_dvec3().dot(toward)));
        }
    });
    farthest.get() + shift
}

impl Scene {
    /// [`Light::DEFAULT_RADIUS_M`], or less where the visible scene and a light at `position` are so small that such
    /// a bulb would swallow what should cast its shadows.
    pub fn default_light_radius_m(&self, position: DVec3) -> f32 {
        let bounds = self.bounds();
        if bounds.is_empty() {
            return Light::DEFAULT_RADIUS_M;
        }
        let diagonal = 2.0 * radius_of(bounds.union(Aabb::of_points([position])));
        Light::DEFAULT_RADIUS_M.min((BULB_SHARE * diagonal) as f32)
    }

    /// Adds a key and a fill spot light that cast soft shadows over all that is now visible, and suit
    /// [`Camera::framing_scene`]. They are as bright as the [`environment`](Self::environment) calls for, and it stays,
    /// even if it was only the default. An empty scene gets none.
    pub fn add_light_rig(&mut self) -> Result<Vec<LightId>> {
        let (bounds, environment) = (self.bounds(), self.environment().cloned());
        if bounds.is_empty() {
            return Ok(Vec::new());
        }
        let mean = environment.as_ref().map(|held| held.irradiance()[0].dot(Vec3::splat(1.0 / 3.0)));
        let (mean, radius) = (mean.filter(|&mean| mean > 0.0).unwrap_or(1.0), radius_of(bounds));
        let lights = RIG.map(|(name, from, lux)| {
            let offset = from.normalize() * RIG_DISTANCE * radius;
            let (candela, (inner, outer)) = (lux * mean * offset.length_squared() as f32, RIG_CONES);
            let spot = Light::spot(bounds.centre() + offset, -from.as_vec3(), candela, inner, outer);
            Light { name: name.into(), radius_m: (RIG_RADIUS * radius) as f32, ..spot }
        });
        lights.iter().try_for_each(Light::check)?;
        self.set_environment(environment);
        lights.into_iter().map(|light| self.add_light(light)).collect()
    }
}
