//! Looping motion as a function of time, so that any moment can be posed without those before it.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use crate::scene::{Camera, InstanceId, LightId, Scene};

/// A rigid motion in the world that starts from rest at time 0.
#[derive(Clone, Copy, Debug)]
pub(super) enum Motion {
    /// Round a level circle, without turning.
    Circle { to_centre: DVec3, period_s: f64 },
    /// About the vertical through a point.
    Spin { pivot: DVec3, period_s: f64 },
    /// To and fro about a point. `reach` is the axis times the greatest angle.
    Swing { pivot: DVec3, reach: DVec3, period_s: f64 },
}

impl Motion {
    fn posed_from_rest(self, seconds: f64) -> DAffine3 {
        let (Self::Circle { period_s, .. } | Self::Spin { period_s, .. } | Self::Swing { period_s, .. }) = self;
        let phase = TAU * (seconds % period_s / period_s);
        let about = |pivot, turn| DAffine3::from_rotation_translation(turn, pivot - turn * pivot);
        match self {
            Self::Circle { to_centre, .. } => {
                DAffine3::from_translation(to_centre - DQuat::from_rotation_y(phase) * to_centre)
            }
            Self::Spin { pivot, .. } => about(pivot, DQuat::from_rotation_y(phase)),
            Self::Swing { pivot, reach, .. } => about(pivot, DQuat::from_scaled_axis(reach * phase.sin())),
        }
    }
}

/// Something that moves, and where it rests. Lights and the camera are carried along but keep their aim.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mover {
    Instance(InstanceId, DAffine3),
    Light(LightId, DVec3),
    Camera(Camera),
}

/// Only what moves, so that a pose costs nothing for the rest.
#[derive(Debug, Default)]
pub(super) struct Animation(Vec<(Mover, Motion)>);

impl Animation {
    pub fn add(&mut self, mover: Mover, motion: Motion) {
        self.0.push((mover, motion));
    }

    pub fn pose(&self, scene: &mut Scene, seconds: f64) {
        for &(mover, motion) in &self.0 {
            let moved = motion.posed_from_rest(seconds);
            // Poses are valid, so an edit fails only if the scene's owner has removed the object.
            _ = match mover {
                Mover::Instance(id, rest) => scene.edit_instance(id, |new| new.world_from_object = moved * rest),
                Mover::Light(id, rest) => scene.edit_light(id, |new| new.position = moved.transform_point3(rest)),
                Mover::Camera(rest) => {
                    scene.set_camera(Camera { position: moved.transform_point3(rest.position), ..rest })
                }
            };
        }
    }
}
