//! What is kept of a file once it is in a scene.

use super::rig::{Anchor, Rig};
use super::{camera, light};
use crate::scene::{Camera, InstanceId, LightId, Scene, SceneError};

/// A loaded file's animations, cameras and lights. Dropping it leaves its objects in the scene.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(super) rig: Rig,
    /// Each with its joint of the rig.
    pub(super) moving_instances: Vec<(InstanceId, usize)>,
    pub(super) moving_lights: Vec<(LightId, usize)>,
    pub(super) cameras: Vec<(Camera, Anchor)>,
    pub(super) lights: Vec<LightId>,
    pub(super) warnings: Vec<String>,
}

impl Model {
    /// Moves instances and lights to where every animation has them at `seconds`, each looping over its own
    /// duration. Only animated nodes and their descendants cost anything.
    ///
    /// `scene` must be the one that the model was loaded into. Objects since removed from it are passed over.
    /// It fails if an animation carries one beyond the world's limits, with others already moved.
    pub fn pose(&self, scene: &mut Scene, seconds: f64) -> Result<(), SceneError> {
        let poses = self.rig.poses(seconds);
        for &(id, joint) in &self.moving_instances {
            if scene.instance(id).is_some() {
                scene.edit_instance(id, |instance| instance.world_from_object = poses[joint].affine)?;
            }
        }
        for &(id, joint) in &self.moving_lights {
            if scene.light(id).is_some() {
                scene.edit_light(id, |light| light::place(light, &poses[joint]))?;
            }
        }
        Ok(())
    }

    /// A camera at `seconds`. Those placed in the scene are numbered in the order of the file's `cameras`, and
    /// then of the nodes that share one.
    pub fn camera(&self, index: usize, seconds: f64) -> Option<Camera> {
        self.cameras.get(index).map(|&(lens, anchor)| camera::placed(lens, &self.rig.pose(anchor, seconds)))
    }

    /// How many cameras are placed in the scene.
    pub fn camera_count(&self) -> usize {
        self.cameras.len()
    }

    /// The point and spot lights, in the order of the file's `lights`, and then of the nodes that share one.
    pub fn lights(&self) -> &[LightId] {
        &self.lights
    }

    /// What the file has that is ignored or approximated, each said once.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
