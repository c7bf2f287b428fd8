//! The layout, and the conventions that it records for whoever draws into the atlas or reads it.

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::{Basis, Region};

const NOTE: &str = "Reversed float depth with no far plane keeps the same relative precision at every distance, so the \
    near plane follows a light's radius and not its range. There is no bias, because the filter compares each texel \
    with the receiver's own plane. There is no culling, because every triangle blocks light from both sides.";

/// The regions of one depth image, and all that is needed to draw into them and read them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The target's width and height, in texels.
    pub size: UVec2,
    /// In the order in which they are filled.
    pub regions: Vec<Region>,
    /// The faces of a point light.
    pub faces: Vec<Basis>,
    /// What a texel holds.
    pub depth: Depth,
    /// Where a light's near plane lies.
    pub near: NearRule,
    /// How depth follows from distance. A layout without them is refused.
    pub terms: Option<ProjectionTerms>,
    /// How casters are drawn.
    pub raster: RasterState,
    /// Why the layout has these values.
    pub note: String,
}

impl Layout {
    /// The given regions, with Antumbra's own conventions. Nothing is checked until [`verify`](Self::verify).
    pub fn new(size: UVec2, regions: Vec<Region>) -> Self {
        Self {
            size,
            regions,
            faces: Basis::CUBE.into(),
            depth: Depth { format: DepthFormat::D32Float, reversed: true, clear: 0.0 },
            near: NearRule::DEFAULT,
            terms: Some(ProjectionTerms::REVERSED),
            raster: RasterState { test: DepthTest::Greater, constant_bias: 0.0, slope_bias: 0.0, cull: Culling::None },
            note: NOTE.into(),
        }
    }

    /// How many lights fit, whatever their kinds. More fit when some are spots of one face.
    pub fn capacity(&self) -> usize {
        self.regions.len().checked_div(self.faces.len()).unwrap_or(0)
    }
}

/// The depth convention.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Depth {
    /// The target's format.
    pub format: DepthFormat,
    /// Whether nearer is greater.
    pub reversed: bool,
    /// The depth of a texel that no caster covers.
    pub clear: f32,
}

/// How a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DepthFormat {
    /// `VK_FORMAT_D16_UNORM`.
    D16Unorm,
    /// `VK_FORMAT_D32_SFLOAT`.
    D32Float,
}

/// Sets a light's near plane from its radius. Range plays no part, so a far-reaching light shadows close casters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearRule {
    /// The plane of a light with no radius.
    pub least_m: f32,
    /// The plane's distance over the radius.
    pub radius_share: f32,
}

impl NearRule {
    /// A share below 1/√3 keeps the corners of a cube's near planes inside the light's sphere.
    pub const DEFAULT: Self = Self { least_m: 1e-4, radius_share: 0.5 };

    /// The distance of the near plane from the light's centre.
    pub fn near_m(&self, radius_m: f32) -> f32 {
        self.least_m.max(self.radius_share * radius_m)
    }
}

/// Depth is `offset + scale * near_m / z`, where z is the distance along the face's forward axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectionTerms {
    /// The depth at infinity.
    pub offset: f32,
    /// The depth at the near plane, less the offset.
    pub scale: f32,
}

impl ProjectionTerms {
    /// 1 at the near plane and 0 at infinity.
    pub const REVERSED: Self = Self { offset: 0.0, scale: 1.0 };
}

/// The fixed-function state for casters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RasterState {
    /// Which fragment replaces a texel.
    pub test: DepthTest,
    /// Vulkan's `depthBiasConstantFactor`.
    pub constant_bias: f32,
    /// Vulkan's `depthBiasSlopeFactor`.
    pub slope_bias: f32,
    /// Which triangles are left out.
    pub cull: Culling,
}

/// How a fragment's depth must compare with the texel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DepthTest {
    /// For reversed depth.
    Greater,
    /// For depth that grows with distance.
    Less,
}

/// Which triangles block no light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Culling {
    /// Every triangle blocks from both sides.
    None,
    /// Those that face the light.
    Front,
    /// Those that face away from it.
    Back,
}

#[cfg(test)]
impl Layout {
    /// A row of `count` regions that fills its target.
    pub(super) fn row(count: u32) -> Self {
        let regions = (0..count).map(|i| Region { origin: UVec2::new(64 * i, 0), size: 64, covered: 56 });
        Self::new(UVec2::new(64 * count, 64), regions.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capacity_counts_whole_cubes() {
        assert_eq!([0, 5, 6, 17].map(|count| Layout::row(count).capacity()), [0, 0, 1, 2]);
        assert_eq!(Layout { faces: Vec::new(), ..Layout::row(6) }.capacity(), 0);
    }

    #[test]
    fn the_near_plane_is_the_greater_of_its_two_limits() {
        assert_eq!([0.0, 1e-4, 0.25].map(|radius_m| NearRule::DEFAULT.near_m(radius_m)), [1e-4, 1e-4, 0.125]);
    }

    #[test]
    fn a_layout_survives_json() {
        let layout = Layout::row(7);
        let text = serde_json::to_string(&layout).unwrap();
        assert!(text.contains(r#"{"origin":[64,0],"size":64,"covered":56}"#), "{text}");
        assert_eq!(serde_json::from_str::<Layout>(&text).unwrap(), layout);
    }
}
