//! Parts of a file that share its memory.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::error::{Result, invalid};

/// A shared part of a file.
#[derive(Clone)]
pub(super) struct Bytes {
    file: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    /// `length` bytes from `offset`, which must lie inside what the error calls `whole`.
    pub fn part(&self, offset: u64, length: u64, whole: &str) -> Result<Self> {
        let end = offset.saturating_add(length);
        if end > self.len() as u64 {
            return Err(invalid(format!("it reaches byte {end}, but its {whole} has only {}", self.len())));
        }
        let start = self.range.start;
        Ok(Self { file: Arc::clone(&self.file), range: start + offset as usize..start + end as usize })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(file: Vec<u8>) -> Self {
        Self { range: 0..file.len(), file: Arc::new(file) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }
}
