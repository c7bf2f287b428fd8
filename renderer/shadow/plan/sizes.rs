//! From the side that each face deserves to the side that it gets.

use glam::UVec2;

use super::slots::{Census, LARGEST, SMALLEST};

/// A face keeps its side while what it deserves stays within these multiples of it.
pub(super) const KEPT: std::ops::Range<f32> = 0.62..1.4;
/// Leaves room for faces to change size without everything being packed anew.
const FULL: f64 = 0.9;
/// Under pressure, sides shrink by a power of this, down to the one that makes the largest the smallest.
const STEP: f32 = 0.96;
const STEPS: usize = 137;
/// A face that is to be drawn anyway may go this many steps back up, if there is room. One more, and it would not keep
/// that side in the next frame.
const SPARE_STEPS: usize = 6;

/// The nearest side of the form 2ⁿ or 3·2ⁿ, which fills a slot or three quarters of its width.
pub(super) fn nearest_side(deserved: f32) -> u32 {
    let deserved = deserved.max(SMALLEST as f32).min(LARGEST as f32);
    let below = 1 << (deserved as u32).ilog2();
    match deserved / below as f32 {
        ..1.225 => below,
        ..1.732 => below / 2 * 3,
        _ => below * 2,
    }
}

fn side_of((deserved, has): (f32, Option<u32>), scale: f32) -> u32 {
    let deserved = (deserved.min(LARGEST as f32) * scale).max(SMALLEST as f32);
    has.filter(|&side| scale > 0.0 && KEPT.contains(&(deserved / side as f32)))
        .unwrap_or_else(|| nearest_side(deserved))
}

/// Takes what each face deserves and has. Under pressure all shrink alike, which keeps the total error least.
/// A `detail` below 1 shrinks the room as it shrank the faces, so that it saves time under pressure too.
/// `None` if even the smallest do not fit.
pub(super) fn choose(faces: &[(f32, Option<u32>)], atlas: UVec2, detail: f32) -> Option<Vec<u32>> {
    let sides = |scale: f32| faces.iter().map(move |&face| side_of(face, scale));
    let fits = |scale, share| Census::of(sides(scale)).fits(atlas, share);
    let share = FULL * f64::from(detail.min(1.0)).powi(2);
    let scales: [f32; STEPS] = std::array::from_fn(|step| STEP.powi(step as i32));
    let first = if fits(1.0, share) { 0 } else { scales.partition_point(|&scale| !fits(scale, share)) };
    let Some(scale) = scales.get(first).filter(|&&scale| first == 0 || fits(scale, share)) else {
        return fits(0.0, 1.0).then(|| sides(0.0).collect());
    };
    // The next step may be too much only for the largest faces, or for a few that are alike.
    let mut chosen = Vec::from_iter(sides(*scale));
    let mut census = Census::of(chosen.iter().copied());
    let mut changing = Vec::from_iter((0..faces.len()).filter(|&at| first > 0 && faces[at].1 != Some(chosen[at])));
    changing.sort_by(|&a, &b| faces[b].0.total_cmp(&faces[a].0));
    for &scale in scales[first.saturating_sub(SPARE_STEPS)..first].iter().rev() {
        for &at in &changing {
            let larger = side_of(faces[at], scale);
            if larger > chosen[at] && census.resized(chosen[at], larger).fits(atlas, share) {
                (census, chosen[at]) = (census.resized(chosen[at], larger), larger);
            }
        }
    }
    Some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_demand_that_wavers_does_not_change_a_side() {
        let atlas = UVec2::splat(4096);
        for deserved in 16..3000 {
            let side = choose(&[(deserved as f32, None)], atlas, 1.0).unwrap()[0];
            for waver in [0.9, 1.1].into_iter().filter(|_| side < 2048) {
                assert_eq!(
                    choose(&[(deserved as f32 * waver, Some(side))], atlas, 1.0),
                    Some(vec![side]),
                    "{deserved}"
                );
            }
        }
    }

    #[test]
    fn pressure_shrinks_faces_in_order_and_drops_none() {
        let faces = Vec::from_iter((1..=200).map(|rank| (10.0 * rank as f32, None)));
        let sides = choose(&faces, UVec2::splat(1024), 1.0).unwrap();
        assert!(sides.len() == 200 && sides.is_sorted() && sides[0] < sides[199]);
        let used = sides.iter().map(|side| side.pow(2)).sum::<u32>();
        assert!(used > 1024 * 1024 * 3 / 4, "faces are held back with only {used} texels in use");
        assert_eq!(choose(&faces, UVec2::splat(128), 1.0), None);
    }
}
