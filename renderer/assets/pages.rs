//! Buffers that many meshes share, so that one indirect draw can serve them all.
//!
//! A page holds positions, then the other attributes of the same vertices, then indices.

use std::ops::Range;

use range_alloc::RangeAllocator;
use slotmap::SlotMap;

use super::vertex::{ATTRIBUTE_BYTES, POSITION_BYTES};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu};

/// A page is no smaller than this, so that small meshes which come one by one share it. It is about 400 kB.
const LEAST: Amount = Amount { vertices: 1 << 12, indices: 1 << 15 };
/// A page is no larger than this, about 50 MB, unless one mesh is. A page is freed only once it is empty.
const MOST: Amount = Amount { vertices: 1 << 19, indices: 1 << 22 };
pub(super) const INDEX_BYTES: u64 = size_of::<u32>() as u64;

slotmap::new_key_type! {
    pub(crate) struct PageId;
}

/// How much a mesh needs, or a page holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Amount {
    pub vertices: u32,
    pub indices: u32,
}

impl Amount {
    fn zip(self, other: Self, join: impl Fn(u32, u32) -> u32) -> Self {
        Self { vertices: join(self.vertices, other.vertices), indices: join(self.indices, other.indices) }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u32::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.zip(other, u32::saturating_sub)
    }

    /// Where the attributes and the indices start in a page of this size, and where it ends.
    pub fn offsets(self) -> [u64; 3] {
        let [vertices, indices] = [self.vertices, self.indices].map(u64::from);
        let end_of_vertices = vertices * (POSITION_BYTES + ATTRIBUTE_BYTES);
        [vertices * POSITION_BYTES, end_of_vertices, end_of_vertices + indices * INDEX_BYTES]
    }
}

pub(super) struct Page {
    pub buffer: Buffer,
    pub size: Amount,
    vertices: RangeAllocator<u32>,
    indices: RangeAllocator<u32>,
    is_shared: bool,
}

impl Page {
    fn take(&mut self, page: PageId, wanted: Amount) -> Option<Room> {
        let vertices = self.vertices.allocate_range(wanted.vertices).ok()?;
        let indices = self.indices.allocate_range(wanted.indices);
        let indices = indices.inspect_err(|_| self.vertices.free_range(vertices.clone())).ok()?;
        Some(Room { page, vertices, indices })
    }

    /// Where a room's positions, attributes and indices start, in bytes.
    pub fn offsets_of(&self, room: &Room) -> [u64; 3] {
        let ([attributes, indices, _], first) = (self.size.offsets(), u64::from(room.vertices.start));
        let first_index = u64::from(room.indices.start);
        [first * POSITION_BYTES, attributes + first * ATTRIBUTE_BYTES, indices + first_index * INDEX_BYTES]
    }
}

/// One mesh's part of a page.
#[derive(Clone)]
pub(super) struct Room {
    pub page: PageId,
    pub vertices: Range<u32>,
    pub indices: Range<u32>,
}

#[derive(Default)]
pub(super) struct Pages(SlotMap<PageId, Page>);

impl Pages {
    /// Room in a shared page. If that must be a new one, it is made to hold what is `coming`, and at least a quarter
    /// of all that is held, so that pages stay few.
    pub fn take(&mut self, gpu: &Gpu, wanted: Amount, coming: Amount) -> Result<Room> {
        let mut shared = self.0.iter_mut().filter(|(_, page)| page.is_shared);
        if let Some(room) = shared.find_map(|(id, page)| page.take(id, wanted)) {
            return Ok(room);
        }
        let held = self.0.values().fold(Amount::default(), |held, page| held.plus(page.size));
        let size = coming.zip(held, |coming, held| coming.max(held / 4)).zip(LEAST, u32::max).zip(MOST, u32::min);
        self.add(gpu, "meshes", wanted, Some(size.zip(wanted, u32::max)))
    }

    /// A page to itself, for a mesh that is posed into copies of the same layout.
    pub fn take_whole(&mut self, gpu: &Gpu, name: &str, wanted: Amount) -> Result<Room> {
        self.add(gpu, name, wanted, None)
    }

    fn add(&mut self, gpu: &Gpu, name: &str, wanted: Amount, shared_size: Option<Amount>) -> Result<Room> {
        let size = shared_size.unwrap_or(wanted);
        let buffer = Buffer::new::<u8>(gpu, name, size.offsets()[2] as usize)?;
        let [vertices, indices] = [size.vertices, size.indices].map(|count| RangeAllocator::new(0..count));
        let id = self.0.insert(Page { buffer, size, vertices, indices, is_shared: shared_size.is_some() });
        Ok(self.0[id].take(id, wanted).expect("the page was made to hold it"))
    }

    /// The room may be filled again at once, since a copy into a page waits for the draws that read it.
    pub fn give_back(&mut self, room: Room) {
        let page = &mut self.0[room.page];
        page.vertices.free_range(room.vertices);
        page.indices.free_range(room.indices);
    }

    pub fn drop_empty(&mut self) {
        self.0.retain(|_, page| !page.vertices.is_empty());
    }
}

impl std::ops::Index<PageId> for Pages {
    type Output = Page;

    fn index(&self, id: PageId) -> &Page {
        &self.0[id]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::GpuOptions;

    #[test]
    fn rooms_never_overlap_and_all_memory_comes_back() {
        let gpu = Gpu::new(GpuOptions::default()).unwrap();
        for seed in 0..20 {
            let (mut rng, mut pages, mut rooms) =
                (fastrand::Rng::with_seed(seed), Pages::default(), Vec::<Room>::new());
            for _ in 0..300 {
                if rng.u8(0..3) == 0 && !rooms.is_empty() {
                    pages.give_back(rooms.swap_remove(rng.usize(0..rooms.len())));
                    pages.drop_empty();
                    continue;
                }
                let wanted = Amount { vertices: 1 << rng.u32(0..14), indices: rng.u32(1..20_000) };
                let room = pages.take(&gpu, wanted, wanted).unwrap();
                let size = pages[room.page].size;
                assert!(room.vertices.end <= size.vertices && room.indices.end <= size.indices, "seed {seed}");
                let apart = |a: &Range<u32>, b: &Range<u32>| a.end <= b.start || b.end <= a.start;
                for other in rooms.iter().filter(|other| other.page == room.page) {
                    assert!(
                        apart(&other.vertices, &room.vertices) && apart(&other.indices, &room.indices),
                        "seed {seed}"
                    );
                }
                rooms.push(room);
            }
            assert!(pages.0.len() < 30, "seed {seed}: {} pages", pages.0.len());
            rooms.into_iter().for_each(|room| pages.give_back(room));
            pages.drop_empty();
            assert_eq!(gpu.allocated_bytes(), 0, "seed {seed}");
        }
    }
}
