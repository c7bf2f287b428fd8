//! The limits that `docs/gltf.md` publishes, and the count of what a file has spent of them.

use super::error::{Problem, Result};

/// The longest file, which is also the most that a `.glb` header can state.
pub(super) const FILE_BYTES: u64 = u32::MAX as u64;

/// The longest URI of a file. Linux opens no longer path.
pub(super) const URI_BYTES: usize = 4096;

/// Longer names are cut, as every instance holds a copy. It is a line of a wide terminal.
pub(super) const NAME_CHARS: usize = 128;

/// The memory that any model may take to load and draw. With the 0.25 GB of an empty 1280×720 frame on lavapipe and
/// the default 320 MiB of shadows, it comes to 2.5 GB.
const MEMORY_BYTES: u64 = 1792 << 20;

/// What a larger model may take for each byte of its files. At this rate an 8192² texture pays for itself from
/// 2.4 MB, and an instance from 8 bytes, where real ones take more.
const MEMORY_PER_BYTE_READ: u64 = 256;

/// Decoded vertices, indices and animation keys. Quantized attributes grow fourfold and strips threefold, and a mesh
/// may be decoded again for another material. The base is for accessors that are all zeros.
const ACCESSORS: Allowance = Allowance { base_bytes: 64 << 20, per_byte_read: 16 };

/// The same in a file with compressed meshes or morph targets, which are mostly stored sparsely. The base bounds what
/// a small file has decoded before it is refused.
const PACKED_ACCESSORS: Allowance = Allowance { base_bytes: 256 << 20, per_byte_read: MEMORY_PER_BYTE_READ };

/// A decoded panorama, which holds an 8192×4096 `.exr`. It is freed before anything is drawn, so it shares the peak
/// only with a model's own decoded data.
const PANORAMA: Allowance = Allowance { base_bytes: 1 << 30, per_byte_read: MEMORY_PER_BYTE_READ };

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

    pub fn panorama() -> Self {
        Self { what: "the image", allowance: PANORAMA, spent: 0 }
    }

    pub fn reserve(&mut self, bytes: u64, bytes_read: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        check(self.what, self.spent, self.allowance.base_bytes + self.allowance.per_byte_read * bytes_read)
    }
}

/// Memory that a part of a model takes, from its file to its picture.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// What to call such parts in a refusal.
    pub what: &'static str,
    /// For as long as the model is drawn.
    pub bytes: u64,
    /// While it is uploaded.
    pub staged_bytes: u64,
}

/// The sum of a model's costs. All kinds share one limit, so that no mixture of them can pass it.
#[derive(Default)]
pub(super) struct Memory {
    bytes: u64,
    /// The two greatest, in ascending order. Two uploads are in flight at a time, and small ones go in small batches.
    staged_bytes: [u64; 2],
}

impl Memory {
    pub fn reserve(&mut self, cost: Cost, bytes_read: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(cost.bytes);
        self.staged_bytes[0] = self.staged_bytes[0].max(cost.staged_bytes);
        self.staged_bytes.sort_unstable();
        let total = self.staged_bytes.into_iter().fold(self.bytes, u64::saturating_add);
        let limit = MEMORY_BYTES.max(MEMORY_PER_BYTE_READ * bytes_read);
        check(format_args!("with these {}, the model", cost.what), total, limit)
    }
}

fn check(what: impl std::fmt::Display, bytes: u64, limit: u64) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let (needed_mib, limit_mib) = (bytes.div_ceil(1 << 20), limit >> 20);
    let problem = format!("{what} would take {needed_mib} MiB; the limit for files this size is {limit_mib} MiB");
    Err(Problem::TooLarge(problem).into())
}
