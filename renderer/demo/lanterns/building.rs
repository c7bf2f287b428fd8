//! The courtyard itself: paving, an arcade at the back with a storey above, and a wall with a gate on the left.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::model::{Model, at};
use crate::shapes;

/// The face of the wall on the left.
pub(super) const WALL_X: f32 = -4.8;
/// The middle of the gate in that wall.
pub(super) const GATE_Z: f32 = 1.9;
/// The far side of the lane beyond the gate.
pub(super) const LANE_X: f32 = -8.4;
/// The line of the columns.
pub(super) const ARCADE_Z: f32 = -4.0;

const BAYS: u32 = 6;
const BAY_M: f32 = 2.4;
const RIGHT_X: f32 = WALL_X + BAYS as f32 * BAY_M;
const BACK_Z: f32 = ARCADE_Z - 2.6;
const FRONT_Z: f32 = 10.0;
const HALF_WALL_M: f32 = 0.2;
/// The heights at which the arches start and the gallery ends.
const SPRING_M: f32 = 2.3;
const CEILING_M: f32 = 3.75;
const EAVES_M: f32 = 6.6;

/// A model for each material.
pub(super) struct Building {
    pub paving: Model,
    pub masonry: Model,
    pub limestone: Model,
    pub iron: Model,
    pub panes: Model,
}

/// The middle of an arch of the arcade, counting from the left.
pub(super) fn bay_x(bay: u32) -> f32 {
    WALL_X + (bay as f32 + 0.5) * BAY_M
}

impl Building {
    pub fn new() -> Self {
        let [paving, masonry, limestone, iron, panes] =
            ["paving", "walls", "dressings", "railings", "panes"].map(Model::new);
        let mut building = Self { paving, masonry, limestone, iron, panes };
        building.paving.add(&shapes::plane(Vec2::splat(24.0)), at(0.0, 0.0, 0.0));
        building.arcade();
        building.side_walls();
        building.gate();
        building
    }

    fn arcade(&mut self) {
        let face_z = ARCADE_Z + HALF_WALL_M;
        self.masonry.block([WALL_X, 0.0, BACK_Z - 0.4], [RIGHT_X, CEILING_M, BACK_Z]);
        self.masonry.block([WALL_X, CEILING_M, BACK_Z - 0.4], [RIGHT_X, EAVES_M, face_z]);
        self.limestone.block([WALL_X, CEILING_M - 0.05, face_z], [RIGHT_X, CEILING_M + 0.05, face_z + 0.07]);
        self.limestone.block([WALL_X, CEILING_M + 0.05, face_z], [RIGHT_X, CEILING_M + 0.13, face_z + 0.15]);
        self.limestone.block([WALL_X, 0.0, BACK_Z], [RIGHT_X, 0.35, BACK_Z + 0.06]);
        for bay in 0..BAYS {
            self.arch(at(bay_x(bay), SPRING_M, ARCADE_Z));
            self.window(bay_x(bay), face_z);
        }
        for column in 0..=BAYS {
            self.column(WALL_X + column as f32 * BAY_M);
        }
        for bay in [0, 1, 3, 4] {
            self.balustrade(bay_x(bay));
        }
    }

    /// A round arch in the XY plane, one bay wide, and the wall from there to the ceiling.
    fn arch(&mut self, placing: Affine3A) {
        const STONES: u32 = 15;
        const JOINT: f32 = 0.004;
        let (inner, outer, top) = (BAY_M / 2.0 - 0.24, BAY_M / 2.0, CEILING_M - SPRING_M);
        for stone in 0..STONES {
            let [from, to] = [stone, stone + 1].map(|edge| PI * edge as f32 / STONES as f32);
            let [a, b] = [from + JOINT, to - JOINT].map(Vec2::from_angle);
            let proud = if stone == STONES / 2 { 0.07 } else { 0.03 };
            self.limestone.prism(&[a * inner, a * outer, b * outer, b * inner], HALF_WALL_M + proud, placing);
            // The wall reaches down behind the stones, so that no light passes their joints.
            let [a, b] = [from, to].map(|angle| Vec2::from_angle(angle) * (inner + 0.02));
            self.masonry.prism(&[b, a, a.with_y(top), b.with_y(top)], HALF_WALL_M, placing);
        }
        for [left, right] in [[-outer, -inner - 0.02], [inner + 0.02, outer]] {
            let pier = [vec2(left, 0.0), vec2(right, 0.0), vec2(right, top), vec2(left, top)];
            self.masonry.prism(&pier, HALF_WALL_M, placing);
        }
    }

    fn column(&mut self, x: f32) {
        #[rustfmt::skip]
        const PROFILE: [[f32; 2]; 18] = [
            [0.23, 0.2], [0.25, 0.24], [0.23, 0.28], [0.2, 0.29], [0.2, 0.29], [0.205, 0.33], [0.17, 0.36],
            [0.17, 0.36], [0.168, 0.9], [0.145, 1.92], [0.145, 1.92], [0.175, 1.945], [0.145, 1.97],
            [0.145, 1.97], [0.15, 2.03], [0.19, 2.1], [0.245, 2.14], [0.25, 2.18],
        ];
        self.limestone.turned(&PROFILE, 24, at(x, 0.0, ARCADE_Z));
        for [low, high] in [[0.0, 0.2], [2.18, SPRING_M]] {
            self.limestone.block([x - 0.28, low, ARCADE_Z - 0.28], [x + 0.28, high, ARCADE_Z + 0.28]);
        }
    }

    fn balustrade(&mut self, x: f32) {
        #[rustfmt::skip]
        const PROFILE: [[f32; 2]; 9] = [
            [0.06, 0.1], [0.035, 0.17], [0.065, 0.24], [0.075, 0.32], [0.055, 0.44], [0.035, 0.58], [0.03, 0.68],
            [0.05, 0.72], [0.06, 0.78],
        ];
        for [low, high] in [[0.0, 0.1], [0.78, 0.87]] {
            self.limestone.block([x - 1.06, low, ARCADE_Z - 0.1], [x + 1.06, high, ARCADE_Z + 0.1]);
        }
        for post in -3..=3 {
            self.limestone.turned(&PROFILE, 12, at(x + post as f32 * 0.26, 0.0, ARCADE_Z));
        }
    }

    fn window(&mut self, x: f32, z: f32) {
        let (left, right, sill, head) = (x - 0.4, x + 0.4, 4.45, 5.75);
        self.panes.block([left, sill, z], [right, head, z + 0.01]);
        self.limestone.block([left - 0.2, sill - 0.1, z], [right + 0.2, sill, z + 0.16]);
        self.limestone.block([left - 0.16, head, z], [right + 0.16, head + 0.16, z + 0.1]);
        for jamb in [left - 0.12, right] {
            self.limestone.block([jamb, sill, z], [jamb + 0.12, head, z + 0.07]);
        }
        self.iron.block([x - 0.025, sill, z], [x + 0.025, head, z + 0.04]);
        for bar in 1..4 {
            let y = sill + (head - sill) * bar as f32 / 4.0;
            self.iron.block([left, y - 0.012, z], [right, y + 0.012, z + 0.03]);
        }
    }

    fn side_walls(&mut self) {
        let outside = WALL_X - 2.0 * HALF_WALL_M;
        self.masonry.block([LANE_X - 0.4, 0.0, BACK_Z], [LANE_X, EAVES_M, FRONT_Z]);
        self.masonry.block([RIGHT_X, 0.0, BACK_Z], [RIGHT_X + 0.4, EAVES_M, FRONT_Z]);
        self.masonry.block([outside, CEILING_M, BACK_Z], [WALL_X, EAVES_M, FRONT_Z]);
        for [from, to] in [[BACK_Z, GATE_Z - 0.98], [GATE_Z + 0.98, FRONT_Z]] {
            self.masonry.block([outside, 0.0, from], [WALL_X, SPRING_M, to]);
            self.limestone.block([WALL_X, 0.0, from], [WALL_X + 0.06, 0.35, to]);
        }
        for [from, to] in [[BACK_Z, GATE_Z - BAY_M / 2.0], [GATE_Z + BAY_M / 2.0, FRONT_Z]] {
            self.masonry.block([outside, SPRING_M, from], [WALL_X, CEILING_M, to]);
        }
    }

    fn gate(&mut self) {
        let x = WALL_X - HALF_WALL_M;
        self.arch(at(x, SPRING_M, GATE_Z) * Affine3A::from_rotation_y(FRAC_PI_2));
        for bar in -4..=4 {
            let foot = vec3(x, 0.0, GATE_Z + bar as f32 * 0.2);
            self.iron.rod(foot, foot + Vec3::Y * 3.4, 0.024);
        }
        for y in [0.2, 1.1, SPRING_M] {
            self.iron.block([x - 0.015, y - 0.03, GATE_Z - 1.0], [x + 0.015, y + 0.03, GATE_Z + 1.0]);
        }
    }
}
