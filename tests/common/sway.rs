//! A Wayland compositor of a test's own, with no screen. Its one window fills the output, and grim takes its picture.

use std::fs::{self, File};
use std::os::unix::fs::{FileTypeExt, MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::DynamicImage;
use tempfile::TempDir;

/// The user and the group `nobody`. Sway refuses to run as root.
const NOBODY: u32 = 65534;
/// Enough for a software driver to compile its pipelines on a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);
const GLANCE: Duration = Duration::from_millis(100);

/// Looks until `look` finds something, and gives `None` if that takes too long.
pub fn patiently<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    std::iter::repeat_with(|| sleep(GLANCE)).take_while(|()| Instant::now() < deadline).find_map(|()| look())
}

/// It ends with the test, however that ends.
pub struct Sway {
    process: Child,
    folder: TempDir,
}

impl Sway {
    /// `size` is that of the output, as `WxH`.
    pub fn new(size: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let (config, log) = (folder.path().join("config"), folder.path().join("log"));
        fs::write(&config, format!("xwayland disable\nswaybg_command -\ndefault_border none\noutput * mode {size}\n"))
            .unwrap();
        let mut command = program("sway");
        // The renderer is a software one, so it does not matter whose kernel driver is loaded.
        command.args(["--unsupported-gpu", "--config"]).arg(&config).env("XDG_RUNTIME_DIR", folder.path());
        command.env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman").stderr(File::create(&log).unwrap());
        if folder.path().metadata().unwrap().uid() == 0 {
            for path in [folder.path(), &config] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
            command.uid(NOBODY).gid(NOBODY);
        }
        let mut sway = Self { process: command.spawn().expect("sway is installed"), folder };
        let started = patiently(|| {
            assert!(sway.process.try_wait().unwrap().is_none(), "sway ended: {}", fs::read_to_string(&log).unwrap());
            sway.socket("wayland-").and(sway.socket("sway-ipc"))
        });
        assert!(started.is_some(), "sway never listened");
        sway
    }

    fn socket(&self, prefix: &str) -> Option<PathBuf> {
        let entries = fs::read_dir(self.folder.path()).unwrap().flatten();
        let mut sockets = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()));
        sockets.find(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).map(|entry| entry.path())
    }

    /// Has a program open its windows here.
    pub fn host<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("WAYLAND_DISPLAY", self.socket("wayland-").unwrap());
        command.env_remove("WAYLAND_SOCKET").env_remove("DISPLAY")
    }

    /// Runs one of sway's commands, such as `workspace 2`, which hides the windows of the first workspace.
    #[track_caller]
    pub fn run(&self, line: &str) {
        output_of(program("swaymsg").arg("--socket").arg(self.socket("sway-ipc").unwrap()).arg(line));
    }

    pub fn screenshot(&self) -> DynamicImage {
        let mut command = program("grim");
        image::load_from_memory(&output_of(self.host(command.env("XDG_RUNTIME_DIR", self.folder.path())).arg("-")))
            .unwrap()
    }
}

impl Drop for Sway {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// It sees nothing of the user's own desktop, nor the libraries of a driver under test.
fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command
}

#[track_caller]
fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("sway and grim are installed");
    assert!(output.status.success(), "{command:?}: {output:?}");
    output.stdout
}
