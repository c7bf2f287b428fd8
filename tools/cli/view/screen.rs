//! The device's side of the viewer. The scene is drawn again only if it changed; otherwise its last picture is shown.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use antumbra::glam::UVec2;
use antumbra::gpu::{Frame, GpuOptions, Image, Pending, Shaders, Swapchain};
use antumbra::scene::Camera;
use antumbra::{Error, FrameStats, Hit, Picture, Renderer, Settings, View};
use anyhow::Result;
use winit::window::Window;

use super::atlas::Shadows;
use super::overlay::{Interface, Overlay};
use super::state::{Purpose, Question, State};
use crate::{encode, output, pipeline_cache};

/// How long batches are uploaded before the window is drawn and input is answered: two frames at 60 Hz.
const UPLOAD_SLICE: Duration = Duration::from_millis(33);

/// The fields are dropped in this order, and the device with the last.
pub struct Screen {
    pub overlay: Overlay,
    painter: Painter,
    swapchain: Swapchain,
    window: Arc<Window>,
}

struct Painter {
    renderer: Renderer,
    view: View,
    /// Whether the view holds the picture and the cached faces of a scene that has been replaced.
    is_outdated: bool,
    /// The settings at the time that the scene's upload failed. It is tried again once they or the scene change.
    failed_upload: Option<Settings>,
    /// What the view's picture was last attempted with.
    drawn: Option<(Settings, Camera)>,
    /// Why that attempt failed, until the user has been told.
    refusal: Option<Error>,
    /// In the order that they will arrive.
    answers: VecDeque<Answer>,
}

enum Answer {
    Stats(Pending<FrameStats>),
    Pick(Pending<Option<Hit>>, UVec2, Purpose),
    Screenshot(Pending<Picture<[u8; 4]>>),
}

impl Screen {
    pub fn new(window: &Arc<Window>, options: GpuOptions) -> Result<Self> {
        let swapchain = Swapchain::new(Arc::clone(window), options)?;
        pipeline_cache::load(swapchain.gpu());
        let renderer = Renderer::new(swapchain.gpu())?;
        let painter = Painter {
            view: renderer.view(),
            renderer,
            is_outdated: false,
            failed_upload: None,
            drawn: None,
            refusal: None,
            answers: VecDeque::new(),
        };
        Ok(Self { overlay: Overlay::new(window, &swapchain)?, painter, swapchain, window: Arc::clone(window) })
    }

    /// See [`Overlay::run`].
    pub fn run_interface(&mut self, show: impl FnMut(&mut egui::Ui)) -> Result<(Interface, Duration)> {
        self.overlay.run(&mut self.swapchain, show)
    }

    /// Uploads more of the scene, for a moment at most. It comes before each frame, which would otherwise stage all
    /// that is left at once.
    pub fn upload(&mut self, state: &mut State) -> Result<()> {
        let (painter, until) = (&mut self.painter, Instant::now() + UPLOAD_SLICE);
        if painter.failed_upload == Some(state.settings) && !state.changed {
            return Ok(());
        }
        let uploaded = loop {
            match self.swapchain.upload_batch(painter.renderer.assets(), state.scene()) {
                Ok(true) if Instant::now() < until => {}
                other => break other,
            }
        };
        let uploaded = painter.excuse(uploaded)?;
        state.is_uploading = uploaded == Some(true);
        painter.failed_upload = uploaded.is_none().then_some(state.settings);
        if uploaded.is_none() {
            (state.is_refused, state.changed, painter.is_outdated) = (true, false, true);
        }
        if uploaded != Some(false) {
            state.shadows = None;
        }
        if painter.is_outdated && !state.is_uploading {
            // With no frame in flight, the old view's memory is free before the new one takes its own.
            self.swapchain.wait()?;
            (painter.view, painter.drawn, painter.is_outdated) = (painter.renderer.view(), None, false);
            state.picture_size = None;
        }
        Ok(())
    }

    /// Presents the picture with the interface over it, and starts on the state's questions. Returns whether the
    /// window had an image to present.
    pub fn draw(&mut self, window_size: UVec2, interface: &Interface, state: &mut State) -> Result<bool> {
        let drawn = self.swapchain.draw(window_size, |frame, target| {
            self.painter.paint(frame, target.size(), state)?;
            self.painter.present(frame, target, state)?;
            let recorded =
                frame.overlay(target, None, |commands| self.overlay.record(commands, target.size(), interface))?;
            // On Wayland, winit now holds the next redraw back until the compositor has shown this frame. Otherwise the
            // driver would wait for that, for as long as the window is hidden. The request goes out with the present,
            // so one made for a frame that is not presented would hold redraws back for ever.
            self.window.pre_present_notify();
            Ok(recorded)
        })?;
        let is_presented = drawn.transpose()?.is_some();
        self.swapchain.gpu().check()?;
        Ok(is_presented)
    }

    /// Draws the picture alone, and leaves the window as it is.
    pub fn draw_unseen(&mut self, state: &mut State) -> Result<()> {
        self.swapchain.submit(|frame| self.painter.paint(frame, state.settings.size, state))?;
        Ok(self.swapchain.gpu().check()?)
    }

    /// Whether the window changed under the last frame.
    pub fn is_stale(&self) -> bool {
        self.swapchain.is_stale()
    }

    /// Whether a frame in flight has something to tell.
    pub fn is_awaited(&self) -> bool {
        !self.painter.answers.is_empty()
    }

    /// Gives the state the answers that have arrived, and returns whether there were any.
    pub fn deliver(&mut self, state: &mut State) -> Result<bool> {
        self.swapchain.poll()?;
        let (answers, refusal) = (&mut self.painter.answers, self.painter.refusal.take());
        let (asked, refused) = (answers.len(), refusal.is_some());
        while answers.pop_front_if(|answer| answer.deliver(state).is_some()).is_some() {}
        if let Some(error) = refusal {
            state.notice.fail(&anyhow::Error::new(error).context("the scene cannot be drawn"));
        }
        Ok(refused || answers.len() < asked)
    }

    /// Waits for the last frame and gives its figures, if it drew the scene. Fails if it could not.
    pub fn finish(&mut self) -> Result<Option<FrameStats>> {
        self.swapchain.wait()?;
        self.painter.refusal.take().map_or(Ok(()), Err)?;
        Ok(match self.painter.answers.pop_front_if(|answer| matches!(answer, Answer::Stats(_))) {
            Some(Answer::Stats(stats)) => stats.take(),
            _ => None,
        })
    }

    /// A failure leaves the old pipelines running.
    pub fn use_shaders(&mut self, shaders: Shaders) -> antumbra::Result<()> {
        let gpu = self.swapchain.gpu();
        let earlier = gpu.set_shaders(shaders);
        self.painter.renderer = Renderer::new(gpu).inspect_err(|_| _ = gpu.set_shaders(earlier))?;
        self.renew_view();
        Ok(())
    }

    /// Has the cached faces dropped, to which another scene would look like this one on the move. The picture stays
    /// until that scene has been uploaded.
    pub fn renew_view(&mut self) {
        (self.painter.is_outdated, self.painter.failed_upload) = (true, None);
    }

    /// Fails on a validation message or a leak.
    pub fn close(self) -> Result<()> {
        let gpu = self.swapchain.gpu().clone();
        pipeline_cache::save(&gpu);
        drop(self);
        Ok(gpu.close()?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A lost device has stopped, which is all that the overlay needs.
        _ = self.swapchain.wait();
    }
}

impl Painter {
    /// Gives `None` for a failure that other settings or another scene may mend, so that the window stays.
    fn excuse<T>(&mut self, outcome: antumbra::Result<T>) -> antumbra::Result<Option<T>> {
        match outcome {
            Err(error @ (Error::Limit(_) | Error::Memory { .. })) => {
                self.refusal = Some(error);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Draws the scene into the view, no larger than `room`, if it is on the device and something has changed.
    fn paint(&mut self, frame: &mut Frame, room: UVec2, state: &mut State) -> antumbra::Result<()> {
        if state.is_uploading || self.failed_upload.is_some() {
            return Ok(());
        }
        let settings = Settings { size: state.settings.size.min(room), ..state.settings };
        let wanted = Some((settings, *state.scene().camera()));
        if std::mem::take(&mut state.changed) | (std::mem::replace(&mut self.drawn, wanted) != wanted) {
            let recorded = self.renderer.record(frame, &mut self.view, state.scene(), &settings);
            let stats = self.excuse(recorded)?;
            self.answers.extend(stats.map(Answer::Stats));
            state.picture_size = self.view.viewpoint().ok().map(|viewpoint| viewpoint.size);
            state.is_refused = state.picture_size.is_none();
            state.shadows = Shadows::of(&self.view);
        }
        Ok(())
    }

    /// Shows the view's picture, if it has one, and starts on the state's questions.
    fn present(&mut self, frame: &mut Frame, target: &Image, state: &mut State) -> antumbra::Result<()> {
        // Questions are about the new scene, so they wait until it has been uploaded.
        let questions = if state.is_uploading { Vec::new() } else { std::mem::take(&mut state.questions) };
        let Some(size) = state.picture_size.filter(|_| state.has_picture()) else { return Ok(()) };
        self.renderer.present(frame, &self.view, state.shown(), target, UVec2::ZERO)?;
        for question in questions {
            self.answers.push_back(match question {
                Question::Screenshot => {
                    Answer::Screenshot(self.renderer.screenshot(frame, &self.view, state.shown())?)
                }
                Question::Pick(pixel, purpose) => {
                    let pixel = pixel.unwrap_or(size / 2);
                    Answer::Pick(self.renderer.pick(frame, &self.view, state.scene(), pixel)?, pixel, purpose)
                }
            });
        }
        Ok(())
    }
}

impl Answer {
    /// `None` if it has not arrived.
    fn deliver(&self, state: &mut State) -> Option<()> {
        match self {
            Self::Stats(stats) => stats.take().map(|stats| state.graph.push(stats)),
            Self::Pick(hit, pixel, purpose) => hit.take().map(|hit| state.picked(*pixel, hit, *purpose)),
            Self::Screenshot(picture) => picture.take().map(|picture| {
                let name = encode::display_png(&picture).and_then(|png| output::save_numbered("png", png));
                state.notice.report(name.map(|name| format!("Saved {name}")));
            }),
        }
    }
}
