//! Runs a load's jobs on all cores, and counts them for its caller.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::error::Result;

pub(super) struct Progress<'a> {
    report: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// Held while reporting, so that reports come in order.
    done: Mutex<usize>,
    total: usize,
}

impl<'a> Progress<'a> {
    pub fn start(report: Option<&'a (dyn Fn(usize, usize) + Sync)>, total: usize) -> Self {
        report.inspect(|report| report(0, total));
        Self { report, done: Mutex::new(0), total }
    }

    /// A job for each item, as their sizes differ a thousandfold.
    pub fn map<T, R: Send>(
        &self,
        items: impl IntoParallelIterator<Item = T, Iter: IndexedParallelIterator>,
        job: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        items.into_par_iter().with_max_len(1).map(|item| job(item).inspect(|_| self.advance())).collect()
    }

    fn advance(&self) {
        if let Some(report) = self.report {
            let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            report(*done, self.total);
        }
    }
}
