//! The rules that a layout must keep.

use std::collections::BTreeMap;

use super::{AtlasError, DepthTest, Layout, Region, Result};

impl Layout {
    /// Refuses a layout that cannot be drawn into or read correctly, with the first reason found.
    /// It takes O(n log n) time in the number of regions.
    pub fn verify(&self) -> Result<()> {
        require(!self.faces.is_empty(), AtlasError::NoFace)?;
        require(!self.regions.is_empty(), AtlasError::NoRegion)?;
        for (index, &Region { origin, size, covered }) in self.regions.iter().enumerate() {
            require((1..=size).contains(&covered), AtlasError::Coverage(index))?;
            require(self.size.saturating_sub(origin).min_element() >= size, AtlasError::Outside(index))?;
            require((size - covered).is_multiple_of(2), AtlasError::UnevenGuard(index))?;
            require(covered >= size - covered, AtlasError::WideGuard(index))?;
        }
        require_disjoint(&self.regions)?;
        for (index, basis) in self.faces.iter().enumerate() {
            require(basis.is_right_handed_orthonormal(), AtlasError::Basis(index))?;
        }
        self.verify_depth()?;
        require(!self.note.trim().is_empty(), AtlasError::EmptyNote)
    }

    fn verify_depth(&self) -> Result<()> {
        let Self { depth, near, raster, .. } = self;
        let finite = |values: &[f32]| values.iter().all(|value| value.is_finite());
        let ahead = near.least_m > 0.0 && near.radius_share >= 0.0;
        require(ahead && finite(&[near.least_m, near.radius_share]), AtlasError::NearPlane)?;
        let terms = self.terms.ok_or(AtlasError::MissingTerms)?;
        let numbers = [terms.offset, terms.scale, depth.clear, raster.constant_bias, raster.slope_bias];
        require(finite(&numbers), AtlasError::NonFiniteTerms)?;
        let (sign, test) = if depth.reversed { (1.0, DepthTest::Greater) } else { (-1.0, DepthTest::Less) };
        require(terms.scale * sign > 0.0 && raster.test == test, AtlasError::DepthOrder)
    }
}

pub(super) fn require(holds: bool, refusal: AtlasError) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal) }
}

/// Sweeps a vertical line across regions that lie inside the target. Those on the line are disjoint, so a new one
/// need only be tested against the last that starts above its bottom edge.
fn require_disjoint(regions: &[Region]) -> Result<()> {
    let sides = |(index, region): (usize, &Region)| {
        [(region.origin.x, true, index), (region.origin.x + region.size, false, index)]
    };
    let mut edges: Vec<_> = regions.iter().enumerate().flat_map(sides).collect();
    // At equal x, regions leave before others enter: touching is not overlapping.
    edges.sort_unstable();
    let mut by_top = BTreeMap::<u32, usize>::new();
    for (_, enters, index) in edges {
        let Region { origin, size, .. } = regions[index];
        if !enters {
            by_top.remove(&origin.y);
        } else if let Some((&top, &other)) = by_top.range(..origin.y + size).next_back()
            && top + regions[other].size > origin.y
        {
            return Err(AtlasError::Overlap(index.min(other), index.max(other)));
        } else {
            by_top.insert(origin.y, index);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec3};

    use super::*;

    #[track_caller]
    fn assert_refused(reason: AtlasError, spoil: impl FnOnce(&mut Layout)) {
        let mut layout = Layout::row(6);
        assert_eq!(layout.verify(), Ok(()));
        spoil(&mut layout);
        assert_eq!(layout.verify(), Err(reason));
    }

    #[test]
    fn refuses_no_face_or_region() {
        assert_refused(AtlasError::NoFace, |layout| layout.faces.clear());
        assert_refused(AtlasError::NoRegion, |layout| layout.regions.clear());
    }

    #[test]
    fn refuses_a_region_outside_the_target() {
        assert_refused(AtlasError::Outside(5), |layout| layout.size.x -= 1);
        assert_refused(AtlasError::Outside(2), |layout| layout.regions[2].origin.y = 1);
        assert_refused(AtlasError::Outside(2), |layout| layout.regions[2].origin.x = u32::MAX);
    }

    #[test]
    fn refuses_overlap() {
        assert_refused(AtlasError::Overlap(2, 3), |layout| layout.regions[3].origin.x -= 1);
        assert_refused(AtlasError::Overlap(1, 6), |layout| layout.regions.push(layout.regions[1]));
    }

    #[test]
    fn refuses_bad_guard_bands() {
        assert_refused(AtlasError::Coverage(1), |layout| layout.regions[1].covered = 0);
        assert_refused(AtlasError::Coverage(1), |layout| layout.regions[1].covered = 66);
        assert_refused(AtlasError::UnevenGuard(1), |layout| layout.regions[1].covered = 55);
        assert_refused(AtlasError::WideGuard(1), |layout| {
            layout.regions[0].covered = 32;
            layout.regions[1].covered = 30;
        });
    }

    #[test]
    fn refuses_a_bad_basis() {
        assert_refused(AtlasError::Basis(3), |layout| layout.faces[3].down *= -1.0);
        assert_refused(AtlasError::Basis(3), |layout| layout.faces[3].right *= 1.01);
        assert_refused(AtlasError::Basis(3), |layout| layout.faces[3].down = Vec3::new(0.8, 0.6, 0.0));
        assert_refused(AtlasError::Basis(3), |layout| layout.faces[3].forward.x = f32::NAN);
    }

    #[test]
    fn refuses_a_near_plane_that_is_not_above_zero() {
        for least_m in [0.0, -1.0, f32::NAN, f32::INFINITY] {
            assert_refused(AtlasError::NearPlane, |layout| layout.near.least_m = least_m);
        }
        assert_refused(AtlasError::NearPlane, |layout| layout.near.radius_share = -0.5);
    }

    #[test]
    fn refuses_missing_or_non_finite_terms() {
        assert_refused(AtlasError::MissingTerms, |layout| layout.terms = None);
        assert_refused(AtlasError::NonFiniteTerms, |layout| layout.terms.as_mut().unwrap().offset = f32::NAN);
        assert_refused(AtlasError::NonFiniteTerms, |layout| layout.raster.slope_bias = f32::INFINITY);
    }

    #[test]
    fn refuses_depth_conventions_that_disagree() {
        assert_refused(AtlasError::DepthOrder, |layout| layout.raster.test = DepthTest::Less);
        assert_refused(AtlasError::DepthOrder, |layout| layout.depth.reversed = false);
        assert_refused(AtlasError::DepthOrder, |layout| layout.terms.as_mut().unwrap().scale = 0.0);
    }

    #[test]
    fn refuses_an_empty_note() {
        assert_refused(AtlasError::EmptyNote, |layout| layout.note = " \n".into());
    }

    #[test]
    fn the_sweep_agrees_with_testing_every_pair() {
        let overlap =
            |a: Region, b: Region| a.origin.max(b.origin).cmplt((a.origin + a.size).min(b.origin + b.size)).all();
        let mut random = fastrand::Rng::with_seed(1);
        let mut layout = Layout::new(UVec2::splat(80), Vec::new());
        for _ in 0..2000 {
            let (origin, size) = (UVec2::new(random.u32(..64), random.u32(..64)), random.u32(1..=16));
            let new = Region { origin, size, covered: size };
            let fits = !layout.regions.iter().any(|&old| overlap(old, new));
            layout.regions.push(new);
            match layout.verify() {
                Err(AtlasError::Overlap(a, b)) => assert!(overlap(layout.regions[a], layout.regions[b])),
                verdict => assert_eq!((verdict, fits), (Ok(()), true)),
            }
            if !fits {
                layout.regions.pop();
            }
        }
        assert!(layout.regions.len() > 100);
    }
}
