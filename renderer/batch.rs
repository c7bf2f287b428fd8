//! Gathering runs of triangles into instanced draws.

use std::ops::Range;

use crate::assets::Placement;

/// What to draw, in any order. `K` is the state that a draw needs, and also sets the order of drawing.
pub(crate) struct Batcher<K> {
    placements: Vec<Placement>,
    /// Each with its first triangle, its last and its placement.
    runs: Vec<(K, u32, u32, u32)>,
}

pub(crate) struct Batch<K> {
    pub key: K,
    pub triangles: Range<u32>,
    pub instances: Range<u32>,
}

impl<K> Default for Batcher<K> {
    fn default() -> Self {
        Self { placements: Vec::new(), runs: Vec::new() }
    }
}

impl<K: Copy + Ord> Batcher<K> {
    /// Adds triangles of an instance. Those that go on from the last ones join them.
    pub fn add(&mut self, key: K, triangles: Range<usize>, placement: Placement) {
        if self.placements.last().is_none_or(|last| bytemuck::bytes_of(last) != bytemuck::bytes_of(&placement)) {
            self.placements.push(placement);
        }
        let (first, end, placement) = (triangles.start as u32, triangles.end as u32, self.placements.len() as u32 - 1);
        match self.runs.last_mut() {
            Some(last) if (last.0, last.2, last.3) == (key, first, placement) => last.2 = end,
            _ => self.runs.push((key, first, end, placement)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn triangle_count(&self) -> u64 {
        self.runs.iter().map(|&(_, first, end, _)| u64::from(end - first)).sum()
    }

    /// The draws in order, and the placements that their instances index.
    pub fn finish(mut self) -> (Vec<Batch<K>>, Vec<Placement>) {
        self.runs.sort_unstable();
        let mut drawn = 0;
        let batches = self.runs.chunk_by(|a, b| (a.0, a.1, a.2) == (b.0, b.1, b.2)).map(|alike| {
            let (key, first, end, _) = alike[0];
            drawn += alike.len() as u32;
            Batch { key, triangles: first..end, instances: drawn - alike.len() as u32..drawn }
        });
        (batches.collect(), self.runs.iter().map(|run| self.placements[run.3 as usize]).collect())
    }
}
