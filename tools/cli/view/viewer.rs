//! An open window: when it draws, and what it does with requests and with news from other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use antumbra::gpu::Shaders;
use anyhow::{Context, Result};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use super::screen::Screen;
use super::state::{Request, State};
use super::timing::Timing;
use super::watch::Watch;
use super::{Viewing, keys, panel, picture};
use crate::capture::Recorder;
use crate::options::Options;
use crate::stage::Stage;
use crate::{output, terminal};

/// How often a frame in flight is asked for its results.
const POLL: Duration = Duration::from_millis(5);

/// News from another thread.
pub enum Message {
    SceneChanged,
    /// With the number of the load, and the options that name its file.
    Loaded(u64, Box<(Options, Result<Stage>)>),
    Compiled(antumbra::Result<Shaders>),
}

/// The window and all that is behind it.
pub struct Viewer {
    window: Arc<Window>,
    screen: Screen,
    state: State,
    /// Those that the scene on show was loaded with.
    options: Options,
    /// With `--frames`.
    timing: Option<Timing>,
    messages: EventLoopProxy<Message>,
    /// Only the latest load counts.
    loads: u64,
    scene_watch: Option<Watch>,
    _shader_watch: Option<Watch>,
    edited_shaders: Option<Shaders>,
    /// When the interface wants its next frame.
    due: Option<Instant>,
    occluded: bool,
    quit: bool,
}

impl Viewer {
    pub fn open(
        events: &ActiveEventLoop,
        view: Viewing,
        state: State,
        messages: EventLoopProxy<Message>,
    ) -> Result<Self> {
        let Viewing { frames, animate, watch_shaders, options, .. } = view;
        let shader_watch = watch_shaders.map(|folder| watch_shaders_in(folder, messages.clone())).transpose()?;
        let size = PhysicalSize::new(options.frame.size.x, options.frame.size.y);
        let attributes = Window::default_attributes().with_title("Antumbra").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let mut viewer = Self {
            screen: Screen::new(&window, options.frame.gpu())?,
            timing: frames.map(|frames| Timing::new(frames, animate.then_some(options.scene.time))),
            window,
            state,
            options,
            messages,
            loads: 0,
            scene_watch: None,
            _shader_watch: shader_watch,
            edited_shaders: None,
            due: None,
            occluded: false,
            quit: false,
        };
        viewer.follow_file();
        viewer.window.request_redraw();
        Ok(viewer)
    }

    pub fn is_done(&self) -> bool {
        self.quit || self.timing.as_ref().is_some_and(Timing::is_done)
    }

    /// Fails on a validation message or a leak.
    pub fn close(self) -> Result<()> {
        self.screen.close()?;
        self.timing
            .and_then(|timing| timing.text(self.state.settings.size))
            .map_or(Ok(()), |text| terminal::print(&text))
    }

    pub fn on_event(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::Occluded(occluded) => self.occluded = *occluded,
            _ => {}
        }
        if self.screen.overlay.on_event(event) {
            self.window.request_redraw();
        }
        Ok(())
    }

    pub fn on_message(&mut self, message: Message) {
        match message {
            Message::SceneChanged => self.load(self.options.clone()),
            Message::Loaded(number, loaded) if number == self.loads => {
                let outcome = self.take_scene(loaded.0, loaded.1);
                self.state.notice.report(outcome);
            }
            Message::Loaded(..) => {}
            Message::Compiled(shaders) => {
                let outcome = shaders.and_then(|shaders| self.screen.use_shaders(shaders.clone()).map(|()| shaders));
                let outcome =
                    outcome.map(|shaders| self.edited_shaders = Some(shaders)).context("the old shaders stay");
                self.state.notice.report(outcome.map(|()| "Compiled the shaders".into()));
            }
        }
        self.window.request_redraw();
    }

    /// Takes in what finished frames have to tell, and says when to look again. `None` is not before the next event.
    pub fn next_wake(&mut self) -> Result<Option<Instant>> {
        let now = Instant::now();
        if self.screen.deliver(&mut self.state)? | self.due.take_if(|due| *due <= now).is_some() {
            self.window.request_redraw();
        }
        Ok(self.due.into_iter().chain(self.screen.is_awaited().then_some(now + POLL)).min())
    }

    fn draw(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        if self.timing.is_none() && (self.occluded || size.width.min(size.height) == 0) {
            return Ok(());
        }
        let state = &mut self.state;
        if let Some(timing) = &mut self.timing {
            timing.begin(state);
        }
        let (interface, delay) = self.screen.run_interface(|ui| {
            keys::handle(ui, state);
            panel::show(ui, state);
            picture::show(ui, state);
        })?;
        self.screen.draw((size.width, size.height).into(), &interface, state)?;
        self.due = Instant::now().checked_add(delay);
        if let Some(timing) = &mut self.timing {
            let stats = self.screen.finish()?;
            timing.end(stats.as_ref());
            stats.into_iter().for_each(|stats| state.graph.push(stats));
            self.screen.deliver(state)?;
        }
        if self.timing.is_some() || self.screen.is_stale() {
            self.window.request_redraw();
        }
        std::mem::take(&mut self.state.requests).into_iter().for_each(|request| self.serve(request));
        Ok(())
    }

    fn serve(&mut self, request: Request) {
        match request {
            Request::Open(file) => {
                let mut options = self.options.clone();
                let scene = &mut options.scene;
                (scene.file, scene.scene_number, scene.time) = (Some(file), None, 0.0);
                (scene.camera, scene.eye, scene.target) = (None, None, None);
                options.frame.size = self.state.settings.size;
                self.load(options);
            }
            Request::Capture => {
                let outcome = self.capture().context("no capture was made");
                self.state.notice.report(outcome);
            }
            Request::Quit => self.quit = true,
        }
        self.window.request_redraw();
    }

    /// The frame is drawn again on a device under RenderDoc, so that the window's own runs at full speed.
    fn capture(&self) -> Result<String> {
        let shaders = self.edited_shaders.clone().map_or_else(Shaders::with_source, Ok)?;
        let recorder = Recorder::new(self.options.frame.gpu(), shaders)?;
        let name = output::save_numbered("rdc", recorder.capture(self.state.scene(), &self.state.settings)?)?;
        Ok(format!("Saved {name}"))
    }

    fn load(&mut self, options: Options) {
        self.loads += 1;
        self.state.notice.busy(format!("Loading {}…", name_of(&options)));
        let (number, messages) = (self.loads, self.messages.clone());
        thread::spawn(move || {
            let stage = Stage::load(&options);
            _ = messages.send_event(Message::Loaded(number, Box::new((options, stage))));
        });
    }

    fn take_scene(&mut self, options: Options, stage: Result<Stage>) -> Result<String> {
        let is_reload = options.scene.file == self.options.scene.file;
        self.state.replace_stage(stage?, options.scene.time, is_reload);
        self.screen.renew_view();
        self.options = options;
        if !is_reload {
            self.follow_file();
        }
        Ok(format!("Loaded {}", name_of(&self.options)))
    }

    /// Names the window after the scene's file, and watches that and those that differ from it only by extension.
    fn follow_file(&mut self) {
        self.window.set_title(&format!("Antumbra - {}", name_of(&self.options)));
        let watch = |file: &Path| {
            let (file, messages) = (file.canonicalize()?, self.messages.clone());
            let stem = file.file_stem().map(ToOwned::to_owned);
            let changed = move || _ = messages.send_event(Message::SceneChanged);
            Watch::files(file.parent().unwrap_or(&file), move |path| path.file_stem() == stem.as_deref(), changed)
        };
        let watched = self.options.scene.file.as_deref().map(watch).transpose();
        self.scene_watch = watched.inspect_err(|error| self.state.notice.fail(error)).unwrap_or_default();
    }
}

fn name_of(options: &Options) -> String {
    let name = options.scene.file.as_deref().and_then(Path::file_name);
    name.map_or("demo".into(), |name| terminal::printable(&name.to_string_lossy()))
}

fn watch_shaders_in(folder: PathBuf, messages: EventLoopProxy<Message>) -> Result<Watch> {
    let is_glsl =
        |path: &Path| path.extension().is_some_and(|end| ["glsl", "comp", "vert", "frag"].iter().any(|is| end == *is));
    Watch::tree(&folder.clone(), is_glsl, move || {
        // SAFETY: the user named these shaders, and so trusts them as they do the program.
        _ = messages.send_event(Message::Compiled(unsafe { Shaders::from_folder(&folder) }));
    })
}
