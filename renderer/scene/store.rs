//! Storage by handle that remembers when each value last changed and how many others refer to it.

use std::ops::Index;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{Key, SlotMap};

use super::{Result, SceneError};

/// Marks one change. Stamps are unique in the process, so a cache that is shown another scene notices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    fn next() -> Self {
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
}

impl<K: Key, T> Store<K, T> {
    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, entries: SlotMap::with_key(), changed: Stamp::next() }
    }

    pub(super) fn insert(&mut self, value: T) -> K {
        self.changed = Stamp::next();
        self.entries.insert(Entry { value, stamp: self.changed, users: 0 })
    }

    pub(super) fn replace(&mut self, id: K, value: T) -> Result<T> {
        Ok(std::mem::replace(self.change(id)?, value))
    }

    /// The value, which counts as changed.
    pub(super) fn change(&mut self, id: K) -> Result<&mut T> {
        let entry = self.entries.get_mut(id).ok_or(SceneError::Missing(self.kind))?;
        self.changed = Stamp::next();
        entry.stamp = self.changed;
        Ok(&mut entry.value)
    }

    pub(super) fn remove(&mut self, id: K) -> Result<T> {
        if let Some(&Entry { users: users @ 1.., .. }) = self.entries.get(id) {
            return Err(SceneError::InUse { kind: self.kind, users });
        }
        let entry = self.entries.remove(id).ok_or(SceneError::Missing(self.kind))?;
        self.changed = Stamp::next();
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
}

impl<K: Key, T> Index<K> for Store<K, T> {
    type Output = T;

    fn index(&self, id: K) -> &T {
        &self.entries[id].value
    }
}
