//! Tells a user why each face has the side that it has.

use serde::Serialize;

use super::Planner;
use super::sizes::{KEPT, nearest_side};
use super::slots::LARGEST;
use crate::atlas::Region;

/// The side that a face got, and why.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FaceResolution {
    /// The light's position in [`Scene::lights`](crate::scene::Scene::lights).
    pub light: usize,
    /// Its label in a capture, such as `face +X`.
    pub face: &'static str,
    /// Its size is the side that the face got.
    pub region: Region,
    /// The side that it deserves, by the pixels that it serves and the light's share of them.
    pub deserved: f32,
    /// `None` if it got that, as nearly as the steps between sides allow.
    pub limit: Option<SideLimit>,
}

/// What keeps a face smaller than it deserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SideLimit {
    /// Its texels are already finer than the picture's pixels.
    Pixels,
    /// No face may be larger.
    Largest,
    /// The atlas is full, so all faces were shrunk alike.
    Budget,
}

impl SideLimit {
    /// A word or two for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pixels => "pixel limit",
            Self::Largest => "largest size",
            Self::Budget => "budget",
        }
    }

    /// The tightest, given what a face deserves before and after the pixel limit.
    fn of(side: u32, unlimited: f32, limited: f32, is_full: bool) -> Option<Self> {
        if is_full && side < nearest_side(limited) {
            Some(Self::Budget)
        } else if limited > LARGEST as f32 {
            Some(Self::Largest)
        } else {
            (limited < unlimited && unlimited > side as f32).then_some(Self::Pixels)
        }
    }
}

impl Planner {
    /// Those of the last plan's faces, by light and then by face.
    pub fn resolutions(&self) -> Vec<FaceResolution> {
        let faces = self.needs.iter().filter_map(|need| {
            let held = self.held.get(&need.id)?;
            Some((need, held, held.faces[need.index].as_ref()?))
        });
        // With room to spare, no face would have been left so small.
        let is_full = faces.clone().any(|(need, _, face)| need.side.min(LARGEST as f32) >= KEPT.end * face.side as f32);
        Vec::from_iter(faces.map(|(need, held, face)| FaceResolution {
            light: held.number,
            face: held.lens.face_name(need.index),
            region: face.region(),
            deserved: need.unlimited_side,
            limit: SideLimit::of(face.side, need.unlimited_side, need.side, is_full),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_is_named() {
        assert_eq!(SideLimit::of(512, 600.0, 600.0, true), None);
        assert_eq!(SideLimit::of(512, 700.0, 700.0, false), None);
        assert_eq!(SideLimit::of(16, 5.0, 2.0, true), None);
        assert_eq!(SideLimit::of(256, 600.0, 250.0, true), Some(SideLimit::Pixels));
        assert_eq!(SideLimit::of(LARGEST, 9000.0, 8000.0, true), Some(SideLimit::Largest));
        assert_eq!(SideLimit::of(1024, 9000.0, 8000.0, true), Some(SideLimit::Budget));
    }
}
