//! How a light's faces look at the world.

use glam::{DVec3, Mat3A, Vec2, Vec3A, Vec3Swizzles, vec3a};

use crate::atlas::{Basis, NearRule, PlacedFace, Region, Window};
use crate::shaders::Cuts;
use crate::space::Aabb;

/// A narrow spot's one face is the +Z face of a cube that is turned to suit it.
pub(in crate::shadow) const SPOT_FACE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::shadow) enum Optics {
    Cube,
    /// Its axes, and the tangent of its face's half-angle.
    Spot(Basis, f32),
    /// Its axes, and the distance of the point light that stands for it; `include/atlas.glsl` says how. Its faces are
    /// cascades, from the finest, and its "tangents" are offsets over that distance.
    Sun(Basis, f32),
}

/// All that a light's faces depend on, besides their windows and sizes and the casters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::shadow) struct Lens {
    /// For a sun, the middle of the scene.
    pub position: DVec3,
    pub range_m: f64,
    /// Geometry within it blocks nothing.
    pub radius_m: f32,
    pub optics: Optics,
    pub cuts: Cuts,
}

/// A rectangle of tangents.
#[derive(Clone, Copy, Debug)]
pub(in crate::shadow) struct Tangents {
    pub low: Vec2,
    pub high: Vec2,
}

impl Tangents {
    pub const NONE: Self = Self { low: Vec2::INFINITY, high: Vec2::NEG_INFINITY };

    pub fn of(window: Window) -> Self {
        Self { low: window.centre - window.half, high: window.centre + window.half }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low.cmple(other.low).all() && other.high.cmple(self.high).all()
    }

    /// Half of the longer side.
    pub fn half(self) -> f32 {
        (self.high - self.low).max_element() / 2.0
    }

    pub fn is_empty(self) -> bool {
        self.low.cmpgt(self.high).any()
    }
}

impl Lens {
    pub fn near_m(&self) -> f32 {
        self.sun_m().map_or(NearRule::DEFAULT.near_m(self.radius_m), |distance| distance / 2.0)
    }

    pub fn sun_m(&self) -> Option<f32> {
        if let Optics::Sun(_, distance) = self.optics { Some(distance) } else { None }
    }

    /// A face's label in a capture.
    pub fn face_name(&self, face: usize) -> &'static str {
        match self.optics {
            Optics::Cube => ["face +X", "face -X", "face +Y", "face -Y", "face +Z", "face -Z"][face],
            Optics::Spot(..) => "spot face",
            Optics::Sun(..) => ["cascade 0", "cascade 1", "cascade 2", "cascade 3", "cascade 4", "cascade 5"][face],
        }
    }

    /// What a face covers unless it is cropped.
    pub fn whole(&self) -> Window {
        Window { centre: Vec2::ZERO, half: if let Optics::Spot(_, tangent) = self.optics { tangent } else { 1.0 } }
    }

    pub fn basis(&self, face: usize) -> Basis {
        match self.optics {
            Optics::Cube => Basis::CUBE[face],
            Optics::Spot(basis, _) | Optics::Sun(basis, _) => basis,
        }
    }

    pub fn in_range(&self, bounds: &Aabb) -> bool {
        bounds.distance_squared(self.position) < self.range_m * self.range_m
    }

    /// A bit for each face that may see a box, if the faces reach `margin` times as far as they cover. The box is
    /// relative to the light, here and in [`Lens::tangents`].
    #[inline]
    pub fn faces_facing(&self, centre: Vec3A, half: Vec3A, margin: f32) -> u32 {
        let aside = (centre.abs() - half).max(Vec3A::ZERO);
        let needed = aside.yzx().max(aside.zxy());
        let spread = |ahead: Vec3A| {
            let axes = (ahead * margin).cmpge(needed).bitmask();
            (axes & 1) | (axes & 2) << 1 | (axes & 4) << 2
        };
        match self.optics {
            Optics::Cube => spread(half + centre) | spread(half - centre) << 1,
            Optics::Spot(..) => 1 << SPOT_FACE,
            Optics::Sun(..) => 0b11_1111,
        }
    }

    /// The part of `within` that a box may cover in a face.
    #[inline]
    pub fn tangents(&self, face: usize, centre: Vec3A, half: Vec3A, within: Tangents) -> Tangents {
        let rounding = 1e-6 * centre.abs().max_element();
        let (centre, half) = match self.optics {
            // The cube's bases only reorder the axes, and turn two of them round.
            Optics::Cube => {
                let (turn, side) = (|v: Vec3A| [v.yzx(), v.zxy(), v][face / 2], [1.0, -1.0][face % 2]);
                (turn(centre) * vec3a(side, 1.0, side), turn(half) + rounding)
            }
            Optics::Spot(basis, _) | Optics::Sun(basis, _) => {
                let view = Mat3A::from(basis.view_from_relative());
                (view * centre, view.abs() * half + rounding)
            }
        };
        let (low, high) = ((centre - half).xy(), (centre + half).xy());
        let widest = within.low.abs().max(within.high.abs()).max_element();
        let (near, far) = self.sun_m().map_or_else(
            || {
                (
                    (centre.z - half.z).max((centre.abs() - half).xy().max_element() / widest).max(1e-18),
                    centre.z + half.z,
                )
            },
            |distance| (distance, distance),
        );
        if far < near {
            return Tangents::NONE;
        }
        Tangents {
            low: (low / near).min(low / far).max(within.low),
            high: (high / near).max(high / far).min(within.high),
        }
    }

    /// The matrices of a face whose covered texels see `window`.
    pub fn placed(&self, face: usize, region: Region, window: Window) -> PlacedFace {
        let cube_face = (self.optics == Optics::Cube).then_some(face);
        let placed = PlacedFace::new(cube_face, region, self.basis(face), window, self.near_m());
        self.sun_m().map_or(placed, |distance| placed.parallel(distance))
    }
}

/// The faces whose bits are set.
pub(in crate::shadow) fn faces_in(bits: u32) -> impl Iterator<Item = usize> {
    let left = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    left.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}
