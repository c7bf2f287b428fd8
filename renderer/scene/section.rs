//! Planes that cut the scene open.

use glam::DVec3;

use super::instance::WORLD_LIMIT;
use super::{Result, Scene, check};

/// A plane beyond which nothing is seen or casts a shadow. A cut solid shows its inside; it gets no cap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// Any point of the plane.
    pub point: DVec3,
    /// Towards the side that is cut away; of any length but 0.
    pub normal: DVec3,
}

impl Section {
    /// The most that a scene may have.
    pub const MOST: usize = 6;
}

impl Scene {
    /// The section planes; none unless set.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Replaces the section planes. What any of them cuts away is gone.
    pub fn set_sections(&mut self, sections: &[Section]) -> Result<()> {
        let placed = |section: &Section| section.point.abs().cmple(DVec3::splat(WORLD_LIMIT)).all();
        let rules = [
            (sections.len() <= Section::MOST, "there may be at most 6"),
            (sections.iter().all(placed), "each point must be finite and within 1e15 m"),
            (
                sections.iter().all(|section| section.normal.try_normalize().is_some()),
                "each normal must be finite and not zero",
            ),
        ];
        check("scene", "sections", &rules)?;
        self.sections = sections.into();
        Ok(())
    }
}
