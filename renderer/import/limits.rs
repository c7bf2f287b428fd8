//! The limits that `docs/gltf.md` publishes.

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
pub(super) const ACCESSORS: Allowance = Allowance { base_bytes: 64 << 20, per_byte_read: 16 };

/// The same in a file with compressed meshes or morph targets, which are mostly stored sparsely.
pub(super) const PACKED_ACCESSORS: Allowance = Allowance { base_bytes: 256 << 20, per_byte_read: 256 };

/// Decoded images.
pub(super) const TEXELS: Allowance = Allowance { base_bytes: 1 << 30, per_byte_read: 256 };

/// Memory that grows with the bytes really read, so that a small file cannot claim a great deal.
pub(super) struct Allowance {
    base_bytes: u64,
    per_byte_read: u64,
}

impl Allowance {
    pub fn bytes(&self, bytes_read: u64) -> u64 {
        self.base_bytes + self.per_byte_read * bytes_read
    }
}
