//! A light as the planner sees it: where it reaches, how wide its kernels can be, and which faces it has.

use glam::{DAffine3, DVec3, Mat3, Vec3};

use super::lens::{Lens, Optics, SPOT_FACE};
use crate::atlas::{Basis, WIDEST_SPOT};
use crate::scene::{Light, LightId, LightKind, Scene, SceneIndex, SpotFalloff};
use crate::shaders::{ANY_FACE, Cuts, ENDLESS_M, LightData, NO_FACES, WIDEST_KERNEL};
use crate::shadow::Quality;
use crate::space::Aabb;

/// Within this many radii of a light, casters are measured by their triangles and not by their boxes.
const EXACT_RADII: f64 = 16.0;
/// The angles by which a spot's face may be wider than its cone, for its kernels' sake. In steps, so that a moving
/// caster seldom changes the lens. A wider face scored worse in furnished rooms, as the texels in its middle get too
/// coarse, so a tap that would fall beyond the last of these takes the texels at the face's edge.
const SPOT_MARGINS: [f32; 3] = [0.0, 4f32.to_radians(), 8f32.to_radians()];
/// A sun stands this many times the scene's radius away. Farther would cost precision, and nearer would skew kernels.
const SUN_RADII: f64 = 8.0;

/// What all the sources of a frame share.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub scene: &'a Scene,
    pub index: &'a SceneIndex,
    pub eye: DVec3,
    /// It holds every caster and receiver.
    pub world: Aabb,
    pub quality: Quality,
}

pub(super) struct Source {
    pub id: LightId,
    /// Its position in [`Scene::lights`].
    pub number: usize,
    pub lens: Lens,
    pub casts_shadow: bool,
    /// Without its `first_face`.
    pub data: LightData,
    world: Aabb,
}

impl Lens {
    /// A spot's is a cube's until its kernels are known.
    fn of(light: &Light, scene: &Scene, world: Aabb) -> Self {
        let (position, range_m, radius_m, optics) = match light.kind {
            LightKind::Directional { direction, .. } => {
                // In coarse steps, so that moving casters seldom change it.
                let world = if world.is_empty() { Aabb::around(DVec3::ZERO, DVec3::ONE) } else { world };
                let radius = (1.3 * world.half().length()).max(1e-6).log2().ceil().exp2();
                let middle = (world.centre() / (radius / 4.0)).round() * (radius / 4.0);
                (middle, f64::INFINITY, 0.0, Optics::Sun(Basis::along(direction), (SUN_RADII * radius) as f32))
            }
            _ => (light.position, light.range_m.into(), light.radius_m, Optics::Cube),
        };
        Self { position, range_m, radius_m, optics, cuts: Cuts::around(scene, position, range_m) }
    }
}

impl Source {
    pub fn new(number: usize, id: LightId, light: &Light, setting: Setting) -> Self {
        let Setting { scene, index, eye, world, quality } = setting;
        let casts_shadow = light.casts_shadow && light.shadow_strength > 0.0;
        let soft = casts_shadow && quality != Quality::Hard;
        let lens = Lens::of(light, scene, world);
        let mut data = LightData {
            position: (lens.position - eye).as_vec3(),
            range_m: (lens.range_m as f32).min(ENDLESS_M),
            intensity: light.color * light.intensity,
            radius_m: lens.radius_m,
            cos_outer: -1.0,
            cone_scale: 1.0,
            strength: light.shadow_strength,
            min_kernel_m: if soft { light.min_penumbra_m / 2.0 } else { 0.0 },
            max_kernel_m: if soft { (light.max_penumbra_m / 2.0).min(f32::MAX) } else { 0.0 },
            nearest: if soft && lens.radius_m > 0.0 { nearest_caster(&lens, scene, index) as f32 } else { 0.0 }
                .max(lens.near_m())
                .recip(),
            first_face: NO_FACES,
            only_face: ANY_FACE,
            light_from_world: Mat3::IDENTITY,
            ..LightData::default()
        };
        let mut optics = lens.optics;
        match (light.kind, optics) {
            (LightKind::Spot { direction, inner_angle, outer_angle, falloff }, _) => {
                let basis = Basis::along(direction);
                data.direction = basis.forward;
                data.cos_outer = outer_angle.cos();
                data.cone_scale = (inner_angle.cos() - data.cos_outer).max(1e-9).recip();
                data.cone_squared = f32::from(falloff == SpotFalloff::Squared);
                // Blockers outside the cone shade its rim.
                let spread = if soft { (light.radius_m * data.nearest).atan() } else { 0.0 };
                let margin = SPOT_MARGINS.into_iter().find(|&margin| margin >= spread).unwrap_or(SPOT_MARGINS[2]);
                if outer_angle <= WIDEST_SPOT {
                    optics = Optics::Spot(basis, (outer_angle + margin).tan().max(1e-4));
                    data.only_face = SPOT_FACE as u32;
                    data.light_from_world = basis.view_from_relative();
                }
            }
            (LightKind::Directional { angular_radius, .. }, Optics::Sun(basis, distance)) => {
                data.direction = basis.forward;
                data.light_from_world = basis.view_from_relative();
                data.sun_m = distance;
                data.radius_m = distance * angular_radius.tan();
                data.nearest = (1.0 + 1.0 / SUN_RADII as f32) / distance;
            }
            _ => {}
        }
        Self { id, number, lens: Lens { optics, ..lens }, casts_shadow, data, world }
    }

    /// The widest kernel in a ball at `offset` from the light, as `kernel_radius` in `include/atlas.glsl` has it.
    #[inline]
    pub fn widest_kernel(&self, offset: Vec3, ball_m: f32) -> f32 {
        let LightData { radius_m, nearest, min_kernel_m, max_kernel_m, range_m, direction, sun_m, .. } = self.data;
        if sun_m > 0.0 {
            // No blocker is farther off than where the last of the sun's rays enters the world.
            let (tangent, centre) = (radius_m / sun_m, (self.world.centre() - self.lens.position).as_vec3());
            let walls = self.world.half().as_vec3() + (offset - centre) * direction.signum() + ball_m;
            let farthest = (walls / (direction.abs() - tangent).max(Vec3::splat(1e-6))).min_element();
            return (tangent * farthest.clamp(0.0, sun_m / 4.0)).clamp(min_kernel_m, max_kernel_m);
        }
        let distance_m = (offset.length() + ball_m).min(range_m);
        (radius_m * (distance_m * nearest - 1.0)).clamp(min_kernel_m, max_kernel_m).min(WIDEST_KERNEL * distance_m)
    }

    /// Whether its range holds all of a ball, which is relative to the eye, and its cone the ball's centre.
    pub fn covers(&self, centre: Vec3, ball_m: f32) -> bool {
        centre.distance(self.data.position) + ball_m < self.data.range_m && self.reaches(centre, Vec3::ZERO)
    }

    /// False only if no light arrives in the box, which is relative to the eye. As `reaches` in `include/lights.glsl`.
    #[inline]
    pub fn reaches(&self, centre: Vec3, half: Vec3) -> bool {
        let LightData { position, range_m, direction, cos_outer, .. } = self.data;
        let offset = centre - position;
        let outside_cone = || {
            let along = offset.dot(direction);
            let across = (offset.length_squared() - along * along).max(0.0).sqrt();
            across * cos_outer - along * (1.0 - cos_outer * cos_outer).sqrt()
        };
        (offset.abs() - half).max(Vec3::ZERO).length_squared() < range_m * range_m
            && (cos_outer == -1.0 || outside_cone() <= half.length())
    }
}

/// A distance within which nothing blocks the light.
fn nearest_caster(lens: &Lens, scene: &Scene, index: &SceneIndex) -> f64 {
    let radius = f64::from(lens.radius_m);
    let least_squared = std::cell::Cell::new(lens.range_m.min(ENDLESS_M.into()).powi(2));
    index.query(
        |bounds| bounds.distance_squared(lens.position) < least_squared.get(),
        |placed| {
            let instance = &scene.instances[placed.id];
            let (mesh, transform) =
                (&scene.meshes[instance.mesh], DAffine3::from_translation(-lens.position) * instance.world_from_object);
            if !instance.is_caster(scene) {
                return;
            } else if instance.deformation().is_some() {
                return least_squared.set(least_squared.get().min(placed.bounds.distance_squared(lens.position)));
            }
            let may_be_nearer = |bounds: &Aabb| {
                Some(bounds.transformed(&transform).distance_squared(DVec3::ZERO))
                    .filter(|&squared| squared < least_squared.get())
            };
            mesh.pieces.leaves(may_be_nearer, |triangles, squared| {
                if squared > (EXACT_RADII * radius).powi(2) {
                    return least_squared.set(squared);
                }
                for corners in &mesh.data().indices.as_chunks::<3>().0[triangles] {
                    let [a, b, c] =
                        corners.map(|at| transform.transform_point3(mesh.data().positions[at as usize].as_dvec3()));
                    // A triangle is no nearer than its box, or than its plane.
                    let to_box = Aabb::of_points([a, b, c]).distance_squared(DVec3::ZERO);
                    if to_box < least_squared.get() && [a, b, c].iter().any(|corner| corner.length() > radius) {
                        let to_plane = (b - a).cross(c - a).normalize_or_zero().dot(a).powi(2);
                        least_squared.set(least_squared.get().min(to_box.max(to_plane)));
                    }
                }
            });
        },
    );
    least_squared.get().sqrt().max(radius)
}
