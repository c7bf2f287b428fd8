//! A node that shows a mesh: the instances that it makes, and how they stand at any time.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec4, Vec3, Vec4};
use gltf::json::accessor::Type;

use super::accessor::Accessor;
use super::animation::Track;
use super::document::{Document, Instancing};
use super::error::{Result, invalid, require};
use super::rig::Anchor;
use super::skin::Skin;
use super::source::Source;
use super::transform;
use crate::scene::Pose;

/// A primitive that is drawn.
#[derive(Debug)]
pub(super) struct Part {
    /// In the plan's geometries.
    pub geometry: usize,
    /// In the file. `None` is glTF's default material.
    pub material: Option<usize>,
    pub has_influences: bool,
    pub has_targets: bool,
    pub is_blended: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub node: usize,
    pub anchor: Anchor,
    pub parts: Arc<[Part]>,
    pub skin: Option<Arc<Skin>>,
    pub weights: Weights,
    /// Each part is drawn once for each, in the node's space. `None` draws it once.
    pub copies: Option<Vec<DAffine3>>,
}

/// How much of each morph target a figure shows.
#[derive(Clone, Debug)]
pub(super) enum Weights {
    /// None of so many targets is ever shown.
    Zero(usize),
    Still(Vec<f32>),
    Animated(Track),
}

/// One instance at one time.
pub(super) struct Stance<'a> {
    pub part: &'a Part,
    pub world_from_object: DAffine3,
    pub pose: Option<Arc<Pose>>,
}

impl Figure {
    pub fn moves(&self) -> bool {
        matches!(self.anchor, Anchor::Moving(_))
            || matches!(self.weights, Weights::Animated(_))
            || self.skin.as_ref().is_some_and(|skin| skin.moves())
    }

    /// Whether a part is skinned, and whether it is morphed.
    pub fn deforms(&self, part: &Part) -> (bool, bool) {
        (part.has_influences && self.skin.is_some(), part.has_targets && !matches!(self.weights, Weights::Zero(_)))
    }

    /// Its instances, always in the same order, given the rig's poses at `seconds`. Those that can share a pose do.
    pub fn stances(&self, poses: &[transform::Pose], seconds: f64) -> impl Iterator<Item = Stance<'_>> {
        let node = self.anchor.pose(poses).affine;
        let (skeleton, joints) = self.skin.as_ref().map_or((node, Vec::new()), |skin| skin.pose(poses));
        let weights = match &self.weights {
            Weights::Zero(_) if self.skin.is_none() => Vec::new(),
            Weights::Zero(count) => vec![0.0; *count],
            Weights::Still(weights) => weights.clone(),
            Weights::Animated(track) => track.weights(seconds),
        };
        let mut shared: [[Option<Arc<Pose>>; 2]; 2] = Default::default();
        self.parts.iter().flat_map(move |part| {
            let (skinned, morphed) = self.deforms(part);
            let make = || {
                let joints = if skinned { joints.clone() } else { Vec::new() };
                Arc::new(Pose { joints, morph_weights: if part.has_targets { weights.clone() } else { Vec::new() } })
            };
            let slot = &mut shared[usize::from(skinned)][usize::from(part.has_targets)];
            let pose = (skinned || morphed).then(|| Arc::clone(slot.get_or_insert_with(make)));
            // glTF has a skinned mesh ignore its own node's transform.
            let place = move |&copy: &DAffine3| if skinned { copy * skeleton } else { node * copy };
            let copies = self.copies.as_deref().unwrap_or(&[DAffine3::IDENTITY]).iter();
            copies.map(place).map(move |world_from_object| Stance { part, world_from_object, pose: pose.clone() })
        })
    }
}

impl Weights {
    /// For a mesh with `count` targets. Weights that are not `stated` are 0.
    pub fn new(count: usize, stated: &[f32], track: Option<Track>) -> Result<Self> {
        Ok(match track {
            Some(track) if count > 0 => {
                require(track.width == count, "its animation needs one weight for each morph target")?;
                Self::Animated(track)
            }
            _ if stated.iter().take(count).all(|&weight| weight == 0.0) => Self::Zero(count),
            _ => Self::Still(stated.iter().copied().chain(std::iter::repeat(0.0)).take(count).collect()),
        })
    }
}

/// The transforms of EXT_mesh_gpu_instancing, unless it gives none.
pub(super) fn copies(document: &Document, source: &mut Source, json: &Instancing) -> Result<Option<Vec<DAffine3>>> {
    let mut open = |name: &str, shape| {
        json.attributes.get(name).map(|&index| Accessor::open(document, source, index, &[shape])).transpose()
    };
    let all = [open("TRANSLATION", Type::Vec3)?, open("ROTATION", Type::Vec4)?, open("SCALE", Type::Vec3)?];
    let Some(rows) = all.iter().flatten().map(Accessor::rows).next() else { return Ok(None) };
    require(all.iter().flatten().all(|accessor| accessor.rows() == rows), "its attributes differ in count")?;
    source.reserve_accessor_bytes(rows.len() as u64 * size_of::<DAffine3>() as u64)?;
    let [translations, rotations, scales] = &all;
    let copy = |row| {
        let translation = translations.as_ref().map_or(Vec3::ZERO, |all| all.floats(row).into());
        let rotation = rotations.as_ref().map_or(DVec4::W, |all| Vec4::from_array(all.floats(row)).into());
        let rotation = rotation.try_normalize().ok_or_else(|| invalid("its rotations must be unit quaternions"))?;
        let scale = scales.as_ref().map_or(Vec3::ONE, |all| all.floats(row).into());
        Ok(DAffine3::from_scale_rotation_translation(scale.into(), DQuat::from_vec4(rotation), translation.into()))
    };
    rows.map(copy).collect::<Result<_>>().map(Some)
}
