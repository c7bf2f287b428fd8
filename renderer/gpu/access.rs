//! The ways to use a resource, and the barrier that each needs after the ones before it.

use std::sync::{Arc, Mutex};

use ash::vk::{AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::lock::lock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Access {
    pub stage: Stage,
    pub mask: Mask,
    /// `UNDEFINED` for buffers.
    pub layout: Layout,
    pub writes: bool,
}

const fn read(stage: Stage, mask: Mask, layout: Layout) -> Access {
    Access { stage, mask, layout, writes: false }
}

const fn write(stage: Stage, mask: Mask, layout: Layout) -> Access {
    Access { stage, mask, layout, writes: true }
}

const fn both(a: Mask, b: Mask) -> Mask {
    Mask::from_raw(a.as_raw() | b.as_raw())
}

impl Access {
    pub const COPY_FROM: Self = read(Stage::ALL_TRANSFER, Mask::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    pub const COPY_TO: Self = write(Stage::ALL_TRANSFER, Mask::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    pub const HOST_READ: Self = read(Stage::HOST, Mask::HOST_READ, Layout::UNDEFINED);
    pub const INDIRECT: Self = read(Stage::DRAW_INDIRECT, Mask::INDIRECT_COMMAND_READ, Layout::UNDEFINED);
    pub const GEOMETRY: Self =
        read(Stage::VERTEX_INPUT, both(Mask::VERTEX_ATTRIBUTE_READ, Mask::INDEX_READ), Layout::UNDEFINED);
    pub const TEXTURE: Self = read(Stage::FRAGMENT_SHADER, Mask::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
    pub const FRAGMENT_BUFFER: Self =
        read(Stage::FRAGMENT_SHADER, both(Mask::UNIFORM_READ, Mask::SHADER_READ), Layout::UNDEFINED);
    pub const COMPUTE_UNIFORM: Self = read(Stage::COMPUTE_SHADER, Mask::UNIFORM_READ, Layout::UNDEFINED);
    pub const COMPUTE_SAMPLE: Self = read(Stage::COMPUTE_SHADER, Mask::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
    pub const COMPUTE_READ: Self = read(Stage::COMPUTE_SHADER, Mask::SHADER_READ, Layout::GENERAL);
    pub const COMPUTE_WRITE: Self =
        write(Stage::COMPUTE_SHADER, both(Mask::SHADER_READ, Mask::SHADER_WRITE), Layout::GENERAL);
    pub const COLOR_TARGET: Self = write(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        both(Mask::COLOR_ATTACHMENT_READ, Mask::COLOR_ATTACHMENT_WRITE),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH_TARGET: Self = write(
        Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
        both(Mask::DEPTH_STENCIL_ATTACHMENT_READ, Mask::DEPTH_STENCIL_ATTACHMENT_WRITE),
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );

    /// Whatever the host's own commands may do.
    pub const fn anything(layout: Layout) -> Self {
        write(Stage::ALL_COMMANDS, both(Mask::MEMORY_READ, Mask::MEMORY_WRITE), layout)
    }

    /// Any way in which they may read.
    pub const fn any_read(layout: Layout) -> Self {
        read(Stage::ALL_COMMANDS, Mask::MEMORY_READ, layout)
    }

    pub fn of_buffer(self) -> Self {
        Self { layout: Layout::UNDEFINED, ..self }
    }
}

/// The source half of a barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wait {
    pub stage: Stage,
    pub mask: Mask,
    pub layout: Layout,
}

/// What has been done to a resource, across frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    last_write: Wait,
    /// The reads that have waited for that write. One barrier covered every pairing of these.
    readers: (Stage, Mask),
}

impl History {
    /// Notes a use, and returns the two halves of the barrier that must precede it, if one must.
    ///
    /// A read waits for the last write, unless one like it already did. A write or a change of layout waits for
    /// the reads since, too.
    pub fn then(&mut self, access: Access) -> Option<(Wait, Access)> {
        let (before, (stages, masks)) = (self.last_write, self.readers);
        if access.writes || access.layout != before.layout {
            let mask = if access.writes { access.mask } else { Mask::NONE };
            self.last_write = Wait { stage: access.stage, mask, layout: access.layout };
            self.readers = if access.writes { Default::default() } else { (access.stage, access.mask) };
            let wait = Wait { stage: before.stage | stages, ..before };
            return (!wait.stage.is_empty() || access.layout != before.layout).then_some((wait, access));
        }
        if stages.contains(access.stage) && masks.contains(access.mask) {
            return None;
        }
        self.readers = (stages | access.stage, masks | access.mask);
        (!before.stage.is_empty()).then_some((before, Access { stage: self.readers.0, mask: self.readers.1, ..access }))
    }
}

/// A resource's history, which a frame that is abandoned puts back as it was.
#[derive(Clone, Default)]
pub(super) struct Tracked(Arc<Mutex<History>>);

impl Tracked {
    pub fn get(&self) -> History {
        *lock(&self.0)
    }

    pub fn set(&self, history: History) {
        *lock(&self.0) = history;
    }

    /// Whether the resource was written and then made ready for this read.
    pub fn is_sealed_for(&self, read: Access) -> bool {
        let mut history = self.get();
        !history.last_write.stage.is_empty() && history.then(read).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(uses: &[Access], next: Access) -> Option<Wait> {
        let mut history = History::default();
        uses.iter().for_each(|&access| _ = history.then(access));
        history.then(next).map(|(wait, _)| wait)
    }

    #[test]
    fn a_read_waits_for_the_last_write_once() {
        let (write, read) = (Access::COMPUTE_WRITE.of_buffer(), Access::COMPUTE_READ.of_buffer());
        assert_eq!(after(&[], write), None);
        assert!(after(&[write], read).unwrap().mask.contains(Mask::SHADER_WRITE));
        assert_eq!(after(&[write, read], read), None);
        assert!(after(&[write, read], Access::INDIRECT).unwrap().mask.contains(Mask::SHADER_WRITE));
    }

    #[test]
    fn a_write_waits_for_every_read_since_the_last() {
        let uses = [Access::COPY_TO.of_buffer(), Access::INDIRECT, Access::COMPUTE_UNIFORM];
        let wait = after(&uses, Access::COPY_TO.of_buffer()).unwrap();
        assert_eq!(wait.stage, Stage::ALL_TRANSFER | Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER);
    }

    /// Synchronization validation does not catch this one.
    #[test]
    fn a_depth_pass_waits_for_the_one_before() {
        let wait = after(&[Access::DEPTH_TARGET], Access::DEPTH_TARGET).unwrap();
        assert!(wait.stage.contains(Stage::LATE_FRAGMENT_TESTS));
        assert!(wait.mask.contains(Mask::DEPTH_STENCIL_ATTACHMENT_WRITE));
    }

    #[test]
    fn a_change_of_layout_waits_even_between_reads() {
        let wait = after(&[Access::COMPUTE_WRITE, Access::COMPUTE_SAMPLE], Access::COPY_FROM).unwrap();
        assert_eq!((wait.stage, wait.layout), (Stage::COMPUTE_SHADER, Layout::SHADER_READ_ONLY_OPTIMAL));
    }
}
