//! Putting destruction off until the frames that were begun before it have finished.

use std::collections::{BTreeSet, VecDeque};

type Destructor<D> = Box<dyn FnOnce(&D) + Send>;

/// `D` is the device that the destructors need.
pub(super) struct Garbage<D> {
    newest_frame: u64,
    unfinished_frames: BTreeSet<u64>,
    /// Each with the newest frame that may use it.
    waiting: VecDeque<(u64, Destructor<D>)>,
}

impl<D> Garbage<D> {
    pub fn new() -> Self {
        Self { newest_frame: 0, unfinished_frames: BTreeSet::new(), waiting: VecDeque::new() }
    }

    /// Gives the frame's number.
    pub fn begin_frame(&mut self) -> u64 {
        self.newest_frame += 1;
        self.unfinished_frames.insert(self.newest_frame);
        self.newest_frame
    }

    pub fn finish_frame(&mut self, frame: u64, device: &D) {
        self.unfinished_frames.remove(&frame);
        self.collect(device);
    }

    pub fn discard(&mut self, destroy: Destructor<D>, device: &D) {
        self.waiting.push_back((self.newest_frame, destroy));
        self.collect(device);
    }

    fn collect(&mut self, device: &D) {
        let oldest = self.unfinished_frames.first().copied().unwrap_or(u64::MAX);
        while let Some((_, destroy)) = self.waiting.pop_front_if(|(frame, _)| *frame < oldest) {
            destroy(device);
        }
    }
}
