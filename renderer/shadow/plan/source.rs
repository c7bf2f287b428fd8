//! A light as the planner sees it: where it reaches, how wide its kernels can be, and which faces it has.

use glam::{DVec3, Mat3, Vec3A};

use super::lens::{Lens, Optics, SPOT_FACE};
use super::nearest::{Nearest, NearestCasters, Reach};
use crate::atlas::{Basis, WIDEST_SPOT};
use crate::scene::{Light, LightId, LightKind, Scene, SceneIndex, SpotFalloff};
use crate::shaders::{ANY_FACE, Cuts, ENDLESS_M, LightData, NO_FACES, WIDEST_KERNEL};
use crate::shadow::Quality;
use crate::space::Aabb;

/// The angles by which a spot's face may be wider than its cone, for its kernels' sake. In steps, so that a moving
/// caster seldom changes the lens. More than the last scored worse in furnished rooms, for the texels that it takes.
const SPOT_MARGINS: [f32; 4] = [0.0, 4f32.to_radians(), 8f32.to_radians(), 12f32.to_radians()];
/// No face is wider than the widest spot's with a margin of 8°. A tap that would fall beyond it takes the texels at its
/// edge.
const WIDEST_SPOT_FACE: f32 = WIDEST_SPOT + SPOT_MARGINS[2];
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
    /// False too once it is found to be walled off.
    pub casts_shadow: bool,
    /// As [`LightJobs::trims`](super::LightJobs::trims).
    pub trims: bool,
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
    pub fn new(number: usize, id: LightId, light: &Light, setting: Setting, casters: &mut NearestCasters) -> Self {
        let Setting { scene, index, eye, world, quality } = setting;
        let casts_shadow = light.casts_shadow && light.shadow_strength > 0.0;
        let soft = casts_shadow && quality != Quality::Hard;
        let lens = Lens::of(light, scene, world);
        let forward = match light.kind {
            LightKind::Spot { direction, outer_angle, .. } if outer_angle <= WIDEST_SPOT => {
                Basis::along(direction).forward.into()
            }
            _ => Vec3A::ZERO,
        };
        let reach = Reach { position: lens.position, range_m: lens.range_m, radius_m: lens.radius_m.into(), forward };
        let has_size = casts_shadow && lens.radius_m > 0.0;
        let nearest = if has_size { casters.find(id, reach, scene, index) } else { Nearest::default() };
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
            nearest: if soft { nearest.distance_m as f32 } else { 0.0 }.max(lens.near_m()).recip(),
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
                let margin = SPOT_MARGINS.into_iter().find(|&margin| margin >= spread).unwrap_or(SPOT_MARGINS[3]);
                if outer_angle <= WIDEST_SPOT {
                    optics = Optics::Spot(basis, (outer_angle + margin).min(WIDEST_SPOT_FACE).tan().max(1e-4));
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
        Self {
            id,
            number,
            lens: Lens { optics, ..lens },
            casts_shadow,
            trims: nearest.touches || lens.cuts.count > 0,
            data,
            world,
        }
    }

    /// The widest kernel in a ball at `offset` from the light, as `kernel_radius` in `include/atlas.glsl` has it.
    /// `distance_m` is the length of that.
    #[inline]
    pub fn widest_kernel(&self, offset: Vec3A, distance_m: f32, ball_m: f32) -> f32 {
        let LightData { radius_m, nearest, min_kernel_m, max_kernel_m, range_m, direction, sun_m, .. } = self.data;
        let limited = |kernel_m: f32| kernel_m.max(min_kernel_m).min(max_kernel_m);
        if sun_m > 0.0 {
            // No blocker is farther off than where the last of the sun's rays enters the world.
            let (tangent, centre) = (radius_m / sun_m, (self.world.centre() - self.lens.position).as_vec3a());
            let walls = self.world.half().as_vec3a() + (offset - centre) * Vec3A::from(direction.signum()) + ball_m;
            let farthest = (walls / (Vec3A::from(direction.abs()) - tangent).max(Vec3A::splat(1e-6))).min_element();
            return limited(tangent * farthest.clamp(0.0, sun_m / 4.0));
        }
        let distance_m = (distance_m + ball_m).min(range_m);
        limited(radius_m * (distance_m * nearest - 1.0)).min(WIDEST_KERNEL * distance_m)
    }

    /// False only if no light arrives in a box at `offset` from the light, whose corners are `ball_m` from its middle.
    /// As `reaches` in `include/lights.glsl`.
    #[inline]
    pub fn reaches(&self, offset: Vec3A, half: Vec3A, ball_m: f32) -> bool {
        let LightData { range_m, direction, cos_outer, .. } = self.data;
        let outside_cone = || {
            let along = offset.dot(direction.into());
            let across = (offset.length_squared() - along * along).max(0.0).sqrt();
            across * cos_outer - along * (1.0 - cos_outer * cos_outer).sqrt()
        };
        (offset.abs() - half).max(Vec3A::ZERO).length_squared() < range_m * range_m
            && (cos_outer == -1.0 || outside_cone() <= ball_m)
    }
}
