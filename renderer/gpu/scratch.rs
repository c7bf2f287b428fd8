//! What a frame uses up while it is recorded, and reads back once it has finished.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::arena::{Arena, Readback};
use super::descriptors::Descriptors;
use super::device::Gpu;
use super::timer::{PassTime, Timer};
use crate::error::Result;

type Reader = Box<dyn FnOnce(&Finished) -> Result<()> + Send>;

/// What a frame uses up, and the next one in its place reuses.
pub(super) struct Scratch {
    pub uploads: Arena,
    pub readbacks: Arena,
    pub descriptors: Descriptors,
    pub timer: Timer,
    pub readers: Vec<Reader>,
}

/// A frame that the device has finished.
pub(crate) struct Finished<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) scratch: &'a Scratch,
}

impl Finished<'_> {
    pub fn passes(&self, numbers: Range<usize>) -> Result<Vec<PassTime>> {
        self.scratch.timer.read(self.gpu, numbers)
    }

    pub fn read<T: Pod>(&self, readback: Readback<T>) -> Vec<T> {
        self.scratch.readbacks.read(readback.0)
    }
}

/// Tells whoever counts on a frame's work whether it was abandoned.
#[derive(Clone, Default)]
pub(crate) struct Fate(Arc<AtomicBool>);

impl Fate {
    pub fn is_abandoned(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }

    pub(super) fn abandon(&self) {
        self.0.store(true, Ordering::Release);
    }
}
