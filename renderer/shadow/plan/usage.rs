//! The faces that one frame used: where they are, and why each has the side that it has.

use glam::UVec2;
use serde::Serialize;

use super::held::{Holdings, Need};
use super::lens::Lens;
use super::sizes::{KEPT, nearest_side};
use super::slots::LARGEST;
use crate::atlas::{Layout, PlacedLight, Region, Window};

pub(in crate::shadow) struct Usage {
    pub atlas_size: UVec2,
    /// In the order of the scene's.
    lights: Vec<UsedLight>,
}

struct UsedLight {
    number: usize,
    lens: Lens,
    /// Each with its region, and what its covered texels see.
    faces: Vec<(Need, Region, Window)>,
}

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

impl Usage {
    pub(super) fn new(holdings: &Holdings, needs: &[Need]) -> Self {
        let lights = needs.chunk_by(|a, b| a.set == b.set).map(|needs| {
            let held = &holdings.sets[&needs[0].set];
            let faces = needs.iter().map(|need| {
                let face = held.faces[need.index].as_ref().expect("a face that is needed has a slot");
                (*need, face.region(), face.covered_window())
            });
            UsedLight { number: held.number, lens: held.lens, faces: faces.collect() }
        });
        Self { atlas_size: holdings.atlas.size(), lights: lights.collect() }
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = &Need> {
        self.lights.iter().flat_map(|light| &light.faces).map(|(need, ..)| need)
    }

    pub fn layout(&self) -> (Layout, Vec<PlacedLight>) {
        let lights = Vec::from_iter(self.lights.iter().map(|UsedLight { number, lens, faces }| {
            let faces = faces.iter().map(|&(need, region, window)| lens.placed(need.index, region, window)).collect();
            PlacedLight { id: *number as u64, centre: lens.position, near_m: lens.near_m(), faces }
        }));
        let regions = lights.iter().flat_map(|light| &light.faces).map(|face| face.region).collect();
        (Layout::new(self.atlas_size, regions), lights)
    }

    /// By light and then by face.
    pub fn resolutions(&self) -> Vec<FaceResolution> {
        let faces = self.lights.iter().flat_map(|light| light.faces.iter().map(move |face| (light, face.0, face.1)));
        // With room to spare, no face would have been left so small.
        let is_full =
            faces.clone().any(|(_, need, region)| need.side.min(LARGEST as f32) >= KEPT.end * region.size as f32);
        Vec::from_iter(faces.map(|(light, need, region)| FaceResolution {
            light: light.number,
            face: light.lens.face_name(need.index),
            region,
            deserved: need.unlimited_side,
            limit: SideLimit::of(region.size, need.unlimited_side, need.side, is_full),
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
