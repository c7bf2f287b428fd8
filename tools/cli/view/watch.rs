//! Hearing that files have changed.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// Editors and exporters write in several steps, so a change counts once this long has passed without another.
const QUIET: Duration = Duration::from_millis(200);

/// Calls back on a thread of its own, until it is dropped. It watches a folder, as saving often replaces a file.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

/// Picks the files whose changes count.
pub trait Filter: Fn(&Path) -> bool + Send + 'static {}
impl<F: Fn(&Path) -> bool + Send + 'static> Filter for F {}

impl Watch {
    /// Watches some of the files that are directly in a folder.
    pub fn files(folder: &Path, counts: impl Filter, changed: impl Fn() + Send + 'static) -> Result<Self> {
        Self::new((folder, RecursiveMode::NonRecursive), counts, changed).map(|(watch, _)| watch)
    }

    /// Watches some of the files at any depth, and also calls back at the start.
    pub fn tree(folder: &Path, counts: impl Filter, changed: impl Fn() + Send + 'static) -> Result<Self> {
        let (watch, changes) = Self::new((folder, RecursiveMode::Recursive), counts, changed)?;
        changes.send(())?;
        Ok(watch)
    }

    fn new(
        (folder, depth): (&Path, RecursiveMode),
        counts: impl Filter,
        changed: impl Fn() + Send + 'static,
    ) -> Result<(Self, mpsc::Sender<()>)> {
        let (changes, heard) = mpsc::channel();
        let sender = changes.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| is_change(&event, &counts)) {
                _ = sender.send(());
            }
        })?;
        watcher.watch(folder, depth).with_context(|| format!("cannot watch {}", folder.display()))?;
        thread::spawn(move || {
            while heard.recv().is_ok() {
                while heard.recv_timeout(QUIET).is_ok() {}
                changed();
            }
        });
        Ok((Self { _watcher: watcher }, changes))
    }
}

/// A system that has dropped events, as macOS and Linux do under load, asks for a rescan and does not name the files.
fn is_change(event: &Event, counts: &impl Filter) -> bool {
    event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(|path| counts(path)))
}

#[cfg(test)]
mod tests {
    use notify::EventKind;
    use notify::event::Flag;

    use super::*;

    #[test]
    fn dropped_events_count_as_a_change_of_any_file() {
        let (event, counts) = (Event::new(EventKind::Other).add_path("folder".into()), |_: &Path| false);
        assert!(!is_change(&event, &counts) && is_change(&event.set_flag(Flag::Rescan), &counts));
    }
}
