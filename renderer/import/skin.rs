//! Skins: the nodes that move a mesh's vertices.

use glam::{Affine3A, DAffine3, DVec3, Mat4};
use gltf::json::accessor::Type;

use super::accessor::Accessor;
use super::document::{self, Document};
use super::error::{Result, require};
use super::rig::Anchor;
use super::source::Source;
use super::transform::Pose;

#[derive(Debug)]
pub(super) struct Skin {
    /// Each with its inverse bind matrix. There is at least one.
    joints: Vec<(Anchor, DAffine3)>,
}

impl Skin {
    /// `anchors` has every joint's place.
    pub fn new(
        document: &Document,
        source: &mut Source,
        json: &document::Skin,
        anchors: &[Option<Anchor>],
    ) -> Result<Self> {
        require(!json.joints.is_empty(), "it needs one joint or more")?;
        source.reserve_accessor_bytes((json.joints.len() * size_of::<(Anchor, DAffine3)>()) as u64)?;
        let open = |index| Accessor::open(document, source, index, &[Type::Mat4]);
        let matrices = json.inverse_bind_matrices.map(open).transpose()?;
        let enough = matrices.as_ref().is_none_or(|matrices| matrices.count >= json.joints.len());
        require(enough, "it needs an inverse bind matrix for each joint")?;
        let joint = |(&node, row): (&usize, u32)| {
            let matrix = matrices.as_ref().map_or(Mat4::IDENTITY, |all| Mat4::from_cols_array(&all.floats(row)));
            require(matrix.is_finite(), "its inverse bind matrices must be finite")?;
            Ok((anchors[node].expect("joints are placed"), DAffine3::from_mat4(matrix.as_dmat4())))
        };
        Ok(Self { joints: json.joints.iter().zip(0..).map(joint).collect::<Result<_>>()? })
    }

    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    pub fn moves(&self) -> bool {
        self.joints.iter().any(|(anchor, _)| matches!(anchor, Anchor::Moving(_)))
    }

    /// An object's transform and its joints, given the rig's poses. The object sits at the first joint, which keeps
    /// the joints small enough for `f32`. It takes over the mirroring if most joints have it.
    pub fn pose(&self, poses: &[Pose]) -> (DAffine3, Vec<Affine3A>) {
        let in_world: Vec<_> = self.joints.iter().map(|(anchor, unbind)| anchor.pose(poses).affine * *unbind).collect();
        let origin = self.joints[0].0.pose(poses).affine.translation;
        let mirrored = in_world.iter().filter(|joint| joint.matrix3.determinant() < 0.0).count() * 2 > in_world.len();
        let mirror = DAffine3::from_scale(DVec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0));
        let object_from_world = mirror * DAffine3::from_translation(-origin);
        let joints = in_world.iter().map(|&joint| (object_from_world * joint).as_affine3a());
        (DAffine3::from_translation(origin) * mirror, joints.collect())
    }
}
