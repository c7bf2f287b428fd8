//! The reasons for refusing a layout or a light.

/// Why a layout, or a light in it, was refused. Regions and faces are named by index, lights by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AtlasError {
    /// The list of faces is empty.
    #[error("the layout has no face")]
    NoFace,
    /// The list of regions is empty.
    #[error("the layout has no region")]
    NoRegion,
    /// A region covers no texel, or more than it has.
    #[error("region {0} must cover at least one texel, and no more than its size")]
    Coverage(usize),
    /// A region passes the target's edge.
    #[error("region {0} lies outside the target")]
    Outside(usize),
    /// Two regions share a texel.
    #[error("regions {0} and {1} overlap")]
    Overlap(usize, usize),
    /// A region's size and its covered texels differ by an odd number.
    #[error("the guard band of region {0} is not equal on both sides")]
    UnevenGuard(usize),
    /// A region covers less than half of its size.
    #[error("the guard band of region {0} is too wide: at least half of its size must be covered")]
    WideGuard(usize),
    /// A face's axes are skewed, scaled or mirrored.
    #[error("the basis of face {0} is not right-handed and orthonormal")]
    Basis(usize),
    /// The near rule can give a plane at or behind the light, or one that is not finite.
    #[error("the near plane must be finite and above 0, and its share of the radius not negative")]
    NearPlane,
    /// The layout does not say how depth follows from distance.
    #[error("the projection terms are missing")]
    MissingTerms,
    /// A projection term, the clear depth or a bias is infinite or NaN.
    #[error("the projection terms, the clear depth and the bias must be finite")]
    NonFiniteTerms,
    /// The terms, the depth convention and the depth test do not agree on which depth is nearer.
    #[error("the projection terms, the depth convention and the depth test disagree on which depth is nearer")]
    DepthOrder,
    /// The note is blank.
    #[error("the layout needs a note on why it has these values")]
    EmptyNote,
    /// The lights have more faces than the layout has regions.
    #[error("too many lights: they need {needed} regions, and the layout has {available}")]
    TooManyLights {
        /// The lights' faces.
        needed: usize,
        /// The layout's regions.
        available: usize,
    },
    /// Two lights have one id.
    #[error("light {0} is listed twice")]
    RepeatedLight(u64),
    /// A light's centre is infinite or NaN.
    #[error("the centre of light {0} must be finite")]
    Centre(u64),
    /// A light's radius is negative or not finite.
    #[error("the radius of light {0} must be finite and not negative")]
    Radius(u64),
    /// A light ends before its near plane.
    #[error("the range of light {0} must be above 0 and beyond its near plane")]
    Range(u64),
    /// A spot has no direction or no angle.
    #[error("the cone of light {0} needs a finite direction that is not zero, and an angle above 0, at most π/2")]
    Cone(u64),
}
