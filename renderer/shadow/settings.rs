//! What a user chooses about shadows, and what they cost.

use glam::UVec2;

/// Trades the error of shadows against time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// Every light is a point: one bilinear tap.
    Hard,
    /// Coarser faces and fewer taps.
    Fast,
    /// What the published figures are for.
    #[default]
    Balanced,
    /// Finer faces and more taps.
    High,
}

/// What a [`Quality`] stands for.
#[derive(Clone, Copy)]
pub(super) struct Preset {
    /// Multiplies the side of every face.
    pub detail: f32,
    /// Multiplies every light's [effort](crate::shaders::Bound::effort).
    pub effort: f32,
    pub faint_share: f32,
    pub search_taps: u32,
    pub filter_taps: u32,
    pub taps_per_texel: f32,
}

impl Quality {
    pub(super) fn preset(self) -> Preset {
        let (detail, effort, faint_share, search_taps, filter_taps, taps_per_texel) = match self {
            Self::Hard => (1.0, 1.0, 0.015, 0, 0, 0.0),
            Self::Fast => (0.6, 0.25, 0.03, 6, 16, 1.5),
            Self::Balanced => (1.0, 1.0, 0.015, 6, 16, 1.5),
            Self::High => (1.8, 1.0, 0.005, 24, 40, 4.0),
        };
        Preset { detail, effort, faint_share, search_taps, filter_taps, taps_per_texel }
    }
}

/// Work that is skipped because it cannot change the picture. Turning one off costs time, and without culling also room
/// in the atlas. It helps to see every face in a capture or to rule a shortcut out as the cause of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortcuts {
    /// Faces that nothing changed are kept.
    pub caching: bool,
    /// Faces that no visible receiver uses, those of lights that are walled off, casters that a face cannot see, and
    /// the hidden backs of solid ones, are not drawn.
    pub culling: bool,
    /// Tiles that are proved lit or dark are not filtered.
    pub classification: bool,
}

impl Default for Shortcuts {
    fn default() -> Self {
        Self { caching: true, culling: true, classification: true }
    }
}

/// The settings of the shadow system. There is no bias among them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ShadowSettings {
    /// [`Quality::Balanced`] by default.
    pub quality: Quality,
    /// The most device memory for the atlas, its cache, the pyramid and the mask together. With less, faces get
    /// coarser, and no light loses its shadow. If even faces of the least size do not fit, the frame fails with a
    /// [`Limit`](crate::Limit). By default it [follows the picture's size](Self::budget_for).
    pub budget_mib: Option<u32>,
    /// The part of the budget, up to 0.9, that the mask may take. By default it follows the lights and the picture's
    /// size. What does not fit in the mask is filtered more slowly, and not smoothed.
    pub mask_share: Option<f32>,
    /// All on by default.
    pub shortcuts: Shortcuts,
}

impl ShadowSettings {
    /// The budget in MiB for a picture of this size: unless one is set, 320 up to 2560×1600 pixels and 640 beyond.
    /// Lights without a range add to that default, up to as much again.
    pub fn budget_for(&self, size: UVec2) -> u32 {
        self.budget_mib.unwrap_or(if size.as_u64vec2().element_product() <= 2560 * 1600 { 320 } else { 640 })
    }
}

/// The shadow system's work in one frame. Tiles are 8×8 pixels, and count once for each light that reaches them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShadowStats {
    /// Lights that cast a shadow on something that may be visible.
    pub shadowed_lights: u64,
    /// Lights that walls keep from everything in view, and that so cost next to nothing.
    pub walled_off_lights: u64,
    /// Faces that were drawn, wholly or in part.
    pub faces_drawn: u64,
    /// Faces that were used as an earlier frame left them.
    pub faces_cached: u64,
    /// Drawn into faces.
    pub triangles: u64,
    /// Pairs of a light and a [cluster](crate::ClusterStats) that the CPU left for the device to cull.
    pub clusters_tried: u64,
    /// Clusters that were drawn, each once for each face.
    pub clusters_drawn: u64,
    /// The area of the atlas that changed.
    pub texels_drawn: u64,
    /// Found wholly lit, by a proof or a spot check.
    pub tiles_lit: u64,
    /// Found wholly dark.
    pub tiles_dark: u64,
    /// Filtered into the mask.
    pub tiles_filtered: u64,
    /// Where the light is so faint that its shadow is a blend of that at the tile's corners.
    pub tiles_graded: u64,
    /// Left to the lighting pass to filter, because the mask was full.
    pub tiles_overflowed: u64,
    /// Reads of 2×2 texels by the blocker search, the spot checks and the filter.
    pub taps: u64,
    /// The atlas, its cache, the pyramid and the mask.
    pub memory_bytes: u64,
}
