//! The latest message for the user, over the picture and on standard error.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Align2, Area, Color32, Frame, Id, Rect, RichText, Ui, vec2};

use super::state::Request;
use crate::options::Options;
use crate::{stage, terminal};

/// How long good news stays.
const BRIEF: Duration = Duration::from_secs(4);
/// A compiler may say much more than fits. The terminal has it all.
const MOST_LINES: usize = 8;

#[derive(Default)]
pub enum Notice {
    #[default]
    None,
    Busy(String),
    Done(String, Instant),
    /// It stays until it is dismissed or replaced.
    Failed(String, Option<Offer>),
}

/// A button that loads a model again, with a folder allowed that it needs.
pub struct Offer {
    label: String,
    options: Box<Options>,
}

impl Notice {
    pub fn busy(&mut self, text: String) {
        *self = Self::Busy(text);
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        let text = terminal::describe(error);
        if !matches!(self, Self::Failed(shown, _) if *shown == text) {
            terminal::error(error);
        }
        *self = Self::Failed(text, None);
    }

    /// As [`Self::fail`], for a load with these options. It offers to allow a folder, if that would help.
    pub fn fail_to_load(&mut self, error: &anyhow::Error, options: &Options) {
        self.fail(error);
        if let (Self::Failed(_, offer), Some(folder)) = (self, stage::needed_folder(error)) {
            let mut options = Box::new(options.clone());
            options.scene.allowed_folders.push(folder.into());
            *offer =
                Some(Offer { label: format!("Allow {}", terminal::printable(&folder.to_string_lossy())), options });
        }
    }

    pub fn report(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(text) => {
                terminal::note(&text);
                *self = Self::Done(text, Instant::now() + BRIEF);
            }
            Err(error) => self.fail(&error),
        }
    }

    /// Draws it along the bottom of `picture`, and gives what the user asked of it.
    pub fn show(&mut self, ui: &Ui, picture: Rect) -> Option<Request> {
        let text = match self {
            Self::Done(_, until) if *until <= Instant::now() => {
                *self = Self::None;
                return None;
            }
            Self::None => return None,
            Self::Busy(text) => RichText::new(&*text).strong(),
            Self::Done(text, until) => {
                ui.ctx().request_repaint_after(until.saturating_duration_since(Instant::now()));
                RichText::new(&*text).strong()
            }
            Self::Failed(text, _) => {
                RichText::new(Vec::from_iter(text.lines().take(MOST_LINES)).join("\n")).color(Color32::LIGHT_RED)
            }
        };
        let mut request = None;
        let area = Area::new(Id::new("notice")).pivot(Align2::LEFT_BOTTOM);
        area.fixed_pos(picture.left_bottom() + vec2(8.0, -8.0)).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width((picture.width() - 32.0).max(64.0));
                ui.label(text);
                let Self::Failed(_, offer) = self else { return };
                let is_dismissed = ui.button("Dismiss").clicked();
                request =
                    offer.take_if(|offer| ui.button(&offer.label).clicked()).map(|offer| Request::Retry(offer.options));
                if is_dismissed {
                    *self = Self::None;
                }
            });
        });
        request
    }
}
