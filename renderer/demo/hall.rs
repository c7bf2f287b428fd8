//! The stress scene: a closed hall of square bays, each with a light, a table and props, and pillars between them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, DVec3, Quat, UVec2, Vec2, Vec3, dvec3, vec2, vec3};

use super::Demo;
use super::motion::Motion;
use super::random::Random;
use super::stage::Stage;
use crate::scene::{Camera, Instance, Light, Material, MaterialId, MeshData, MeshId, Projection};
use crate::shapes;

const BAY_M: f32 = 4.0;
const HEIGHT_M: f32 = 6.0;
const WALL_M: f32 = 0.2;
const LOOP_S: f64 = 4.0;
const PROP_MESHES: usize = 24;
const PROP_MATERIALS: usize = 16;
const PROPS_PER_MOVER: u32 = 10;
const LIGHTS_PER_SPOT: u32 = 4;

// Counts of instances.
const SHELL: u32 = 6;
const PILLAR: u32 = 2;
const TABLE: u32 = 5;
const USUAL_PROPS: u32 = 5;

/// The size of [`Demo::hall`], and what moves in it. The camera and a tenth of the props always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hall {
    /// One to a bay, 4 m apart: 8 cd with a range of 6 m. Every fourth is a spot.
    pub lights: u32,
    /// The exact number of instances, spread evenly over the bays. `None` gives 12 to a bay and 6 for the room.
    pub instances: Option<u32>,
    /// Whether every light moves too.
    pub moving_lights: bool,
}

pub(super) fn build(options: Hall) -> Demo {
    let bays = options.lights.max(1);
    let across = (bays - 1).isqrt() + 1;
    let grid = UVec2::new(across, bays.div_ceil(across));
    let size = grid.as_vec2() * BAY_M;
    let instances =
        options.instances.unwrap_or(bays.saturating_mul(PILLAR + TABLE + USUAL_PROPS).saturating_add(SHELL));
    let furniture = instances.saturating_sub(SHELL);

    let mut builder = Builder::new();
    builder.shell(size, instances);
    // Its own generator keeps the lights the same at any number of instances.
    let mut random = Random(1);
    // Bays fill from the camera's corner, so a short last row is the farthest.
    let corner = vec3(size.x, 0.0, size.y) / 2.0;
    for bay in 0..bays {
        let cell = UVec2::new(bay % across, bay / across);
        let centre = corner - vec3(cell.x as f32 + 0.5, 0.0, cell.y as f32 + 0.5) * BAY_M;
        let share = furniture / bays + u32::from(bay < furniture % bays);
        builder.bay(centre, share, (cell + 1).cmplt(grid).all());
        if bay < options.lights {
            let light = light(bay, centre, &mut random);
            let motion = circle(&mut random);
            builder.stage.light(light, options.moving_lights.then_some(motion));
        }
    }

    let eye = (corner + vec3(-1.6, 4.6, -2.4)).as_dvec3();
    let projection = Projection::Perspective { y_fov: 55f64.to_radians() };
    let camera = Camera { projection, near_m: 0.05, ..Camera::looking_at(eye, eye + dvec3(-8.0, -5.0, -6.0)) };
    builder.stage.finish(camera, Motion::Circle { to_centre: DVec3::Z * 0.4, period_s: LOOP_S })
}

fn light(number: u32, bay_centre: Vec3, random: &mut Random) -> Light {
    let position = (bay_centre + random.vector(-0.5..0.5) + Vec3::Y * 2.4).as_dvec3();
    let point = Light::point(position, 8.0);
    let shape = if number.is_multiple_of(LIGHTS_PER_SPOT) {
        let direction = random.vector(-0.4..0.4).with_y(-1.0);
        Light::spot(position, direction, point.intensity, 35f32.to_radians(), 55f32.to_radians())
    } else {
        point
    };
    let (color, radius_m) = (random.vector(0.5..1.0), random.within(0.04..0.12));
    Light { name: format!("bay {number}"), color, radius_m, range_m: 6.0, ..shape }
}

fn circle(random: &mut Random) -> Motion {
    let to_centre = Quat::from_rotation_y(random.within(0.0..TAU)) * Vec3::X * 0.3;
    Motion::Circle { to_centre: to_centre.as_dvec3(), period_s: LOOP_S }
}

/// A ring, a ball or a vase of about 600 triangles, 1 m tall.
fn prop_mesh(number: usize, random: &mut Random) -> MeshData {
    match number % 3 {
        0 => {
            let thickness = random.within(0.15..0.25);
            let mut ring = shapes::torus((1.0 - thickness) / 2.0, thickness, 24);
            let upright = Quat::from_rotation_x(FRAC_PI_2);
            ring.positions.iter_mut().chain(&mut ring.normals).for_each(|vector| *vector = upright * *vector);
            ring
        }
        1 => shapes::sphere(0.5, 24),
        _ => {
            let waves = random.within(1.8..2.6);
            let side = (0..=12).map(|step| step as f32 / 12.0);
            let side = side.map(|up| vec2(0.3 + 0.18 * (up * waves * PI).sin(), up - 0.5));
            let mut profile: Vec<_> = side.collect();
            profile.splice(..0, [profile[0].with_x(0.0), profile[0]]);
            profile.extend([profile[profile.len() - 1], Vec2::Y * 0.5]);
            MeshData { name: "vase".into(), ..shapes::lathe(&profile, 24) }
        }
    }
}

struct Builder {
    stage: Stage,
    random: Random,
    cube: MeshId,
    shaft: MeshId,
    plaster: MaterialId,
    prop_meshes: [MeshId; PROP_MESHES],
    prop_materials: [MaterialId; PROP_MATERIALS],
    props_placed: u32,
}

impl Builder {
    fn new() -> Self {
        let (mut stage, mut random) = (Stage::default(), Random(0));
        Self {
            cube: stage.mesh(shapes::cuboid(Vec3::ONE)),
            shaft: stage.mesh(shapes::cylinder(0.5, 1.0, 24)),
            plaster: stage.material(Material::linear(Vec3::splat(0.7))),
            prop_meshes: std::array::from_fn(|number| stage.mesh(prop_mesh(number, &mut random))),
            prop_materials: std::array::from_fn(|number| {
                let (metallic, roughness) = (f32::from(number.is_multiple_of(4)), random.within(0.25..0.9));
                stage.material(Material { metallic, roughness, ..Material::linear(random.vector(0.2..0.9)) })
            }),
            props_placed: 0,
            stage,
            random,
        }
    }

    fn fixture(&mut self, mesh: MeshId, centre: Vec3, size: Vec3) {
        let placing = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre);
        self.stage.instance(Instance::new(mesh, self.plaster, placing.as_daffine3()), None);
    }

    /// The floor, the ceiling and the walls, or the first `most` of them.
    fn shell(&mut self, size: Vec2, most: u32) {
        let inside = vec3(size.x, HEIGHT_M, size.y);
        for out in [Vec3::NEG_Y, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Z, Vec3::X, Vec3::Z].into_iter().take(most as usize) {
            let centre = Vec3::Y * HEIGHT_M / 2.0 + out * (inside + WALL_M) / 2.0;
            self.fixture(
                self.cube,
                centre,
                Vec3::select(out.cmpeq(Vec3::ZERO), inside + 2.0 * WALL_M, out.abs() * WALL_M),
            );
        }
    }

    /// Places exactly `instances`: a pillar and a table where they fit in that number, and props for the rest.
    fn bay(&mut self, centre: Vec3, mut instances: u32, has_pillar: bool) {
        if has_pillar && instances > PILLAR {
            let foot = centre - vec3(BAY_M, 0.0, BAY_M) / 2.0;
            self.fixture(self.cube, foot + Vec3::Y * 0.15, vec3(0.7, 0.3, 0.7));
            self.fixture(self.shaft, foot + Vec3::Y * HEIGHT_M / 2.0, vec3(0.45, HEIGHT_M, 0.45));
            instances -= PILLAR;
        }
        if instances > TABLE {
            let foot = centre + self.random.vector(-0.6..0.6).with_y(0.0);
            self.fixture(self.cube, foot + Vec3::Y * 0.73, vec3(1.2, 0.04, 0.7));
            for [x, z] in [[-0.55, -0.3], [-0.55, 0.3], [0.55, -0.3], [0.55, 0.3]] {
                self.fixture(self.cube, foot + vec3(x, 0.355, z), vec3(0.05, 0.71, 0.05));
            }
            instances -= TABLE;
        }
        // A crowd shrinks, so that it covers as much of the floor as the usual few.
        let shrink = (USUAL_PROPS as f32 / instances as f32).sqrt().min(1.0);
        (0..instances).for_each(|_| self.prop(centre, shrink));
    }

    fn prop(&mut self, bay_centre: Vec3, shrink: f32) {
        let random = &mut self.random;
        let size = random.within(0.35..0.75) * shrink;
        let centre = bay_centre + random.vector(-1.4..1.4).with_y(size / 2.0);
        let turn = Quat::from_rotation_y(random.within(0.0..TAU));
        let placing = Affine3A::from_scale_rotation_translation(Vec3::splat(size), turn, centre).as_daffine3();
        let instance = Instance::new(random.pick(&self.prop_meshes), random.pick(&self.prop_materials), placing);
        self.stage.instance(instance, self.props_placed.is_multiple_of(PROPS_PER_MOVER).then(|| circle(random)));
        self.props_placed += 1;
    }
}
