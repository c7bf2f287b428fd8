//! One shadow face: its texels, its axes, and the projection between the two.

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::ProjectionTerms;

/// A square of the target: covered texels in the middle, and a guard band around them for filters to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Region {
    /// The top left texel.
    pub origin: UVec2,
    /// Texels along a side, with the guard band.
    pub size: u32,
    /// Texels along a side that span the face's [`Window`].
    pub covered: u32,
}

impl Region {
    /// The tangent of half the angle that the whole region sees, when its covered texels see 90°.
    pub fn tangent(&self) -> f32 {
        self.size as f32 / self.covered as f32
    }

    /// The width of the guard band on each side, in texels.
    pub fn guard(&self) -> u32 {
        self.size.saturating_sub(self.covered) / 2
    }
}

/// A face's axes in the world. As in Vulkan's clip space, right × down = forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// Towards greater texel x.
    pub right: Vec3,
    /// Towards greater texel y.
    pub down: Vec3,
    /// Away from the light.
    pub forward: Vec3,
}

impl Basis {
    /// The faces +X, −X, +Y, −Y, +Z, −Z. Their axes are in cyclic order, so a shader needs a swizzle and a sign.
    pub const CUBE: [Self; 6] = [
        Self { right: Vec3::Y, down: Vec3::Z, forward: Vec3::X },
        Self { right: Vec3::NEG_Y, down: Vec3::Z, forward: Vec3::NEG_X },
        Self { right: Vec3::Z, down: Vec3::X, forward: Vec3::Y },
        Self { right: Vec3::NEG_Z, down: Vec3::X, forward: Vec3::NEG_Y },
        Self { right: Vec3::X, down: Vec3::Y, forward: Vec3::Z },
        Self { right: Vec3::NEG_X, down: Vec3::Y, forward: Vec3::NEG_Z },
    ];

    /// Looks along a `direction` of any length, or along +Z if it is zero or not finite.
    pub fn along(direction: Vec3) -> Self {
        // Scaled first, so that the squared length neither overflows nor vanishes.
        let forward = (direction / direction.abs().max_element()).normalize_or(Vec3::Z);
        let (right, _) = forward.any_orthonormal_pair();
        Self { right, down: forward.cross(right), forward }
    }

    /// Turns an offset from the light into its components along right, down and forward.
    pub fn view_from_relative(&self) -> Mat3 {
        Mat3::from_cols(self.right, self.down, self.forward).transpose()
    }

    pub(super) fn is_right_handed_orthonormal(&self) -> bool {
        // Axes written to five decimals pass.
        const TOLERANCE: f32 = 1e-4;
        let view = self.view_from_relative();
        (view * view.transpose()).abs_diff_eq(Mat3::IDENTITY, TOLERANCE) && view.determinant() > 0.0
    }
}

/// The square of directions that a region's covered texels span, in tangents: x/z and y/z in the face's [`Basis`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// Zero, unless the face is cropped.
    pub centre: Vec2,
    /// Half of a side. A spot's is the tangent of its outer angle.
    pub half: f32,
}

impl Window {
    /// The whole 90° of a cube face.
    pub const FACE: Self = Self { centre: Vec2::ZERO, half: 1.0 };
}

/// A face with its region and its matrices. "Relative" positions are world positions less the light's centre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlacedFace {
    /// The index of the cube face; `None` for the single face of a spot, and for a cascade.
    pub face: Option<usize>,
    /// Its texels, which are also the viewport and the scissor.
    pub region: Region,
    /// Its axes.
    pub basis: Basis,
    /// What the covered texels see.
    pub window: Window,
    /// The view.
    pub view_from_relative: Mat4,
    /// The projection, into Vulkan's clip space. It takes in the guard band.
    pub clip_from_view: Mat4,
    /// The projection times the view.
    pub clip_from_relative: Mat4,
}

impl PlacedFace {
    /// A face whose depth is `near_m / z`.
    pub fn new(face: Option<usize>, region: Region, basis: Basis, window: Window, near_m: f32) -> Self {
        Self::with_terms(face, region, basis, window, near_m, ProjectionTerms::REVERSED)
    }

    pub(super) fn with_terms(
        face: Option<usize>,
        region: Region,
        basis: Basis,
        window: Window,
        near_m: f32,
        terms: ProjectionTerms,
    ) -> Self {
        let scale = 1.0 / (window.half * region.tangent());
        let shift = -window.centre * scale;
        let clip_from_view = Mat4::from_cols(
            Vec4::X * scale,
            Vec4::Y * scale,
            Vec4::new(shift.x, shift.y, terms.offset, 1.0),
            Vec4::Z * terms.scale * near_m,
        );
        let view_from_relative = Mat4::from_mat3(basis.view_from_relative());
        let clip_from_relative = clip_from_view * view_from_relative;
        Self { face, region, basis, window, view_from_relative, clip_from_view, clip_from_relative }
    }

    /// The same face as a cascade of a directional light. Its tangents are offsets over `distance_m`, and its depth
    /// falls linearly along its axis: (1 − z / `distance_m`) / 2.
    pub fn parallel(self, distance_m: f32) -> Self {
        let (lens, shift) = (self.clip_from_view, self.clip_from_view.z_axis.with_z(0.5));
        let clip_from_view =
            Mat4::from_cols(lens.x_axis / distance_m, lens.y_axis / distance_m, Vec4::Z * -0.5 / distance_m, shift);
        Self { clip_from_view, clip_from_relative: clip_from_view * self.view_from_relative, ..self }
    }

    /// Where a point falls in the target, if that is inside the region. Texel centres are at halves.
    pub fn texel(&self, relative: Vec3) -> Option<Vec2> {
        let (clip, half_size) = (self.clip_from_relative * relative.extend(1.0), self.region.size as f32 / 2.0);
        let offset = Vec2::new(clip.x, clip.y) / clip.w * half_size;
        let inside = clip.w > 0.0 && offset.abs().cmple(Vec2::splat(half_size)).all();
        inside.then(|| self.region.origin.as_vec2() + half_size + offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGION: Region = Region { origin: UVec2::new(256, 512), size: 128, covered: 112 };
    const NEAR_M: f32 = 0.05;

    /// Checks `texel`, and what a rasterizer makes of the matrix, for a point at `tangent`, 4 m ahead.
    fn assert_lands(basis: Basis, window: Window, tangent: [f32; 2], expected: [f32; 2]) {
        let face = PlacedFace::new(None, REGION, basis, window, NEAR_M);
        let point = (basis.right * tangent[0] + basis.down * tangent[1] + basis.forward) * 4.0;
        let ndc = face.clip_from_relative.project_point3(point);
        let rasterized = REGION.origin.as_vec2() + (ndc.truncate() + 1.0) / 2.0 * REGION.size as f32;
        for texel in [rasterized, face.texel(point).unwrap()] {
            assert!(texel.abs_diff_eq(expected.into(), 1e-3), "{tangent:?} lands on {texel}, not {expected:?}");
        }
        assert!((ndc.z - NEAR_M / 4.0).abs() < 1e-8);
    }

    #[test]
    fn cube_faces_follow_the_cyclic_rule() {
        for (index, basis) in Basis::CUBE.iter().enumerate() {
            let (axis, sign) = (|step: usize| Vec3::AXES[(index / 2 + step) % 3], [1.0, -1.0][index % 2]);
            assert_eq!(*basis, Basis { right: sign * axis(1), down: axis(2), forward: sign * axis(0) });
            assert_eq!(basis.right.cross(basis.down), basis.forward);
        }
    }

    #[test]
    fn any_direction_has_a_basis() {
        let awkward = [Vec3::new(1e-4, 0.0, -1.0), Vec3::new(1.0, -2.0, 3.0)];
        for direction in Basis::CUBE.map(|basis| basis.forward).into_iter().chain(awkward) {
            for length in [1e-30, 1.0, 1e30] {
                let basis = Basis::along(direction * length);
                assert!(basis.is_right_handed_orthonormal(), "{basis:?}");
                assert!(basis.forward.abs_diff_eq(direction.normalize(), 1e-6), "{basis:?}");
            }
        }
        assert_eq!([Vec3::ZERO, Vec3::NAN].map(|direction| Basis::along(direction).forward), [Vec3::Z; 2]);
    }

    #[test]
    fn a_cube_face_spans_the_covered_texels() {
        assert_eq!(REGION.guard(), 8);
        for basis in Basis::CUBE {
            assert_lands(basis, Window::FACE, [0.0, 0.0], [320.0, 576.0]);
            assert_lands(basis, Window::FACE, [-1.0, -1.0], [264.0, 520.0]);
            assert_lands(basis, Window::FACE, [1.0, 0.5], [376.0, 604.0]);
            assert_lands(basis, Window::FACE, [1.125, 0.0], [383.0, 576.0]);
        }
    }

    #[test]
    fn a_crop_spans_the_covered_texels() {
        let (basis, window) = (Basis::along(Vec3::ONE), Window { centre: Vec2::new(0.5, -0.25), half: 0.25 });
        assert_lands(basis, window, [0.5, -0.25], [320.0, 576.0]);
        assert_lands(basis, window, [0.25, 0.0], [264.0, 632.0]);
    }

    #[test]
    fn points_behind_the_light_or_past_the_guard_band_have_no_texel() {
        let face = PlacedFace::new(Some(4), REGION, Basis::CUBE[4], Window::FACE, NEAR_M);
        assert_eq!([Vec3::NEG_Z, Vec3::ZERO, Vec3::new(1.15, 0.0, 1.0)].map(|point| face.texel(point)), [None; 3]);
    }
}
