//! The limits that `docs/gltf.md` publishes.

use super::error::{Problem, Result};

/// The longest file, which is also the most that a `.glb` header can state.
pub(super) const FILE_BYTES: u64 = u32::MAX as u64;

/// How many folders a URI may climb above the model's.
pub(super) const FOLDERS_UP: usize = 4;

/// The most instances in a file. Each primitive of each node, or of each of its copies, is one.
pub(super) const INSTANCES: u64 = 1 << 22;

/// The most joints and morph weights, summed over the instances that have them.
pub(super) const POSE_TERMS: u64 = 1 << 23;

/// The most vertices, summed over skinned and morphed instances. Each is stored again on the GPU.
pub(super) const POSED_VERTICES: u64 = 1 << 26;

/// Longer names are cut, as every instance holds a copy.
pub(super) const NAME_CHARS: usize = 128;

/// Decoded vertices, indices and animation keys.
const ACCESSORS: Allowance = Allowance { base_bytes: 64 << 20, per_byte_read: 16 };

/// The same in a file with compressed meshes or morph targets, which are mostly stored sparsely.
const PACKED_ACCESSORS: Allowance = Allowance { base_bytes: 256 << 20, per_byte_read: 256 };

/// Decoded images.
const TEXELS: Allowance = Allowance { base_bytes: 1 << 30, per_byte_read: 256 };

/// Memory that grows with the bytes really read, so that a small file cannot claim a great deal.
struct Allowance {
    base_bytes: u64,
    per_byte_read: u64,
}

/// How much of an allowance is spent.
pub(super) struct Budget {
    what: &'static str,
    allowance: Allowance,
    spent: u64,
}

impl Budget {
    /// `packed` is for a file whose geometry may rightly decode to far more than its size.
    pub fn accessors(packed: bool) -> Self {
        Self { what: "geometry and animation", allowance: if packed { PACKED_ACCESSORS } else { ACCESSORS }, spent: 0 }
    }

    pub fn texels() -> Self {
        Self { what: "images", allowance: TEXELS, spent: 0 }
    }

    pub fn reserve(&mut self, bytes: u64, bytes_read: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        let limit = self.allowance.base_bytes + self.allowance.per_byte_read * bytes_read;
        if self.spent > limit {
            let (what, needed_mib, limit_mib) = (self.what, self.spent.div_ceil(1 << 20), limit >> 20);
            let problem =
                format!("{what} would take {needed_mib} MiB; the limit for files this size is {limit_mib} MiB");
            return Err(Problem::TooLarge(problem).into());
        }
        Ok(())
    }
}
