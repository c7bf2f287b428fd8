//! Axis-aligned boxes.

use glam::{DAffine3, DVec3};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: DVec3,
    /// The corner with the greatest coordinates.
    pub max: DVec3,
}

impl Aabb {
    /// Contains nothing, and leaves any box unchanged in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box that reaches `half` from `centre` along each axis.
    pub fn around(centre: DVec3, half: DVec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    /// The least box that holds every point.
    pub fn of_points(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the box contains no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the box's size along each axis.
    pub fn half(&self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    /// The least box that holds this one after `transform`.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self::around(transform.transform_point3(self.centre()), transform.matrix3.abs() * self.half())
    }

    /// The squared distance from `point` to the nearest point of the box; 0 inside it.
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length_squared()
    }

    /// Whether the boxes have a point in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Whether every coordinate is a number, and no farther than `limit` from 0.
    pub(crate) fn is_within(&self, limit: f64) -> bool {
        [self.min, self.max].iter().all(|corner| corner.abs().cmple(DVec3::splat(limit)).all())
    }

    /// The two halves on either side of the middle of the longest axis.
    pub(crate) fn split(self) -> [Self; 2] {
        let axis = self.half().max_position();
        let (mut low, mut high) = (self, self);
        low.max[axis] = self.centre()[axis];
        high.min[axis] = low.max[axis];
        [low, high]
    }
}
