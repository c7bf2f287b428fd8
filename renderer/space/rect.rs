//! Rectangles of texels.

use glam::UVec2;

/// The texels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    /// Leaves any rectangle unchanged in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: UVec2::MAX, max: UVec2::ZERO };

    pub fn at(min: UVec2, size: UVec2) -> Self {
        Self { min, max: min + size }
    }

    pub fn size(self) -> UVec2 {
        self.max.saturating_sub(self.min)
    }

    pub fn area(self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        !Self { min: self.min.max(other.min), max: self.max.min(other.max) }.is_empty()
    }

    /// The cells of a grid with this spacing that it touches.
    pub fn cells(self, side: u32) -> Self {
        Self { min: self.min / side, max: self.max.map(|end| end.div_ceil(side)) }
    }
}
