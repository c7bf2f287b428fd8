//! The latest message for the user, over the picture and on standard error.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{Align2, Area, Color32, Frame, Id, Rect, RichText, Ui, vec2};

use crate::terminal;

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
    Failed(String),
}

impl Notice {
    pub fn busy(&mut self, text: String) {
        *self = Self::Busy(text);
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        let text = format!("{error:#}");
        if !matches!(self, Self::Failed(shown) if *shown == text) {
            terminal::error(error);
        }
        *self = Self::Failed(text);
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

    /// Draws it along the bottom of `picture`.
    pub fn show(&mut self, ui: &Ui, picture: Rect) {
        let text = match self {
            Self::Done(_, until) if *until <= Instant::now() => return *self = Self::None,
            Self::None => return,
            Self::Busy(text) => RichText::new(&*text).strong(),
            Self::Done(text, until) => {
                ui.ctx().request_repaint_after(until.saturating_duration_since(Instant::now()));
                RichText::new(&*text).strong()
            }
            Self::Failed(text) => {
                RichText::new(Vec::from_iter(text.lines().take(MOST_LINES)).join("\n")).color(Color32::LIGHT_RED)
            }
        };
        let area = Area::new(Id::new("notice")).pivot(Align2::LEFT_BOTTOM);
        area.fixed_pos(picture.left_bottom() + vec2(8.0, -8.0)).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width((picture.width() - 32.0).max(64.0));
                ui.label(text);
                if matches!(self, Self::Failed(_)) && ui.button("Dismiss").clicked() {
                    *self = Self::None;
                }
            });
        });
    }
}
