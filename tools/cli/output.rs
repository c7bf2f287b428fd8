//! Files that appear whole or not at all, and never in place of an input.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::is_same_file;
use tempfile::NamedTempFile;

use crate::permissions;
use crate::temporary::Temporary;

/// The most links to follow in one path, as on Linux.
const LINKS: usize = 40;

/// A place for a file, checked before the work that fills it.
pub struct Output {
    /// It passes through no link.
    path: PathBuf,
}

impl Output {
    /// Refuses a path whose folder is missing, or that a rename must not replace, such as a device's or a read-only
    /// file's.
    pub fn new(path: &Path) -> Result<Self> {
        let checked = || -> Result<Self> {
            check_replaceable(path)?;
            // A link stays a link: its target is replaced, or made.
            Ok(Self { path: destination(path)? })
        };
        checked().with_context(|| cannot_write(path))
    }

    /// As [`Output::new`], for an option that may be absent.
    pub fn optional(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(Self::new).transpose()
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("the path is a file's, and absolute")
    }

    /// The first of `paths` that leads to this same file, or will once it is written.
    fn find_in<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Option<&'a PathBuf>> {
        let mut paths = paths.into_iter();
        if self.path.exists() {
            // Opening a pipe could block. A file that cannot be opened can still be known by its path.
            let is_this = |path: &Path| {
                path.is_file()
                    && is_same_file(path, &self.path)
                        .unwrap_or_else(|_| destination(path).is_ok_and(|path| path == self.path))
            };
            return Ok(paths.find(|path| is_this(path)));
        }
        let absent = paths.filter(|path| !path.exists()).filter_map(|path| Some((path, destination(path).ok()?)));
        let beside = Vec::from_iter(absent.filter(|(_, place)| place.parent() == Some(self.folder())));
        if beside.is_empty() {
            return Ok(None);
        }
        // Only the file system knows which names it takes for the same, as it may ignore case or how accents are coded.
        let trial = Temporary::new(|| tempfile::tempdir_in(self.folder()))?;
        let in_trial = |place: &Path| trial.path().join(place.file_name().unwrap_or_default());
        File::create_new(in_trial(&self.path))?;
        Ok(beside.into_iter().find(|(_, place)| in_trial(place).exists()).map(|(path, _)| path))
    }

    fn write_beside(&self, bytes: &[u8]) -> Result<Temporary<NamedTempFile>> {
        check_replaceable(&self.path)?;
        let old = self.path.metadata().ok();
        write_temporary(self.folder(), bytes, |path| {
            old.as_ref().map_or_else(|| File::create_new(path), |old| permissions::create_like(path, old))
        })
    }
}

/// Refuses outputs of which two are one file, or one is among the `inputs`, however their paths are spelt or linked.
pub fn keep_apart<'a>(outputs: impl IntoIterator<Item = &'a Output>, inputs: &[PathBuf]) -> Result<()> {
    let mut earlier = Vec::new();
    for output in outputs {
        let check = || {
            if let Some(input) = output.find_in(inputs)? {
                bail!("it is the input {}", input.display());
            }
            ensure!(output.find_in(&earlier)?.is_none(), "another output goes to the same file");
            Ok(())
        };
        check().with_context(|| cannot_write(&output.path))?;
        earlier.push(output.path.clone());
    }
    Ok(())
}

/// Writes every file under a temporary name before it renames any, so that a full disk replaces none.
pub fn save(files: &[(Output, Vec<u8>)]) -> Result<()> {
    let written =
        files.iter().map(|(output, bytes)| output.write_beside(bytes).with_context(|| cannot_write(&output.path)));
    for (file, (output, _)) in written.collect::<Result<Vec<_>>>()?.into_iter().zip(files) {
        let renamed = file.finish(|file| file.persist(&output.path).map_err(|failure| failure.error));
        renamed.with_context(|| cannot_write(&output.path))?;
    }
    Ok(())
}

/// Writes to the first of `antumbra-1.EXTENSION`, `antumbra-2.EXTENSION`… that is free here, and gives its name.
pub fn save_numbered(extension: &str, bytes: Vec<u8>) -> Result<String> {
    save_numbered_in(Path::new("."), extension, &bytes).context("cannot write to the current folder")
}

/// The rename itself finds whether a name is free, so a file that another program has just made is safe.
fn save_numbered_in(folder: &Path, extension: &str, bytes: &[u8]) -> Result<String> {
    write_temporary(folder, bytes, |path| File::create_new(path))?.finish(|mut file| {
        for name in (1..=u64::MAX).map(|number| format!("antumbra-{number}.{extension}")) {
            match file.persist_noclobber(folder.join(&name)) {
                Ok(_) => return Ok(name),
                Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => file = failure.file,
                Err(failure) => return Err(failure.error.into()),
            }
        }
        unreachable!("no folder holds them all")
    })
}

/// `create` makes the file, since tempfile's own can be read only by their owner.
fn write_temporary(
    folder: &Path,
    bytes: &[u8],
    create: impl FnMut(&Path) -> std::io::Result<File>,
) -> Result<Temporary<NamedTempFile>> {
    let mut file = Temporary::new(|| tempfile::Builder::new().make_in(folder, create))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// A rename needs no right to the file that it replaces, so that right is checked here.
fn check_replaceable(path: &Path) -> Result<()> {
    let Ok(old) = path.metadata() else { return Ok(()) };
    ensure!(old.is_file(), "it is not an ordinary file");
    ensure!(!old.permissions().readonly(), "it is read-only");
    File::options().write(true).open(path)?;
    Ok(())
}

/// The canonical path of the file that writing to `path` would replace or make.
fn destination(path: &Path) -> Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..=LINKS {
        if let Ok(file) = path.canonicalize() {
            return Ok(file);
        }
        ensure!(!path.to_string_lossy().ends_with(path::is_separator), "it is not an ordinary file");
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).filter(|folder| folder.is_dir());
        let (folder, name) = folder.zip(path.file_name()).context("its folder does not exist")?;
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    bail!("its links form a loop")
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::{env, fs, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::low_level::raise;

    use super::*;

    #[test]
    fn a_temporary_file_is_as_private_as_the_one_that_it_replaces() {
        let old = NamedTempFile::new().unwrap();
        let temporary = Output::new(old.path()).unwrap().write_beside(b"new").unwrap();
        assert_eq!(temporary.as_file().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn numbered_files_that_are_saved_at_once_replace_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        symlink("absent", folder.join("antumbra-1.png")).unwrap();
        let names = thread::scope(|scope| {
            let save = |byte| scope.spawn(move || save_numbered_in(folder, "png", &[byte]).unwrap());
            Vec::from_iter((0..32).map(save)).into_iter().map(|saving| saving.join().unwrap()).collect::<Vec<_>>()
        });
        assert!(names.iter().zip(0..).all(|(name, byte)| fs::read(folder.join(name)).unwrap() == [byte]));
        assert!(folder.join("antumbra-1.png").is_symlink());
        assert_eq!(folder.read_dir().unwrap().count(), 33);
    }

    /// It runs itself again in another process, which signals itself at the moment that `INTERRUPT` names.
    #[test]
    fn a_signal_ends_the_program_and_leaves_no_temporary_file() {
        if let Ok(plan) = env::var("INTERRUPT") {
            let (moment, signal) = plan.split_once(' ').unwrap();
            let signal_if = |now| (moment == now).then(|| raise(signal.parse().unwrap()).unwrap());
            let folder = Temporary::new(|| tempfile::tempdir_in(".")).unwrap();
            let file = Output::new(Path::new("out")).unwrap().write_beside(b"new").unwrap();
            signal_if("during");
            drop((folder, file));
            signal_if("after");
            return save(&[(Output::new(Path::new("out")).unwrap(), b"new".into())]).unwrap();
        }
        let run = |start: &str, moment: &str, signal: i32| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("out"), "old").unwrap();
            let mut command = Command::new("sh");
            command.args(["-c", &format!("{start} \"$0\" a_signal_ends_the_program")]).arg(env::current_exe().unwrap());
            let output = command.env("INTERRUPT", format!("{moment} {signal}")).current_dir(&folder).output().unwrap();
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
            (output.status.signal(), fs::read_to_string(folder.path().join("out")).unwrap())
        };
        // A test that runs in the background, or under `nohup`, would hand down its own deafness.
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register_conditional_default(signal, std::sync::Arc::new(true.into())).unwrap();
            for moment in ["during", "after"] {
                assert_eq!(run("exec", moment, signal), (Some(signal), "old".into()), "{moment}");
            }
        }
        assert_eq!(run("trap '' HUP; exec", "during", SIGHUP), (None, "new".into()));
    }
}
