//! The device's side of the viewer. The scene is drawn again only if it changed; otherwise its last picture is shown.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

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

/// The fields are dropped in this order, and the device with the last.
pub struct Screen {
    pub overlay: Overlay,
    painter: Painter,
    swapchain: Swapchain,
}

struct Painter {
    renderer: Renderer,
    view: View,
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
        let painter = Painter { view: renderer.view(), renderer, drawn: None, refusal: None, answers: VecDeque::new() };
        Ok(Self { overlay: Overlay::new(window, &swapchain)?, painter, swapchain })
    }

    /// See [`Overlay::run`].
    pub fn run_interface(&mut self, show: impl FnMut(&mut egui::Ui)) -> Result<(Interface, Duration)> {
        self.overlay.run(&mut self.swapchain, show)
    }

    /// Presents the picture with the interface over it, and starts on the state's questions.
    pub fn draw(&mut self, window_size: UVec2, interface: &Interface, state: &mut State) -> Result<()> {
        let drawn = self.swapchain.draw(window_size, |frame, target| {
            self.painter.paint(frame, target, state)?;
            frame.overlay(target, None, |commands| self.overlay.record(commands, target.size(), interface))
        })?;
        drawn.transpose()?;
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

    /// Drops the cached faces, to which another scene would look like this one on the move.
    pub fn renew_view(&mut self) {
        (self.painter.view, self.painter.drawn) = (self.painter.renderer.view(), None);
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
    fn paint(&mut self, frame: &mut Frame, target: &Image, state: &mut State) -> antumbra::Result<()> {
        let settings = Settings { size: state.settings.size.min(target.size()), ..state.settings };
        let wanted = Some((settings, *state.scene().camera()));
        if std::mem::take(&mut state.changed) | (std::mem::replace(&mut self.drawn, wanted) != wanted) {
            match self.renderer.record(frame, &mut self.view, state.scene(), &settings) {
                Ok(stats) => self.answers.push_back(Answer::Stats(stats)),
                // Other settings or another scene may do, so the window stays.
                Err(error @ (Error::Limit(_) | Error::Memory { .. })) => self.refusal = Some(error),
                Err(error) => return Err(error),
            }
            state.is_refused = self.view.viewpoint().is_err();
            state.shadows = Shadows::of(&self.view);
        }
        let questions = std::mem::take(&mut state.questions);
        if state.is_refused {
            return Ok(());
        }
        self.renderer.present(frame, &self.view, state.shown(), target, UVec2::ZERO)?;
        for question in questions {
            self.answers.push_back(match question {
                Question::Screenshot => {
                    Answer::Screenshot(self.renderer.screenshot(frame, &self.view, state.shown())?)
                }
                Question::Pick(pixel, purpose) => {
                    let pixel = pixel.unwrap_or(settings.size / 2);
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
