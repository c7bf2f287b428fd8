//! Dividing the memory budget between the atlas and the mask.

use std::sync::{Arc, Mutex};

use glam::{UVec2, Vec2};

use super::ShadowSettings;
use super::plan::Decisions;
use crate::error::{Limit, Result};
use crate::gpu::{Gpu, lock};
use crate::scene::Scene;
use crate::shaders::{CELL, Cell, CounterData, ENDLESS_M, Job, Pair, SQUARE, TILE, Tile, TileList, TileWork, Wanted};

/// With a square's counts for every tile, which is the most that there can be.
const TILE_BYTES: u64 =
    (size_of::<Tile>() + size_of::<TileList>() + size_of::<TileWork>() + size_of::<Wanted>()) as u64;
const PAIR_BYTES: u64 = size_of::<Pair>() as u64;
pub(super) const CODES_PER_BLOCK: usize = (TILE * TILE) as usize;
/// About half of the jobs turn out to need no block.
const JOBS_PER_BLOCK: u64 = 2;
/// With its jobs. Smoothing needs a second copy.
const BLOCK_BYTES: u64 =
    (2 * CODES_PER_BLOCK * size_of::<u16>() + size_of::<u32>()) as u64 + JOBS_PER_BLOCK * size_of::<Job>() as u64;
/// A depth, and its share of every level of the pyramid.
const TEXEL_BYTES: f64 = DEPTH_BYTES + (size_of::<Cell>() as f64 * 4.0 / 3.0) / (CELL * CELL) as f64;
/// With what aligning an image may add.
const DEPTH_BYTES: f64 = 4.04;
/// Rows whose length is a power of two compete for the same lines of a cache, so they get this many more texels.
pub(super) const ROW_PADDING: u32 = 16;
/// The mask's share of the budget, and the cache's texels for each of the atlas's. The first is for so few lights that
/// each could have a block in every tile. With more, a moving caster is in more of the faces. There are only two, so
/// that resizing a window seldom replaces the atlas.
const SHARES: [(f64, f64); 2] = [(0.25, 0.5), (0.55, 0.75)];
/// The most of the mask's room that goes to pairs. With hundreds of lights to a tile, few pairs need a block.
const MOST_FOR_PAIRS: f64 = 0.7;
/// Until a frame has been counted, a tile has room for this many pairs and blocks, and as many more for each light that
/// is expected to reach it. The expectation has been within a quarter of the count.
const FIRST_GUESS: (Vec2, Vec2) = (Vec2::new(3.0, 2.0), Vec2::new(1.4, 1.25));
/// After that, a mask has from the first to the last of these multiples of the room that is expected to be used. A new
/// one has the second.
const HEADROOM: [f32; 3] = [1.25, 1.5, 3.0];
/// However little was used, a tile keeps the first guess's pairs, and its blocks up to this many. So a view of a few
/// lights never overflows, whatever changes.
const KEPT_BLOCKS: f32 = 3.5;
/// The greatest use is remembered, and fades by this factor in each frame: to a half in about two seconds.
const FADING: f32 = 0.995;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MaskSize {
    pub tiles: UVec2,
    pub pairs: u32,
    pub jobs: u32,
    pub blocks: u32,
}

impl MaskSize {
    /// How many squares of tiles there are along each axis.
    pub fn squares(&self) -> UVec2 {
        self.tiles.map(|side| side.div_ceil(SQUARE))
    }
}

/// The most that the atlas and the mask may take, for a picture of the scene of that size.
pub(super) fn divide(
    settings: &ShadowSettings,
    gpu: &Gpu,
    size: UVec2,
    scene: &Scene,
) -> Result<(AtlasRoom, MaskRoom)> {
    if settings.mask_share.is_some_and(|share| !(0.0..=0.9).contains(&share)) {
        return Err(Limit::MaskShare.into());
    }
    let mib = settings.budget_for(size);
    let budget = f64::from(mib) * f64::from(1 << 20);
    let UVec2 { x, y } = size;
    let tiles = size.map(|side| side.div_ceil(TILE));
    let tile_count = tiles.as_u64vec2().element_product();
    gpu.check_storage(
        format_args!("the tiles of a picture of {x}×{y}"),
        tile_count.saturating_mul(size_of::<Tile>() as u64),
    )?;
    let ample_bytes =
        tile_count as f64 * (TILE_BYTES + scene.lights().len() as u64 * (PAIR_BYTES + BLOCK_BYTES)) as f64;
    let (share, cache_share) = SHARES[usize::from(ample_bytes > SHARES[0].0 * budget)];
    let share = settings.mask_share.map_or(share, f64::from);
    let mask_bytes = ((share * budget) as u64).max(tile_count * TILE_BYTES + 4 * BLOCK_BYTES);

    let texels = (budget - mask_bytes as f64).max(0.0) / (TEXEL_BYTES + cache_share * DEPTH_BYTES);
    let most = 1 << gpu.longest_attachment_side().min(16384).ilog2();
    let height = 1 << (texels.sqrt().clamp(256.0, f64::from(most)) as u32).ilog2();
    let columns = (texels / f64::from(height) - f64::from(ROW_PADDING)) as u32 / (height / 8) * (height / 8);
    if columns == 0 {
        return Err(Limit::BudgetForPicture { budget_mib: mib, size }.into());
    }

    // A light without a range is in nearly every tile's list, so by default each brings room for that.
    let is_default = settings.budget_mib.is_none() && settings.mask_share.is_none();
    let endless = scene.lights().filter(|(_, light)| is_default && light.range_m >= ENDLESS_M).count() as u64;
    let mask_bytes = mask_bytes + (tile_count * endless * PAIR_BYTES).min(budget as u64);
    let (spare_bytes, buffer_bytes) =
        (mask_bytes - tile_count * TILE_BYTES, gpu.limits().max_storage_buffer_range.into());
    let largest = UVec2::new((columns + ROW_PADDING).min(most), height);
    let with_cache = (f64::from(largest.element_product()) * (1.0 + cache_share)) as u32;
    Ok((AtlasRoom { largest, with_cache }, MaskRoom { tiles, spare_bytes, buffer_bytes }))
}

/// What the budget leaves for the atlas.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct AtlasRoom {
    pub largest: UVec2,
    /// The texels of the atlas and its cache together.
    pub with_cache: u32,
}

/// What the budget leaves for the mask.
#[derive(Clone, Copy)]
pub(super) struct MaskRoom {
    tiles: UVec2,
    /// For pairs, jobs and blocks.
    spare_bytes: u64,
    /// The most that a shader can address in one buffer.
    buffer_bytes: u64,
}

/// What a view's last frames used of its mask: pairs and blocks, for each light that was expected in each tile. It is
/// unknown at first. It decides only the mask's size, which changes no pixel unless it is too small.
#[derive(Clone, Default)]
pub(super) struct MaskUse(Arc<Mutex<Option<Vec2>>>);

impl MaskUse {
    /// Takes in the counts of a frame that has finished.
    pub fn note(&self, counters: &CounterData, size: MaskSize, lights_per_pixel: f32) {
        let blocks = counters.blocks.max(counters.jobs / JOBS_PER_BLOCK as u32);
        let expected = size.tiles.as_vec2().element_product() * lights_per_pixel.max(1.0);
        let (mut known, used) = (lock(&self.0), UVec2::new(counters.pairs, blocks).as_vec2() / expected);
        let peak = used.max(known.unwrap_or_default() * FADING);
        // What did not fit was not counted.
        *known =
            Some(if counters.overflowed == 0 { peak } else { (2.0 * peak).max(FIRST_GUESS.1).min(Vec2::splat(1e3)) });
    }
}

impl MaskRoom {
    /// The size for a frame, given the planner's estimate. It is the `current` one for as long as that will do.
    pub fn size_for(&self, decisions: &Decisions, used: &MaskUse, current: Option<MaskSize>) -> MaskSize {
        let (expected, lights) = (decisions.lights_per_pixel.max(1.0), decisions.lights.len().next_power_of_two());
        let guess = FIRST_GUESS.0 + FIRST_GUESS.1 * expected;
        let Some(used) = *lock(&used.0) else { return self.size(guess, lights) };
        let kept = guess.with_y(guess.y.min(KEPT_BLOCKS));
        let [least, new, most] =
            HEADROOM.map(|headroom| self.size((kept / HEADROOM[0]).max(used * expected) * headroom, lights));
        let will_do = |size: &MaskSize| {
            size.tiles == self.tiles
                && (least.pairs..=most.pairs).contains(&size.pairs)
                && (least.blocks..=most.blocks).contains(&size.blocks)
        };
        current.filter(will_do).unwrap_or(new)
    }

    /// As near as there is room for to so many pairs and blocks in each tile.
    fn size(&self, each: Vec2, lights: usize) -> MaskSize {
        let (tiles, most_of) =
            (self.tiles.as_u64vec2().element_product(), |bytes: usize| self.buffer_bytes / bytes as u64);
        let wanted = |each: f32| (tiles * lights as u64).min((tiles as f32 * each) as u64);
        let room = (self.spare_bytes as f64 * MOST_FOR_PAIRS) as u64 / PAIR_BYTES;
        let pairs = wanted(each.x).min(room).min(most_of(size_of::<Pair>()));
        let blocks = wanted(each.y)
            .min(pairs)
            .min((self.spare_bytes - pairs * PAIR_BYTES) / BLOCK_BYTES)
            .min(most_of(size_of::<Job>()) / JOBS_PER_BLOCK)
            .min(1 << 23);
        let [pairs, jobs, blocks] = [pairs, pairs.min(JOBS_PER_BLOCK * blocks), blocks].map(|count| count as u32);
        MaskSize { tiles: self.tiles, pairs, jobs, blocks }
    }
}
