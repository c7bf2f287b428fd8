//! The viewer on Wayland, where a hidden window is not told that it is, and presenting to one blocks.

#[path = "../../common/sway.rs"]
mod sway;

use std::fs::File;

use sway::{Sway, patiently};

use super::*;
use crate::desktop::Process;

const SIZE: &str = "128x96";

/// A viewer, and the folder that holds what it prints.
struct Viewer<'a>(Process, &'a Folder);

impl<'a> Viewer<'a> {
    fn open(sway: &Sway, folder: &'a Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("view --validate --shadow-budget 16 --no-panel {arguments}"));
        let log = File::create(folder.path("viewer.log")).unwrap();
        Self(Process(sway.host(&mut command).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()), folder)
    }

    fn log(&self) -> String {
        fs::read_to_string(self.1.path("viewer.log")).unwrap()
    }

    #[track_caller]
    fn wait(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let found = patiently(|| {
            assert!(self.0.0.try_wait().unwrap().is_none(), "it ended before {what}: {}", self.log());
            is_so(self).then_some(())
        });
        assert!(found.is_some(), "it never got to {what}: {}", self.log());
    }

    /// Success shows that there was no validation message and no leak.
    #[track_caller]
    fn wait_to_end(mut self) -> String {
        let status = patiently(|| self.0.0.try_wait().unwrap());
        assert!(status.is_some_and(|status| status.success()), "{status:?}: {}", self.log());
        self.log()
    }
}

#[test]
fn a_hidden_window_sleeps_reloads_draws_again_and_closes() {
    let (folder, sway) = (Folder::new(), Sway::new(SIZE));
    let (mut still, arguments) = (scene(), format!("scene.gltf --size {SIZE}"));
    still.as_object_mut().unwrap().remove("animations");
    still["nodes"][2]["translation"] = json!([0, 2, -2]);
    // While it plays, the viewer always has another frame to present.
    let mut viewer = Viewer::open(&sway, &folder, &format!("{arguments} --animate"));
    viewer.wait("show the scene", |_| !is_blank(&sway.screenshot()));

    sway.run("workspace 2");
    viewer.wait("sleep", |viewer| viewer.0.sleeps_for(Duration::from_secs(1)));
    folder.write("scene.gltf", still.to_string());
    viewer.wait("reload", |viewer| viewer.log().contains("Loaded scene.gltf"));
    viewer.wait("sleep again", |viewer| viewer.0.sleeps_for(Duration::from_secs(1)));
    assert!(is_blank(&sway.screenshot()), "the window is hidden");

    let expected = rendered(&folder, &arguments);
    sway.run("workspace 1");
    viewer.wait("show the new scene", |_| same(&sway.screenshot(), &expected));

    sway.run("workspace 2");
    viewer.wait("sleep once more", |viewer| viewer.0.sleeps_for(Duration::from_secs(1)));
    sway.run("[title=^Antumbra] kill");
    viewer.wait_to_end();
}

#[test]
fn frames_ends_whether_or_not_the_window_is_seen() {
    let (folder, sway) = (Folder::new(), Sway::new(SIZE));
    let arguments = format!("scene.gltf --size {SIZE} --frames 8 --animate");
    let seen = Viewer::open(&sway, &folder, &arguments).wait_to_end();
    assert!(seen.contains(&format!("8 frames of {SIZE}")) && !seen.contains("hidden"), "{seen}");

    sway.run("assign [title=^Antumbra] workspace 2");
    let hidden = Viewer::open(&sway, &folder, &arguments).wait_to_end();
    assert!(hidden.contains(&format!("8 frames of {SIZE}")) && hidden.contains("The window was hidden"), "{hidden}");
}
