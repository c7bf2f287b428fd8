//! Compiled pipelines, kept in the user's cache folder. They only save time, so no failure here is an error.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use antumbra::gpu::Gpu;

use crate::temporary::Temporary;

fn path() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("antumbra").join("pipelines"))
}

/// Gives the device what an earlier run saved.
pub fn load(gpu: &Gpu) -> Option<()> {
    let saved = fs::read(path()?).ok()?;
    // SAFETY: the file is in the user's own cache folder, where `save` put it.
    unsafe { gpu.load_pipelines(&saved) }.ok().map(drop)
}

/// Replaces the file in one step, so that another run never reads a part of it.
pub fn save(gpu: &Gpu) -> Option<()> {
    let (path, bytes) = (path()?, gpu.save_pipelines().ok()?);
    if fs::read(&path).is_ok_and(|saved| saved == bytes) {
        return Some(());
    }
    fs::create_dir_all(path.parent()?).ok()?;
    let folder = path.parent()?;
    let mut file = Temporary::new(|| tempfile::NamedTempFile::new_in(folder)).ok()?;
    file.write_all(&bytes).ok()?;
    file.finish(|file| file.persist(path).ok().map(drop))
}
