//! The usual faults of shadow maps, each tried with a point light and a spot. Stale faces are in `caching`, seams
//! and widths in `penumbra`, units in `lighting` and a full atlas in `budget`.

mod bias;
mod casters;
mod invariance;
mod spots;
