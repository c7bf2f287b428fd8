//! Files that appear whole or not at all.

use std::fs::File;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A place for a file, checked before the work that fills it.
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Refuses a path whose folder is missing, or that a rename must not replace, such as a device's.
    pub fn new(path: &Path) -> Result<Self> {
        let resolve = || -> Result<PathBuf> {
            if path.exists() {
                ensure!(path.is_file(), "it is not an ordinary file");
                // A link stays a link: its target is replaced.
                return Ok(path.canonicalize()?);
            }
            let path = path::absolute(path)?;
            ensure!(path.parent().is_some_and(Path::is_dir), "its folder does not exist");
            Ok(path)
        };
        Ok(Self { path: resolve().with_context(|| cannot_write(path))? })
    }

    /// As [`Output::new`], for an option that may be absent.
    pub fn optional(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(Self::new).transpose()
    }

    fn write_beside(&self, bytes: &[u8]) -> Result<NamedTempFile> {
        let folder = self.path.parent().expect("the path is a file's, and absolute");
        // tempfile's own files can be read only by their owner.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        Ok(file)
    }
}

/// Writes every file under a temporary name before it renames any, so that a full disk replaces none.
pub fn save(files: &[(Output, Vec<u8>)]) -> Result<()> {
    let written =
        files.iter().map(|(output, bytes)| output.write_beside(bytes).with_context(|| cannot_write(&output.path)));
    for (file, (output, _)) in written.collect::<Result<Vec<_>>>()?.into_iter().zip(files) {
        file.persist(&output.path).map_err(|failure| failure.error).with_context(|| cannot_write(&output.path))?;
    }
    Ok(())
}

/// Writes to the first of `antumbra-1.EXTENSION`, `antumbra-2.EXTENSION`… that is free here, and gives its name.
pub fn save_numbered(extension: &str, bytes: Vec<u8>) -> Result<String> {
    let mut names = (1..=u64::MAX).map(|number| format!("antumbra-{number}.{extension}"));
    let name = names.find(|name| !Path::new(name).exists()).expect("no folder holds them all");
    save(&[(Output::new(Path::new(&name))?, bytes)]).map(|()| name)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
