//! What `Gpu::capture` does to files. Those that need RenderDoc run with `--ignored`.

#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use antumbra::gpu::Gpu;
use antumbra::{Error, Offscreen};
use tempfile::TempDir;

use crate::support::*;

/// How every RenderDoc capture starts.
const MAGIC: &[u8] = b"RDOC";

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_folder_is_refused_before_anything_is_submitted() {
    validated(|gpu| {
        let folder = TempDir::new()?;
        let outcome = gpu.capture::<()>(folder.path(), || panic!("nothing is submitted"));
        assert!(matches!(outcome, Err(Error::Capture { .. })) && names_in(folder.path()).is_empty());
        Ok(())
    });
}

#[test]
#[ignore = "needs RenderDoc"]
fn a_capture_keeps_the_mode_and_the_neighbours_and_a_failed_one_leaves_nothing() -> Result<()> {
    let (folder, gpu) = (TempDir::new()?, Gpu::with_renderdoc(Default::default())?);
    let (path, mut offscreen) = (|name: &str| folder.path().join(name), Offscreen::new(&gpu)?);
    let mut draw = || offscreen.render(&scene(), &settings());
    // The second is the name that RenderDoc would derive from the first.
    let names = ["frame.rdc", "frame_capture.rdc", "link.rdc"];
    names[..2].iter().try_for_each(|name| fs::write(path(name), "earlier"))?;
    fs::set_permissions(path("frame.rdc"), Permissions::from_mode(0o600))?;
    symlink("frame.rdc", path("link.rdc"))?;

    for name in ["frame.rdc", "absent/frame.rdc"] {
        let failed = gpu.capture(&path(name), || draw().and(Err::<(), _>(Error::NoFrame)));
        assert!(matches!(failed, Err(Error::NoFrame)));
    }
    assert!(catch_unwind(AssertUnwindSafe(|| gpu.capture::<()>(&path("frame.rdc"), || panic!("on purpose")))).is_err());
    // A folder that appears in the file's place makes the last step fail.
    let blocked = gpu.capture(&path("late.rdc"), || draw().map(|_| fs::create_dir(path("late.rdc")).unwrap()));
    assert!(matches!(blocked, Err(Error::Capture { .. })));
    fs::remove_dir(path("late.rdc"))?;
    assert_eq!(names_in(folder.path()), names);
    assert_eq!(fs::read(path("frame.rdc"))?, b"earlier");

    for name in ["link.rdc", "frame.rdc"] {
        fs::write(path("frame.rdc"), "earlier")?;
        gpu.capture(&path(name), &mut draw)?;
        assert!(fs::read(path("frame.rdc"))?.starts_with(MAGIC) && path("link.rdc").is_symlink());
        assert_eq!(path("frame.rdc").metadata()?.permissions().mode() & 0o777, 0o600);
        assert_eq!(fs::read(path("frame_capture.rdc"))?, b"earlier");
        assert_eq!(names_in(folder.path()), names);
    }
    gpu.capture(&path("new/frame.rdc"), draw)?;
    assert!(fs::read(path("new/frame.rdc"))?.starts_with(MAGIC));
    Ok(())
}
