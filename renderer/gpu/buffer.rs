//! Buffers.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::access::{Access, Tracked};
use super::device::Gpu;
use super::memory::Memory;
use super::owned::Owned;
use crate::error::{During, Result};

/// A buffer that can be put to any use.
pub(crate) struct Buffer {
    pub(super) handle: Owned<vk::Buffer>,
    pub(super) memory: Memory,
    pub(super) history: Tracked,
    size: u64,
}

/// Bytes that stay as they are for the rest of the frame, and so need no barrier: an upload or a sealed buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub(super) buffer: vk::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Span {
    /// The part from `offset` on.
    pub fn from(self, offset: u64) -> Self {
        assert!(offset <= self.size, "a span lies inside its buffer");
        Self { offset: self.offset + offset, size: self.size - offset, ..self }
    }

    /// The first `size` bytes, and the rest.
    pub fn split_at(self, size: u64) -> (Self, Self) {
        (Self { size, ..self }, self.from(size))
    }
}

impl Buffer {
    /// Device memory for `count` values, and for one if that is 0.
    pub fn new<T>(gpu: &Gpu, name: &str, count: usize) -> Result<Self> {
        Self::at(gpu, name, (count.max(1) * size_of::<T>()) as u64, MemoryLocation::GpuOnly)
    }

    pub(super) fn at(gpu: &Gpu, name: &str, size: u64, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = (Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER)
            | (Usage::INDEX_BUFFER | Usage::VERTEX_BUFFER | Usage::INDIRECT_BUFFER);
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the size is above 0, and the memory meets the new buffer's requirements.
        unsafe {
            let handle = gpu.own(name, gpu.raw().create_buffer(&info, None))?;
            let memory = gpu.allocate(name, gpu.raw().get_buffer_memory_requirements(handle.raw), location, true)?;
            let (block, offset) = (memory.allocation.memory(), memory.allocation.offset());
            gpu.raw().bind_buffer_memory(handle.raw, block, offset).during(name)?;
            Ok(Self { handle, memory, history: Tracked::default(), size })
        }
    }

    /// Replaces the buffer, and loses its contents, unless it holds `count` values already.
    pub fn reserve<T>(&mut self, gpu: &Gpu, name: &str, count: usize) -> Result<()> {
        if count > self.capacity::<T>() {
            let most = gpu.limits().max_storage_buffer_range as usize / size_of::<T>();
            *self = Self::new::<T>(gpu, name, count.next_power_of_two().min(most).max(count))?;
        }
        Ok(())
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn capacity<T>(&self) -> usize {
        self.size as usize / size_of::<T>()
    }

    pub(super) fn whole(&self) -> Span {
        Span { buffer: self.handle.raw, offset: 0, size: self.size }
    }

    /// The contents of a buffer that [`Frame::seal_geometry`](super::Frame::seal_geometry) sealed.
    pub fn geometry(&self) -> Span {
        debug_assert!(self.history.is_sealed_for(Access::GEOMETRY), "geometry is sealed");
        self.whole()
    }
}
