//! The pipeline cache.

#[cfg(target_os = "linux")]
use std::{fs, process::Command};

use antumbra::gpu::Gpu;

use crate::support::*;

fn load(gpu: &Gpu, saved: &[u8]) -> antumbra::Result<bool> {
    // SAFETY: the tests' bytes were saved by the library, and at worst damaged.
    unsafe { gpu.load_pipelines(saved) }
}

#[test]
fn saved_pipelines_load_unless_they_are_damaged() {
    validated(|gpu| {
        let before = reference(gpu, &scene(), &settings())?;
        let mut saved = gpu.save_pipelines()?;
        assert!(load(gpu, &saved)?);
        assert!(!load(gpu, &saved[..saved.len() - 1])? && !load(gpu, &[])?);
        *saved.last_mut().unwrap() ^= 1;
        assert!(!load(gpu, &saved)?);
        assert_eq!(reference(gpu, &scene(), &settings())?, before);
        Ok(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn the_command_line_keeps_its_cache_and_survives_a_bad_one() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, picture) = (folder.path().join("antumbra/pipelines"), folder.path().join("picture.png"));
    let render = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_antumbra"));
        command.env("XDG_CACHE_HOME", folder.path()).args(["render", "--lights", "1", "--size", "16x16", "-o"]);
        assert!(command.arg(&picture).status().unwrap().success());
        fs::read(&picture).unwrap()
    };
    let first = render();
    assert!(cache.is_file());
    fs::write(&cache, "not a pipeline cache").unwrap();
    assert_eq!(render(), first);
    validated(|gpu| {
        assert!(load(gpu, &fs::read(&cache)?)?);
        Ok(())
    });
    // No file can replace a folder.
    fs::remove_file(&cache).and_then(|()| fs::create_dir(&cache)).unwrap();
    assert_eq!(render(), first);
}
