//! Dividing the memory budget between the atlas and the mask.

use glam::UVec2;

use super::ShadowSettings;
use crate::error::{Limit, Result};
use crate::gpu::Gpu;
use crate::scene::Scene;
use crate::shaders::{CELL, Cell, ENDLESS_M, Job, Pair, SQUARE, TILE, Tile, TileList, TileWork, Wanted};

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
/// The atlas, a cache of half its size, and every level of the pyramid.
const TEXEL_BYTES: f64 = 4.0 + 2.07 + (size_of::<Cell>() as f64 * 4.0 / 3.0) / (CELL * CELL) as f64;
/// The mask is ample with room for this many lights on each tile, and a penumbra for this many of them. Each light
/// without a range adds a light and half a penumbra.
const AMPLE: (u64, u64) = (24, 4);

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

/// The size of the atlas and of the mask, for a picture of the scene of that size.
pub(super) fn divide(settings: &ShadowSettings, gpu: &Gpu, size: UVec2, scene: &Scene) -> Result<(UVec2, MaskSize)> {
    if settings.mask_share.is_some_and(|share| !(0.0..=0.9).contains(&share)) {
        return Err(Limit::MaskShare.into());
    }
    let mib = settings.budget_for(size);
    let budget = f64::from(mib) * f64::from(1 << 20);
    let UVec2 { x, y } = size;
    let tiles = size.map(|side| side.div_ceil(TILE));
    let tile_count = tiles.as_u64vec2().element_product();
    let endless = scene.lights().filter(|(_, light)| light.range_m >= ENDLESS_M).count() as u64;
    let ample_bytes = TILE_BYTES + (AMPLE.0 + endless) * PAIR_BYTES + (AMPLE.1 + endless / 2) * BLOCK_BYTES;
    // In steps, so that resizing a window seldom replaces the atlas.
    let ample = [0.25, 0.4].into_iter().find(|share| share * budget >= (tile_count * ample_bytes) as f64);
    let share = settings.mask_share.map_or(ample.unwrap_or(0.55), f64::from);
    let mask_bytes = ((share * budget) as u64).max(tile_count * TILE_BYTES + 4 * BLOCK_BYTES);

    let texels = (budget - mask_bytes as f64).max(0.0) / TEXEL_BYTES;
    let most = 1 << gpu.longest_attachment_side().min(16384).ilog2();
    let width = (texels.sqrt().min(f64::from(most)) as u32).next_power_of_two().max(256);
    // Rows whose length is a power of two compete for the same lines of a cache.
    let padded = (width + 16).min(most);
    let height = ((texels / f64::from(padded)) as u32).min(most) / (width / 8) * (width / 8);
    if height == 0 {
        return Err(Limit::BudgetForPicture { budget_mib: mib, size }.into());
    }

    // No buffer may be larger than a shader can address.
    let most_of = |bytes: usize| u64::from(gpu.limits().max_storage_buffer_range) / bytes as u64;
    gpu.check_storage(format_args!("the tiles of a picture of {x}×{y}"), tile_count * size_of::<Tile>() as u64)?;
    let spare = mask_bytes - tile_count * TILE_BYTES;
    let every_pair = tile_count * scene.lights().len().next_power_of_two() as u64;
    let pairs = every_pair.min(spare / 4 / PAIR_BYTES).min(most_of(size_of::<Pair>()));
    let blocks = pairs
        .min((spare - pairs * PAIR_BYTES) / BLOCK_BYTES)
        .min(most_of(size_of::<Job>()) / JOBS_PER_BLOCK)
        .min(1 << 23);
    let [pairs, jobs, blocks] = [pairs, pairs.min(JOBS_PER_BLOCK * blocks), blocks].map(|count| count as u32);
    Ok((UVec2::new(padded, height), MaskSize { tiles, pairs, jobs, blocks }))
}
