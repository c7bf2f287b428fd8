//! The scene's file: loading it on another thread, and hearing that it has changed.

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use winit::event_loop::EventLoopProxy;

use super::state::State;
use super::viewer::Message;
use super::watch::Watch;
use crate::options::Options;
use crate::stage::Stage;
use crate::terminal;

/// What a load came to.
pub struct Loaded {
    number: u64,
    options: Options,
    stage: Result<Stage>,
}

pub struct Loader {
    /// Those that the scene on show was loaded with.
    options: Options,
    /// Those of the command line. One that is allowed later is for that model alone.
    allowed_folders: Vec<PathBuf>,
    messages: EventLoopProxy<Message>,
    /// Only the latest load counts.
    loads: u64,
    /// Whether that is of a file which the user has just asked for, and is not over.
    is_opening: bool,
    watch: Option<Watch>,
}

impl Loader {
    /// `options` are those of the state's scene.
    pub fn new(options: Options, messages: EventLoopProxy<Message>, state: &mut State) -> Self {
        let allowed_folders = options.scene.allowed_folders.clone();
        let mut loader = Self { options, allowed_folders, messages, loads: 0, is_opening: false, watch: None };
        loader.follow_file(state);
        loader
    }

    /// That of the scene on show.
    pub fn name(&self) -> String {
        name_of(&self.options)
    }

    /// Starts on another file, with none of the options that chose a view of the last.
    pub fn open(&mut self, file: PathBuf, state: &mut State) {
        let mut options = self.options.clone();
        let scene = &mut options.scene;
        (scene.file, scene.scene_number, scene.time) = (Some(file), None, 0.0);
        (scene.camera, scene.eye, scene.target) = (None, None, None);
        scene.allowed_folders.clone_from(&self.allowed_folders);
        self.start_opening(options, state);
    }

    /// Starts on a file that the user has asked for.
    pub fn start_opening(&mut self, mut options: Options, state: &mut State) {
        options.frame.size = state.settings.size;
        self.is_opening = true;
        self.start(options, state);
    }

    /// Starts on the same file again, unless it is about to be replaced.
    pub fn reload(&mut self, state: &mut State) {
        if !self.is_opening {
            self.start(self.options.clone(), state);
        }
    }

    fn start(&mut self, options: Options, state: &mut State) {
        self.loads += 1;
        state.notice.busy(format!("Loading {}…", name_of(&options)));
        let (number, messages) = (self.loads, self.messages.clone());
        thread::spawn(move || {
            let loaded = Loaded { number, stage: Stage::load(&options), options };
            _ = messages.send_event(Message::Loaded(Box::new(loaded)));
        });
    }

    /// Gives the state the scene or the error, and returns whether the scene was replaced.
    pub fn finish(&mut self, Loaded { number, options, stage }: Loaded, state: &mut State) -> bool {
        if number != self.loads {
            return false;
        }
        self.is_opening = false;
        let Ok(stage) = stage.inspect_err(|error| state.notice.fail_to_load(error, &options)) else { return false };
        let is_reload = options.scene.file == self.options.scene.file;
        state.notice.report(Ok(format!("Loaded {}", name_of(&options))));
        state.replace_stage(stage, options.scene.time, is_reload);
        self.options = options;
        if !is_reload {
            self.follow_file(state);
        }
        true
    }

    /// Watches the scene's file, and those that differ from it only by extension.
    fn follow_file(&mut self, state: &mut State) {
        let watch = |file: &Path| {
            let (file, messages) = (file.canonicalize()?, self.messages.clone());
            let stem = file.file_stem().map(ToOwned::to_owned);
            let changed = move || _ = messages.send_event(Message::SceneChanged);
            Watch::files(file.parent().unwrap_or(&file), move |path| path.file_stem() == stem.as_deref(), changed)
        };
        let watched = self.options.scene.file.as_deref().map(watch).transpose();
        self.watch = watched.inspect_err(|error| state.notice.fail(error)).unwrap_or_default();
    }
}

fn name_of(options: &Options) -> String {
    let name = options.scene.file.as_deref().and_then(Path::file_name);
    name.map_or("demo".into(), |name| terminal::printable(&name.to_string_lossy()))
}
