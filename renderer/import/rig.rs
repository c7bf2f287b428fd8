//! The nodes that move: the animated ones and their descendants.

use super::animation::Tracks;
use super::document::Node;
use super::error::Result;
use super::transform::{Pose, Trs, rest};

/// Where a node is in the world.
#[derive(Clone, Copy, Debug)]
pub(super) enum Anchor {
    Still(Pose),
    /// A joint of the rig.
    Moving(usize),
}

impl Anchor {
    /// Given the rig's [`poses`](Rig::poses).
    pub fn pose(&self, poses: &[Pose]) -> Pose {
        match *self {
            Self::Still(pose) => pose,
            Self::Moving(joint) => poses[joint],
        }
    }
}

#[derive(Clone, Debug)]
enum Motion {
    /// It only follows its parent.
    Carried(Pose),
    Animated(Trs, Tracks),
}

#[derive(Clone, Debug)]
struct Joint {
    parent: Anchor,
    motion: Motion,
}

impl Joint {
    fn local(&self, seconds: f64) -> Pose {
        match &self.motion {
            Motion::Carried(pose) => *pose,
            Motion::Animated(rest, tracks) => tracks.sample(*rest, seconds).pose(),
        }
    }
}

/// Joints, with parents before their children.
#[derive(Clone, Debug, Default)]
pub(super) struct Rig {
    joints: Vec<Joint>,
}

impl Rig {
    /// Places a node under `parent`. It becomes a joint only if it can move.
    pub fn attach(&mut self, parent: Anchor, node: &Node, tracks: Option<Tracks>) -> Result<Anchor> {
        let (pose, parts) = rest(node)?;
        let motion = match (parent, tracks) {
            (Anchor::Still(parent), None) => return Ok(Anchor::Still(parent * pose)),
            (Anchor::Moving(_), None) => Motion::Carried(pose),
            (_, Some(tracks)) => Motion::Animated(parts, tracks),
        };
        self.joints.push(Joint { parent, motion });
        Ok(Anchor::Moving(self.joints.len() - 1))
    }

    /// Every joint's place in the world.
    pub fn poses(&self, seconds: f64) -> Vec<Pose> {
        let mut poses = Vec::with_capacity(self.joints.len());
        for joint in &self.joints {
            poses.push(joint.parent.pose(&poses) * joint.local(seconds));
        }
        poses
    }

    /// One node's place in the world, at the cost of its own ancestors.
    pub fn pose(&self, mut anchor: Anchor, seconds: f64) -> Pose {
        let mut below = Pose::IDENTITY;
        loop {
            match anchor {
                Anchor::Still(pose) => return pose * below,
                Anchor::Moving(joint) => {
                    below = self.joints[joint].local(seconds) * below;
                    anchor = self.joints[joint].parent;
                }
            }
        }
    }
}
