//! `antumbra view`: a window to look around in and edit lights.
//!
//! The interface (`keys`, `panel`, `picture`) changes a `State`, a `Screen` draws that, and the `Viewer` joins them to
//! the work that happens on other threads.

mod app;
mod atlas;
mod graph;
mod keys;
mod lights;
mod loader;
mod markers;
mod navigator;
mod notice;
mod overlay;
mod panel;
mod picture;
mod screen;
mod state;
mod timing;
mod viewer;
mod watch;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, value_parser};
use winit::event_loop::EventLoop;

use crate::options::Options;
use crate::render::Show;
use crate::stage::{self, Stage};

/// The command's arguments.
#[derive(Args)]
pub struct Viewing {
    /// Draw N frames without a pause, print their times and close
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Start with the animation playing; with --frames, frame i, from 1, is i/60 s after --time
    #[arg(long)]
    animate: bool,
    /// The view to start with
    #[arg(long, value_name = "VIEW", value_enum, default_value_t = Show::Lit)]
    show: Show,
    /// Start with this light selected, numbered from 0, and debug views limited to it
    #[arg(long, value_name = "N")]
    light: Option<usize>,
    /// Start without the panel and the lights' markers, so that the picture fills the window
    #[arg(long)]
    no_panel: bool,
    /// Use the GLSL in this copy of the shaders folder, and compile it again whenever it changes
    #[arg(long, value_name = "DIR")]
    watch_shaders: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Viewing {
    /// Runs until the window is closed.
    pub fn run(mut self) -> Result<()> {
        // winit's own message is mostly a path into its source.
        let events = EventLoop::with_user_event().build().map_err(|_| {
            anyhow!(
                "there is no display to open a window on: check DISPLAY or WAYLAND_DISPLAY, or draw to a file with \
                 `antumbra render -o OUT.png`"
            )
        })?;
        let state = match Stage::load(&self.options) {
            Err(error) if self.frames.is_none() && stage::needed_folder(&error).is_some() => self.offer_folder(&error),
            stage => state::State::new(stage?, &self),
        }?;
        app::run(events, self, state)
    }

    /// Starts on the demo, so that there is a window in which to allow the folder that the model was refused.
    fn offer_folder(&mut self, refusal: &anyhow::Error) -> Result<state::State> {
        let wanted = self.options.clone();
        (self.options.scene.file, self.options.scene.camera, self.light) = (None, None, None);
        let mut state = state::State::new(Stage::load(&self.options)?, self)?;
        state.notice.fail_to_load(refusal, &wanted);
        Ok(state)
    }
}
