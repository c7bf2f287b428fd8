//! A bounding-volume hierarchy made by median splits, for instances, mesh pieces and lights alike.

use std::ops::Range;

use glam::DVec3;

use super::Aabb;

#[derive(Clone, Debug)]
struct Node {
    bounds: Aabb,
    items: Range<u32>,
    /// The first node that is not beneath this one. Nodes are stored depth first.
    skip: u32,
}

/// Holds no items itself: its leaves are ranges of the slice that [`Bvh::build`] put in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
}

impl Bvh {
    /// Reorders `items` so that neighbours in space are neighbours in the slice.
    pub fn build<T>(
        items: &mut [T],
        leaf_size: usize,
        centre: impl Fn(&T) -> DVec3,
        bounds: impl Fn(&T) -> Aabb,
    ) -> Self {
        let mut bvh = Self::default();
        if !items.is_empty() {
            bvh.divide(items, 0, leaf_size, &centre);
            bvh.refit(items, bounds);
        }
        bvh
    }

    /// [`Bvh::build`] for items that are small enough to be sorted by their boxes.
    pub fn of_boxes<T>(items: &mut [T], bounds: impl Fn(&T) -> Aabb) -> Self {
        Self::build(items, 4, |item| bounds(item).centre(), &bounds)
    }

    fn divide<T>(&mut self, items: &mut [T], first: u32, leaf_size: usize, centre: &impl Fn(&T) -> DVec3) {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: Aabb::EMPTY, items: first..first + items.len() as u32, skip: 0 });
        if items.len() > leaf_size {
            let axis = Aabb::of_points(items.iter().map(centre)).half().max_position();
            let middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
            let (low, high) = items.split_at_mut(middle);
            self.divide(low, first, leaf_size, centre);
            self.divide(high, first + middle as u32, leaf_size, centre);
        }
        self.nodes[index].skip = self.nodes.len() as u32;
    }

    /// Updates every box after items moved, keeping their order.
    pub fn refit<T>(&mut self, items: &[T], bounds: impl Fn(&T) -> Aabb) {
        self.refit_leaves(|leaf| items[leaf].iter().map(&bounds).fold(Aabb::EMPTY, Aabb::union));
    }

    /// The same, given the box around each leaf's items.
    pub fn refit_leaves(&mut self, bounds: impl Fn(Range<usize>) -> Aabb) {
        (0..self.nodes.len()).rev().for_each(|index| self.refit_node(index, &bounds));
    }

    /// [`Bvh::refit`] when only the items at the places `moved`, which are in order, did.
    pub fn refit_around<T>(&mut self, moved: &[usize], items: &[T], bounds: impl Fn(&T) -> Aabb) {
        let (mut stale, mut left, mut index) = (Vec::new(), moved, 0);
        while let (Some(node), Some(&next)) = (self.nodes.get(index), left.first()) {
            let end = node.items.end as usize;
            if next >= end {
                index = node.skip as usize;
                continue;
            }
            stale.push(index);
            if self.is_leaf(index) {
                left = &left[left.iter().take_while(|&&place| place < end).count()..];
            }
            index += 1;
        }
        let of_leaf = |leaf: Range<usize>| items[leaf].iter().map(&bounds).fold(Aabb::EMPTY, Aabb::union);
        stale.into_iter().rev().for_each(|index| self.refit_node(index, of_leaf));
    }

    fn refit_node(&mut self, index: usize, of_leaf: impl Fn(Range<usize>) -> Aabb) {
        self.nodes[index].bounds = if self.is_leaf(index) {
            of_leaf(widen(&self.nodes[index].items))
        } else {
            let low = &self.nodes[index + 1];
            low.bounds.union(self.nodes[low.skip as usize].bounds)
        };
    }

    fn is_leaf(&self, index: usize) -> bool {
        self.nodes[index].skip as usize == index + 1
    }

    /// The box around all items.
    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// Visits, in order, each leaf that `accept` passes along with all its ancestors. `accept` returns what it
    /// worked out about the box, which `visit` gets for a leaf.
    pub fn leaves<R>(&self, accept: impl FnMut(&Aabb) -> Option<R>, visit: impl FnMut(Range<usize>, R)) {
        self.groups(0, accept, visit);
    }

    /// [`Bvh::leaves`], counting any node of up to `most` items as a leaf.
    pub fn groups<R>(
        &self,
        most: usize,
        mut accept: impl FnMut(&Aabb) -> Option<R>,
        mut visit: impl FnMut(Range<usize>, R),
    ) {
        self.walk(|bounds, items, is_leaf| {
            let Some(found) = accept(bounds) else { return false };
            let descends = !is_leaf && items.len() > most;
            if !descends {
                visit(items, found);
            }
            descends
        });
    }

    /// Shows `descend` the box and the items of a node, and whether it is a leaf. It sees the node's children next, if
    /// it returns true.
    pub fn walk(&self, mut descend: impl FnMut(&Aabb, Range<usize>, bool) -> bool) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let descends = descend(&node.bounds, widen(&node.items), self.is_leaf(index));
            index = if descends { index + 1 } else { node.skip as usize };
        }
    }

    /// Visits each item whose own box `accept` passes.
    pub fn query<'a, T>(
        &self,
        items: &'a [T],
        bounds: impl Fn(&T) -> Aabb,
        accept: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&'a T),
    ) {
        self.leaves(
            |node| accept(node).then_some(()),
            |leaf, ()| items[leaf].iter().filter(|item| accept(&bounds(item))).for_each(&mut visit),
        );
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_finds_what_a_scan_finds_before_and_after_a_refit() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let count = rng.usize(0..200);
            let mut point = move || DVec3::new(rng.f64(), rng.f64(), rng.f64());
            let mut boxes: Vec<_> = (0..count).map(|_| Aabb::around(point() * 10.0, point())).collect();
            let mut bvh = Bvh::of_boxes(&mut boxes, |bounds| *bounds);
            for round in 0..3 {
                let centre = point() * 10.0;
                let near = |bounds: &Aabb| bounds.distance_squared(centre) < 9.0;
                let mut found = Vec::new();
                bvh.query(&boxes, |bounds| *bounds, near, |bounds| found.push(*bounds));
                assert_eq!(found, boxes.iter().copied().filter(near).collect::<Vec<_>>(), "seed {seed}");
                let moved = Vec::from_iter((round..count).step_by(3 + seed as usize));
                moved.iter().for_each(|&at| boxes[at] = Aabb::around(point() * 10.0, point()));
                match round {
                    0 => bvh.refit(&boxes, |bounds| *bounds),
                    _ => bvh.refit_around(&moved, &boxes, |bounds| *bounds),
                }
            }
        }
    }
}
