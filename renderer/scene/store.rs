//! Storage by handle that remembers when each value last changed and how many others refer to it.

use std::ops::Index;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{Key, SlotMap};

use super::{Result, SceneError};

/// Marks one change. Stamps are unique in the process, so a cache that is shown another scene notices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub(super) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Debug)]
struct Entry<T> {
    value: T,
    stamp: Stamp,
    users: usize,
}

#[derive(Debug)]
pub(crate) struct Store<K: Key, T> {
    kind: &'static str,
    entries: SlotMap<K, Entry<T>>,
    changed: Stamp,
    /// The latest changes, in order. The first is there only for its stamp.
    journal: Vec<(Stamp, K)>,
}

impl<K: Key, T> Store<K, T> {
    pub(super) fn new(kind: &'static str) -> Self {
        let changed = Stamp::next();
        Self { kind, entries: SlotMap::with_key(), changed, journal: vec![(changed, K::null())] }
    }

    pub(super) fn insert(&mut self, value: T) -> K {
        let id = self.entries.insert(Entry { value, stamp: Stamp::default(), users: 0 });
        self.entries[id].stamp = self.note(id);
        id
    }

    /// The journal keeps at least as many changes as there are values. With more, a reader may as well look at all.
    fn note(&mut self, id: K) -> Stamp {
        let kept = self.entries.len() + 1;
        if self.journal.len() > 2 * kept {
            self.journal.drain(..self.journal.len() - kept);
        }
        self.changed = Stamp::next();
        self.journal.push((self.changed, id));
        self.changed
    }

    pub(super) fn replace(&mut self, id: K, value: T) -> Result<T> {
        Ok(std::mem::replace(self.change(id)?, value))
    }

    /// The value, which counts as changed.
    pub(super) fn change(&mut self, id: K) -> Result<&mut T> {
        self.get(id)?;
        self.entries[id].stamp = self.note(id);
        Ok(&mut self.entries[id].value)
    }

    pub(super) fn remove(&mut self, id: K) -> Result<T> {
        if let Some(&Entry { users: users @ 1.., .. }) = self.entries.get(id) {
            return Err(SceneError::InUse { kind: self.kind, users });
        }
        let entry = self.entries.remove(id).ok_or(SceneError::Missing(self.kind))?;
        self.note(id);
        Ok(entry.value)
    }

    /// A copy of the value after `edit`, if that changed it.
    pub(super) fn edited(&self, id: K, edit: impl FnOnce(&mut T)) -> Result<Option<T>>
    where
        T: Clone + PartialEq,
    {
        let old = self.get(id)?;
        let mut new = old.clone();
        edit(&mut new);
        Ok((new != *old).then_some(new))
    }

    /// Counts one user less for each of `released` and one more for each of `taken`.
    pub(super) fn exchange(&mut self, released: impl IntoIterator<Item = K>, taken: impl IntoIterator<Item = K>) {
        taken.into_iter().for_each(|id| self.entries[id].users += 1);
        released.into_iter().for_each(|id| self.entries[id].users -= 1);
    }

    pub fn get(&self, id: K) -> Result<&T> {
        self.entries.get(id).map(|entry| &entry.value).ok_or(SceneError::Missing(self.kind))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &T)> {
        self.entries.iter().map(|(id, entry)| (id, &entry.value))
    }

    /// When the value last changed, unless it was removed.
    pub fn stamp(&self, id: K) -> Option<Stamp> {
        self.entries.get(id).map(|entry| entry.stamp)
    }

    /// When any value was last added, changed or removed.
    pub fn changed(&self) -> Stamp {
        self.changed
    }

    /// The values that were added, changed or removed since [`changed`](Self::changed) gave `seen`, each once. `None`
    /// if that is too long ago, or was another store's.
    pub fn changed_since(&self, seen: Stamp) -> Option<Vec<K>> {
        let last_seen = self.journal.binary_search_by_key(&seen, |&(stamp, _)| stamp).ok()?;
        let mut ids = Vec::from_iter(self.journal[last_seen + 1..].iter().map(|&(_, id)| id));
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }
}

impl<K: Key, T> Index<K> for Store<K, T> {
    type Output = T;

    fn index(&self, id: K) -> &T {
        &self.entries[id].value
    }
}
