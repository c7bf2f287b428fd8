//! What is kept of a file once it is in a scene.

use std::path::PathBuf;

use super::figure::{Figure, Stance};
use super::rig::{Anchor, Rig};
use super::{camera, light};
use crate::scene::{Camera, InstanceId, LightId, Scene, SceneError};

/// A loaded file's animations, cameras and lights. Dropping it leaves its objects in the scene.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(super) rig: Rig,
    /// Each with its instances, in the order of its stances.
    pub(super) moving_figures: Vec<(Figure, Vec<InstanceId>)>,
    /// Each with its joint of the rig.
    pub(super) moving_lights: Vec<(LightId, usize)>,
    pub(super) cameras: Vec<(Camera, Anchor)>,
    pub(super) lights: Vec<LightId>,
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl Model {
    /// Moves and deforms instances, and moves lights, to where the animations have them at `seconds`, each looping
    /// over its own duration. Only what is animated costs anything, and a pose that is unchanged keeps its `Arc`.
    ///
    /// `scene` must be the one that the model was loaded into. Objects since removed from it are passed over.
    /// It fails if an animation carries one beyond the world's limits, or a replaced mesh does not fit its pose,
    /// with others already moved.
    pub fn pose(&self, scene: &mut Scene, seconds: f64) -> Result<(), SceneError> {
        let poses = self.rig.poses(seconds);
        for (figure, ids) in &self.moving_figures {
            for (Stance { world_from_object, pose, .. }, &id) in figure.stances(&poses, seconds).zip(ids) {
                if scene.instance(id).is_some() {
                    scene.edit_instance(id, |instance| {
                        instance.world_from_object = world_from_object;
                        if pose.is_some() && instance.pose != pose {
                            instance.pose = pose;
                        }
                    })?;
                }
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

    /// The lights, in the order of the file's `lights`, and then of the nodes that share one.
    pub fn lights(&self) -> &[LightId] {
        &self.lights
    }

    /// The absolute path of the model's own file, and then of each file that it names, so that a host can avoid
    /// writing over one. Those that the chosen scene does not use are listed too, and so are those that are missing or
    /// that lie outside the allowed folders: being listed does not make a file safe to read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the file has that is ignored, missing or approximated, each said once, in one
    /// [`printable`](crate::printable) line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
