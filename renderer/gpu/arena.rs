//! Host-visible memory that one frame fills from the start, and a later frame reuses.

use std::marker::PhantomData;

use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::buffer::{Buffer, Span};
use super::device::Gpu;
use crate::error::Result;

const CHUNK_BYTES: u64 = 4 << 20;
/// The greatest offset alignment that a device may ask for.
const ALIGNMENT: u64 = 256;

pub(super) struct Arena {
    name: &'static str,
    location: MemoryLocation,
    /// Each with the bytes taken from it.
    chunks: Vec<(Buffer, u64)>,
}

/// Values that `Finished::read` gives once the frame that copied them is over.
pub(crate) struct Readback<T>(pub(super) Span, pub(super) PhantomData<T>);

impl Arena {
    pub fn new(name: &'static str, location: MemoryLocation) -> Self {
        Self { name, location, chunks: Vec::new() }
    }

    /// Starts again, and lets go of what the last frame did not need, such as the staging memory of a load.
    pub fn reset(&mut self) {
        self.chunks.retain_mut(|(_, used)| std::mem::take(used) > 0);
    }

    /// Room for `size` bytes, and for 4 if that is 0.
    pub fn take(&mut self, gpu: &Gpu, size: usize) -> Result<(Span, &mut [u8])> {
        let padded = (size as u64).max(1).next_multiple_of(ALIGNMENT);
        let fitting = self.chunks.iter().enumerate().filter(|(_, (buffer, used))| used + padded <= buffer.size());
        let index = match fitting.min_by_key(|(_, (buffer, _))| buffer.size()) {
            Some((index, _)) => index,
            None => {
                // A quarter to spare, so that a slowly growing upload does not allocate in each frame.
                let size = (padded + padded / 4).next_multiple_of(CHUNK_BYTES);
                self.chunks.push((Buffer::at(gpu, self.name, size, self.location)?, 0));
                self.chunks.len() - 1
            }
        };
        let (buffer, used) = &mut self.chunks[index];
        let span = Span { size: (size as u64).max(4), ..buffer.whole().from(*used) };
        *used += padded;
        let bytes = buffer.memory.allocation.mapped_slice_mut().expect("the memory is host-visible");
        Ok((span, &mut bytes[span.offset as usize..][..size]))
    }

    pub fn read<T: Pod>(&self, span: Span) -> Vec<T> {
        let (buffer, _) = (self.chunks.iter().find(|(buffer, _)| buffer.handle.raw == span.buffer))
            .expect("a readback is read from the frame that made it");
        let bytes = buffer.memory.allocation.mapped_slice().expect("the memory is host-visible");
        bytemuck::pod_collect_to_vec(&bytes[span.offset as usize..][..span.size as usize])
    }
}
