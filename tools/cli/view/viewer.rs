//! An open window: when it draws, and what it does with requests and with news from other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use antumbra::gpu::{GpuOptions, Shaders};
use anyhow::{Context, Result};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use super::loader::{Loaded, Loader};
use super::screen::Screen;
use super::state::{Request, State};
use super::timing::Timing;
use super::watch::Watch;
use super::{Viewing, keys, panel, picture};
use crate::capture::Recorder;
use crate::{output, terminal};

/// How often a frame in flight is asked for its results.
const POLL: Duration = Duration::from_millis(5);

/// News from another thread.
pub enum Message {
    SceneChanged,
    Loaded(Box<Loaded>),
    Compiled(antumbra::Result<Shaders>),
}

/// The window and all that is behind it.
pub struct Viewer {
    window: Arc<Window>,
    screen: Screen,
    state: State,
    loader: Loader,
    gpu_options: GpuOptions,
    /// With `--frames`.
    timing: Option<Timing>,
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
        mut state: State,
        messages: EventLoopProxy<Message>,
    ) -> Result<Self> {
        let Viewing { frames, animate, watch_shaders, options, .. } = view;
        let shader_watch = watch_shaders.map(|folder| watch_shaders_in(folder, messages.clone())).transpose()?;
        let size = PhysicalSize::new(options.frame.size.x, options.frame.size.y);
        let attributes = Window::default_attributes().with_title("Antumbra").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let viewer = Self {
            screen: Screen::new(&window, options.frame.gpu())?,
            timing: frames.map(|frames| Timing::new(frames, animate.then_some(options.scene.time))),
            gpu_options: options.frame.gpu(),
            loader: Loader::new(options, messages, &mut state),
            window,
            state,
            _shader_watch: shader_watch,
            edited_shaders: None,
            due: None,
            occluded: false,
            quit: false,
        };
        viewer.name_window();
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
            Message::SceneChanged => self.loader.reload(&mut self.state),
            Message::Loaded(loaded) => {
                if self.loader.finish(*loaded, &mut self.state) {
                    self.screen.renew_view();
                    self.name_window();
                }
            }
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
    /// With `--frames` it also draws for a hidden window, which asks for no frames.
    pub fn next_wake(&mut self) -> Result<Option<Instant>> {
        let hidden_from = self.timing.as_ref().map(Timing::hidden_from);
        if hidden_from.is_some_and(|from| from <= Instant::now()) && !self.is_done() {
            self.begin_frame()?;
            self.screen.draw_unseen(&mut self.state)?;
            self.end_frame(false)?;
        }
        let now = Instant::now();
        if self.screen.deliver(&mut self.state)? | self.due.take_if(|due| *due <= now).is_some() {
            self.window.request_redraw();
        }
        Ok(self.due.into_iter().chain(self.screen.is_awaited().then_some(now + POLL)).chain(hidden_from).min())
    }

    fn draw(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        // A minimised window has no size on Windows, and is occluded on macOS.
        if self.occluded || size.width.min(size.height) == 0 {
            return Ok(());
        }
        self.begin_frame()?;
        let state = &mut self.state;
        let (interface, delay) = self.screen.run_interface(|ui| {
            keys::handle(ui, state);
            panel::show(ui, state);
            picture::show(ui, state);
        })?;
        let is_presented = self.screen.draw((size.width, size.height).into(), &interface, state)?;
        self.due = Instant::now().checked_add(delay);
        self.end_frame(is_presented)?;
        if self.timing.is_some() || self.state.is_uploading || self.screen.is_stale() {
            self.window.request_redraw();
        }
        std::mem::take(&mut self.state.requests).into_iter().for_each(|request| self.serve(request));
        Ok(())
    }

    fn begin_frame(&mut self) -> Result<()> {
        self.screen.upload(&mut self.state)?;
        if let Some(timing) = &mut self.timing {
            timing.begin(&mut self.state);
        }
        Ok(())
    }

    fn end_frame(&mut self, is_presented: bool) -> Result<()> {
        if let Some(timing) = &mut self.timing {
            let stats = self.screen.finish()?;
            timing.end(stats.as_ref(), is_presented);
            stats.into_iter().for_each(|stats| self.state.graph.push(stats));
            self.screen.deliver(&mut self.state)?;
        }
        Ok(())
    }

    fn serve(&mut self, request: Request) {
        match request {
            Request::Open(file) => self.loader.open(file, &mut self.state),
            Request::Retry(options) => self.loader.start_opening(*options, &mut self.state),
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
        let recorder = Recorder::new(self.gpu_options, shaders)?;
        let name = output::save_numbered("rdc", recorder.capture(self.state.scene(), &self.state.settings)?)?;
        Ok(format!("Saved {name}"))
    }

    fn name_window(&self) {
        self.window.set_title(&format!("Antumbra - {}", self.loader.name()));
    }
}

fn watch_shaders_in(folder: PathBuf, messages: EventLoopProxy<Message>) -> Result<Watch> {
    let is_glsl =
        |path: &Path| path.extension().is_some_and(|end| ["glsl", "comp", "vert", "frag"].iter().any(|is| end == *is));
    Watch::tree(&folder.clone(), is_glsl, move || {
        // SAFETY: the user named these shaders, and so trusts them as they do the program.
        _ = messages.send_event(Message::Compiled(unsafe { Shaders::from_folder(&folder) }));
    })
}
