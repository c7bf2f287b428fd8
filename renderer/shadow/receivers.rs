//! What the shadow system is told of the surfaces that shadows fall on.

use ash::vk::Format;

use crate::error::{Error, Result};
use crate::gpu::Image;
use crate::scene::{Viewpoint, WORLD_LIMIT};
use crate::space::Aabb;

/// The surfaces that shadows fall on.
#[derive(Clone, Copy)]
pub struct Receivers<'a> {
    /// How `depth` was drawn, in either convention.
    pub viewpoint: Viewpoint,
    /// In any depth format. 16 bits are seldom enough to place a surface.
    pub depth: &'a Image,
    /// `R32_UINT`, as `encode_receiver` in `common.glsl` writes it: each triangle's own normal, and whether it receives
    /// shadows. Without it, normals are derived from depth and every surface receives.
    pub normals: Option<&'a Image>,
    /// Boxes in the world that hold every visible receiver, transparent ones too. The tighter they are, the less is
    /// drawn.
    pub bounds: &'a [Aabb],
}

impl Receivers<'_> {
    pub(super) fn images(&self) -> Vec<&Image> {
        [self.depth].into_iter().chain(self.normals).collect()
    }

    pub(super) fn check(&self, planned: &Viewpoint) -> Result<()> {
        check(&[
            (self.viewpoint == *planned, "viewpoint must be the plan's"),
            (self.images().iter().all(|image| image.size() == planned.size), "images must have the viewpoint's size"),
            (self.depth.is_depth(), "depth must have a depth format"),
            (self.normals.is_none_or(|normals| normals.format() == Format::R32_UINT), "normals must be R32_UINT"),
        ])
    }
}

pub(super) fn check_view(viewpoint: &Viewpoint, bounds: &[Aabb]) -> Result<()> {
    let Viewpoint { eye, clip_from_relative, size, far_depth } = *viewpoint;
    let invertible = clip_from_relative.is_finite() && clip_from_relative.determinant() != 0.0;
    // Loose boxes around what a scene accepts reach a little farther than that.
    let bounded = |bounds: &Aabb| bounds.is_empty() || bounds.is_within(10.0 * WORLD_LIMIT);
    check(&[
        (eye.is_finite() && invertible, "viewpoint must be finite and invertible"),
        (size.min_element() > 0, "viewpoint must have a size"),
        (far_depth == 0.0 || far_depth == 1.0, "far depth must be 0 or 1"),
        (bounds.iter().all(bounded), "bounds must be within 1e16 m of the origin"),
    ])
}

fn check(rules: &[(bool, &str)]) -> Result<()> {
    let broken = rules.iter().find(|(holds, _)| !holds);
    broken.map_or(Ok(()), |(_, rule)| Err(Error::Host(format!("the receivers' {rule}"))))
}
