//! Finds the lights that walls keep from everything in view, such as those on other floors of a building. They get no
//! faces and are listed for no tile.

use glam::DVec3;

use super::source::Source;
use crate::scene::{Screen, Walls};
use crate::shaders::WALLED_OFF;
use crate::space::{Aabb, Bvh};

/// A receiver's box is halved this often at most, in case different walls shade its parts.
const MOST_HALVINGS: u32 = 6;

/// Gives how many there are.
pub(super) fn mark(sources: &mut [Source], walls: &Walls, receivers: &[Aabb]) -> u64 {
    let (mut count, mut hierarchy) = (0, None);
    let whole = receivers.iter().copied().fold(Aabb::EMPTY, Aabb::union);
    // A shadow that is not at full strength lets light through a wall.
    let may_be_dark =
        |source: &&mut Source| source.casts_shadow && source.data.strength == 1.0 && source.lens.sun_m().is_none();
    for source in sources.iter_mut().filter(may_be_dark) {
        let screen = walls.before(source.lens.position, source.lens.radius_m.into());
        if screen.is_empty() || whole.is_empty() {
            continue;
        }
        let test = Test { source, screen };
        let is_dark = test.is_dark(&whole) || {
            let (boxes, bvh) = hierarchy.get_or_insert_with(|| {
                let mut boxes = Vec::from_iter(receivers.iter().copied().filter(|bounds| !bounds.is_empty()));
                let bvh = Bvh::of_boxes(&mut boxes, |bounds| *bounds);
                (boxes, bvh)
            });
            test.are_dark(boxes, bvh)
        };
        if is_dark {
            (source.casts_shadow, source.data.first_face) = (false, WALLED_OFF);
            count += 1;
        }
    }
    count
}

struct Test<'a> {
    source: &'a Source,
    screen: Screen<'a>,
}

impl Test<'_> {
    fn is_dark(&self, bounds: &Aabb) -> bool {
        let (lens, reach) = (&self.source.lens, DVec3::splat(self.source.lens.range_m));
        let in_range = Aabb { min: bounds.min.max(lens.position - reach), max: bounds.max.min(lens.position + reach) };
        !lens.in_range(bounds) || self.screen.shades(&in_range)
    }

    fn is_dark_in_parts(&self, bounds: Aabb, halvings: u32) -> bool {
        let in_halves = || bounds.split().into_iter().all(|half| self.is_dark_in_parts(half, halvings + 1));
        self.is_dark(&bounds) || (halvings < MOST_HALVINGS && in_halves())
    }

    fn are_dark(&self, boxes: &[Aabb], bvh: &Bvh) -> bool {
        let mut all_dark = true;
        bvh.walk(|bounds, items, is_leaf| {
            let is_open = all_dark && !self.is_dark(bounds);
            if is_open && is_leaf {
                all_dark = boxes[items].iter().all(|bounds| self.is_dark_in_parts(*bounds, 0));
            }
            is_open
        });
        all_dark
    }
}
