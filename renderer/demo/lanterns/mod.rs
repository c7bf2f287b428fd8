//! The courtyard at night: where everything stands, and how it is lit.

mod building;
mod model;
mod props;
mod stone;

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, DVec3, Quat, Vec3, dvec3, vec3};

use super::Demo;
use super::motion::Motion;
use super::stage::Stage;
use crate::scene::{Camera, Instance, Light, Material, MaterialId, MeshId, Projection};
use crate::shapes;
use building::{ARCADE_Z, Building, GATE_Z, LANE_X, WALL_X, bay_x};
use model::at;

// The colours of the lights, in linear RGB.
const FLAME: Vec3 = vec3(1.0, 0.52, 0.18);
const EMBER: Vec3 = vec3(1.0, 0.3, 0.08);
const ROSE: Vec3 = vec3(1.0, 0.14, 0.3);
const TEAL: Vec3 = vec3(0.08, 0.8, 0.85);
const VIOLET: Vec3 = vec3(0.36, 0.26, 1.0);
const MOON: Vec3 = vec3(0.32, 0.52, 1.0);

/// Far below the luminance that the lights imply, so that a bulb keeps some colour and does not steer the exposure.
const BULB_CD_M2: f32 = 8.0;

pub(super) fn build() -> Demo {
    let mut court = Courtyard::new();
    court.building();
    court.furniture();
    court.lanterns();
    court.spots();
    court.stage.ambient(vec3(0.03, 0.045, 0.09));
    let projection = Projection::Perspective { y_fov: 44f64.to_radians() };
    let view = Camera::looking_at(dvec3(3.3, 2.5, 7.0), dvec3(-0.5, 1.05, -1.0));
    let drift = Motion::Circle { to_centre: DVec3::Z * 0.6, period_s: 24.0 };
    court.stage.finish(Camera { projection, near_m: 0.05, ..view }, drift)
}

fn placed(foot: Vec3, turn: f32, scale: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(turn), foot)
}

fn surface(name: &str, color: Vec3, metallic: f32, roughness: f32) -> Material {
    Material { name: name.into(), metallic, roughness, ..Material::linear(color) }
}

fn glow(name: &str, luminance: Vec3) -> Material {
    Material { emissive: luminance, ..surface(name, Vec3::ZERO, 0.0, 1.0) }
}

fn lamp(name: &str, position: Vec3, color: Vec3, intensity_cd: f32, range_m: f32) -> Light {
    Light { name: name.into(), color, range_m, ..Light::point(position.as_dvec3(), intensity_cd) }
}

/// The stage, and what several parts of the scene share.
struct Courtyard {
    stage: Stage,
    cage: MeshId,
    ball: MeshId,
    iron: MaterialId,
    limestone: MaterialId,
}

impl Courtyard {
    fn new() -> Self {
        let mut stage = Stage::default();
        Self {
            cage: stage.mesh(props::cage()),
            ball: stage.mesh(shapes::sphere(1.0, 40)),
            iron: stage.material(surface("iron", vec3(0.04, 0.036, 0.032), 0.9, 0.5)),
            limestone: stone::LIMESTONE.material(&mut stage),
            stage,
        }
    }

    fn put(&mut self, mesh: MeshId, material: MaterialId, placing: Affine3A, motion: Option<Motion>) {
        self.stage.instance(Instance::new(mesh, material, placing.as_daffine3()), motion);
    }

    fn building(&mut self) {
        let building = Building::new();
        for (mesh, material) in [
            (building.paving.box_mapped(), stone::PAVING.material(&mut self.stage)),
            (building.masonry.box_mapped(), stone::MASONRY.material(&mut self.stage)),
            (building.limestone.box_mapped(), self.limestone),
            (building.iron.mesh(), self.iron),
            (building.panes.mesh(), self.stage.material(glow("pane", FLAME * 0.9))),
        ] {
            let mesh = self.stage.mesh(mesh);
            self.put(mesh, material, Affine3A::IDENTITY, None);
        }
    }

    fn furniture(&mut self) {
        let [brass, copper, steel, clay, oak, foliage] = [
            surface("brass", vec3(0.91, 0.72, 0.36), 1.0, 0.38),
            surface("copper", vec3(0.93, 0.55, 0.4), 1.0, 0.45),
            surface("steel", vec3(0.75, 0.77, 0.8), 1.0, 0.24),
            surface("clay", vec3(0.48, 0.2, 0.1), 0.0, 0.7),
            surface("oak", vec3(0.28, 0.15, 0.07), 0.0, 0.55),
            Material { double_sided: true, ..surface("foliage", vec3(0.12, 0.26, 0.07), 0.0, 0.5) },
        ]
        .map(|material| self.stage.material(material));
        let [pedestal, armillary, urn, bench] =
            [props::pedestal(), props::armillary(), props::urn(), props::bench()].map(|mesh| self.stage.mesh(mesh));
        let [wood, leaves] = props::tree().map(|mesh| self.stage.mesh(mesh));

        let dial = vec3(2.9, 0.0, -0.1);
        let spin = Motion::Spin { pivot: dial.as_dvec3(), period_s: 24.0 };
        self.put(pedestal, self.limestone, placed(dial, 0.0, 1.0), None);
        self.put(armillary, brass, placed(dial.with_y(props::PEDESTAL_M), 0.5, 1.0), Some(spin));
        self.put(bench, oak, placed(vec3(WALL_X + 0.45, 0.0, -0.9), FRAC_PI_2, 1.0), None);
        for (x, z, radius, metal) in [(1.75, 1.9, 0.28, steel), (2.3, 2.2, 0.16, brass), (-2.4, 1.7, 0.24, copper)] {
            self.put(self.ball, metal, placed(vec3(x, radius, z), 0.0, radius), None);
        }
        for (x, z, scale, material) in [(-0.3, -3.2, 1.0, copper), (-0.85, -3.0, 0.62, clay)] {
            self.put(urn, material, placed(vec3(x, 0.0, z), 0.0, scale), None);
        }
        for (x, z, turn) in [(-3.9, -2.8, 0.0), (4.5, -2.8, 2.0)] {
            for (mesh, material) in [(urn, clay), (wood, oak), (leaves, foliage)] {
                self.put(mesh, material, placed(vec3(x, 0.0, z), turn, 1.0), None);
            }
        }
    }

    fn lanterns(&mut self) {
        let (post, hook) = (vec3(-1.05, 0.0, 0.3), vec3(0.9, 2.5, 0.0));
        let crook = self.stage.mesh(props::crook(hook.x, hook.y));
        self.put(crook, self.iron, placed(post, 0.0, 1.0), None);
        let centre = post + hook.with_y(1.55);
        self.hang(lamp("crook", centre, FLAME, 56.0, 8.0), 1.15, hook.y, 3.0);

        let (plate, reach_m) = (vec3(WALL_X, 3.4, -0.7), 0.95);
        let bracket = self.stage.mesh(props::bracket(reach_m));
        self.put(bracket, self.iron, at(plate.x, plate.y, plate.z), None);
        self.hang(lamp("bracket", plate + vec3(reach_m, -0.9, 0.0), EMBER, 20.0, 6.0), 0.8, plate.y, 2.4);

        for (bay, color, intensity_cd) in [(0, TEAL, 10.0), (3, VIOLET, 20.0), (4, TEAL, 12.0)] {
            let position = vec3(bay_x(bay), 2.35, ARCADE_Z - 1.4);
            self.hang(lamp(&format!("gallery {bay}"), position, color, intensity_cd, 7.5), 0.7, 3.75, 0.0);
        }
        self.stand(lamp("passage", vec3(bay_x(2), 0.45, ARCADE_Z - 1.5), ROSE, 16.0, 6.0));
        self.stand(lamp("foreground", vec3(3.75, 0.35, 1.65), EMBER, 6.0, 4.0));
        self.stand(lamp("lane", vec3(LANE_X + 1.0, 0.4, GATE_Z - 2.6), MOON, 9.0, 4.5));
    }

    /// Hangs a lantern on a chain from a height. It swings unless its period is 0.
    fn hang(&mut self, light: Light, scale: f32, hook_m: f32, period_s: f64) {
        let hook = light.position.with_y(hook_m.into());
        let swing = (period_s > 0.0).then_some(Motion::Swing { pivot: hook, reach: dvec3(0.06, 0.0, 0.03), period_s });
        let chain = self.stage.mesh(props::chain(hook_m - light.position.y as f32 - props::CAGE_TOP_M * scale));
        self.put(chain, self.iron, placed(hook.as_vec3(), 0.0, 1.0), swing);
        self.lantern(light, scale, swing);
    }

    /// Stands a lantern on the ground, as large as its light's height requires.
    fn stand(&mut self, light: Light) {
        let scale = light.position.y as f32 / props::CAGE_FOOT_M;
        self.lantern(light, scale, None);
    }

    fn lantern(&mut self, light: Light, scale: f32, motion: Option<Motion>) {
        let centre = light.position.as_vec3();
        self.put(self.cage, self.iron, placed(centre, 0.1, scale), motion);
        let glass = self.stage.material(glow("bulb", light.color * BULB_CD_M2));
        let bulb = Instance::new(self.ball, glass, placed(centre, 0.0, 0.075 * scale).as_daffine3());
        self.stage.instance(Instance { casts_shadow: false, ..bulb }, motion);
        // A source narrower than a bar leaves each bar's shadow a dark core, however far it falls.
        self.stage.light(Light { radius_m: 0.015 * scale, ..light }, motion);
    }

    fn spots(&mut self) {
        for (name, from, to, color, intensity_cd, outer_angle, radius_m) in [
            (
                "beyond the gate",
                vec3(LANE_X + 0.3, 3.3, GATE_Z - 0.6),
                vec3(-2.0, 0.0, GATE_Z + 0.5),
                MOON,
                420.0,
                0.5,
                0.03,
            ),
            ("roof", vec3(7.0, 5.5, 2.5), vec3(2.6, 0.8, 0.0), MOON, 150.0, 0.38, 0.08),
        ] {
            let spot = Light::spot(from.as_dvec3(), to - from, intensity_cd, outer_angle * 0.4, outer_angle);
            self.stage.light(Light { name: name.into(), color, range_m: 16.0, radius_m, ..spot }, None);
        }
    }
}
