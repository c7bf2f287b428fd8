//! The folders that a model may read from, and where a path really leads.

use std::ffi::OsStr;
use std::io;
use std::path::{self, Component, Path, PathBuf};

use super::error::{Problem, Result, require};

/// Exporters put images in a folder of this name beside the model's.
const IMAGE_FOLDER: &str = "textures";

/// The most links to follow in one path, as on Linux.
const LINKS: usize = 40;

/// What a file is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Buffer,
    Image,
}

/// Every path in it is absolute, and passes through no link.
pub(super) struct Folders {
    own: PathBuf,
    allowed: Vec<PathBuf>,
}

impl Folders {
    /// Those of the model at `path`, and those that its user has `allowed`.
    pub fn new(path: &Path, allowed: &[PathBuf]) -> io::Result<Self> {
        let own = path::absolute(path)?.parent().expect("a file lies in a folder").canonicalize()?;
        let allowed = allowed.iter().map(path::absolute).collect::<io::Result<Vec<_>>>()?;
        Ok(Self { own, allowed: allowed.iter().filter_map(|folder| follow(folder, |_, _| ())).collect() })
    }

    /// A path relative to the model's folder, made absolute without a look at the disk.
    pub fn spell(&self, relative: &Path) -> PathBuf {
        normalize(&self.own.join(relative))
    }

    /// Where a path from [`Self::spell`] leads, whether or not a file is there, if it may be read.
    ///
    /// A refusal must tell nothing of what lies outside. So the folder that it names comes only from the path and from
    /// the links that the model may read.
    pub fn admit(&self, path: &Path, purpose: Purpose) -> Result<PathBuf> {
        let mut named = path.to_owned();
        let file = follow(path, |link, leads_to| {
            if self.holds(link, purpose) {
                named = normalize(leads_to);
            }
        });
        if let Some(file) = file.as_ref().filter(|file| self.holds(file, purpose)) {
            return Ok(file.clone());
        }
        require(file.is_some() || !self.holds(&named, purpose), "its links form a loop")?;
        named.pop();
        Err(Problem::Outside { folder: named }.into())
    }

    fn holds(&self, path: &Path, purpose: Purpose) -> bool {
        let sibling = self.own.parent().and_then(|parent| path.strip_prefix(parent).ok()?.iter().next());
        path.starts_with(&self.own)
            || self.allowed.iter().any(|folder| path.starts_with(folder))
            || purpose == Purpose::Image && sibling.is_some_and(|name| name.eq_ignore_ascii_case(IMAGE_FOLDER))
    }
}

/// Takes out each `..` with the name before it.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir { _ = normal.pop() } else { normal.push(component) }
    }
    normal
}

/// As [`Path::canonicalize`], for an absolute path that need not exist and whose names may be in another case. It tells
/// `on_link` of each link, and of what the whole path becomes through it. `None` is a loop.
fn follow(path: &Path, mut on_link: impl FnMut(&Path, &Path)) -> Option<PathBuf> {
    let mut path = path.to_owned();
    'links: for _ in 0..=LINKS {
        let (mut walked, mut rest) = (PathBuf::new(), path.components());
        while let Some(component) = rest.next() {
            match component {
                Component::ParentDir => _ = walked.pop(),
                Component::Normal(name) => walked = entry(&walked, name),
                _ => walked.push(component),
            }
            if let Ok(target) = walked.read_link() {
                path = walked.parent()?.join(target).components().chain(rest).collect();
                on_link(&walked, &path);
                continue 'links;
            }
        }
        // The system's own spelling of the part that exists, which on Windows and macOS may differ.
        let mut known = walked.ancestors().filter_map(|part| Some((part.canonicalize().ok()?, part)));
        let (real, part) = known.next()?;
        return Some(real.components().chain(walked.strip_prefix(part).ok()?.components()).collect());
    }
    None
}

/// What a folder holds by a name, or else by that name in another case: a model made on Windows or macOS may rely
/// on their ignoring it.
fn entry(folder: &Path, name: &OsStr) -> PathBuf {
    let (exact, lower) = (folder.join(name), |name: &OsStr| name.to_string_lossy().to_lowercase());
    if exact.symlink_metadata().is_ok() {
        return exact;
    }
    let (entries, wanted) = (folder.read_dir().into_iter().flatten().flatten(), lower(name));
    entries.filter(|entry| lower(&entry.file_name()) == wanted).map(|entry| entry.path()).min().unwrap_or(exact)
}
