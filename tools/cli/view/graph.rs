//! The GPU time of each pass, over the latest frames that drew the scene.

use std::collections::VecDeque;

use antumbra::FrameStats;
use egui::ecolor::Hsva;
use egui::{Align2, CollapsingHeader, Color32, FontId, Grid, Rect, Sense, Ui, Vec2, vec2};

const FRAMES: usize = 70;
const HEIGHT: f32 = 48.0;
/// In medians. A taller bar is cut off.
const TALLEST: f64 = 4.0;

#[derive(Default)]
pub struct Graph {
    frames: VecDeque<FrameStats>,
    /// In the order that they first ran, so that each keeps its colour.
    passes: Vec<&'static str>,
}

/// The device's time for all passes.
pub fn gpu_ms(stats: &FrameStats) -> f64 {
    // `sum` would give −0 for no passes.
    stats.passes.iter().fold(0.0, |ms, pass| ms + pass.ms)
}

impl Graph {
    pub fn push(&mut self, stats: FrameStats) {
        for pass in &stats.passes {
            if !self.passes.contains(&pass.name) {
                self.passes.push(pass.name);
            }
        }
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(stats);
    }

    /// Steps of the golden ratio keep neighbouring hues far apart.
    fn color(&self, name: &str) -> Color32 {
        let number = self.passes.iter().position(|known| *known == name).unwrap_or(0);
        Hsva::new((number as f32 * 0.618).fract(), 0.8, 0.7, 1.0).into()
    }

    /// The slowest frame's time, unless that would flatten the rest, as a first frame's does.
    fn top_ms(&self) -> f64 {
        let mut times = Vec::from_iter(self.frames.iter().map(gpu_ms));
        times.sort_by(f64::total_cmp);
        let median = times.get(times.len().saturating_sub(1) / 2);
        times.last().zip(median).map_or(0.0, |(most, median)| most.min(TALLEST * median)).max(1e-3)
    }

    /// A stacked bar for each frame, the newest at the right, under that one's figures.
    pub fn show(&self, ui: &mut Ui) {
        // The panel learns its height a frame late, so this takes the same room before there is anything to show.
        let nothing = FrameStats::default();
        let last = self.frames.back().unwrap_or(&nothing);
        ui.add_space(4.0);
        let title = format!("GPU {:.1} ms, CPU {:.1} ms", gpu_ms(last), last.cpu_ms);
        CollapsingHeader::new(title).id_salt("passes").show_unindented(ui, |ui| self.legend(ui, last));
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
        let (painter, most_ms) = (ui.painter_at(rect), self.top_ms());
        painter.rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
        let width = rect.width() / FRAMES as f32;
        for (age, frame) in self.frames.iter().rev().enumerate() {
            let mut corner = rect.right_bottom() - vec2((age + 1) as f32 * width, 0.0);
            for pass in &frame.passes {
                let height = HEIGHT * (pass.ms / most_ms) as f32;
                corner.y -= height;
                painter.rect_filled(Rect::from_min_size(corner, vec2(width, height)), 0.0, self.color(pass.name));
            }
        }
        let (corner, font) = (rect.min + Vec2::splat(3.0), FontId::proportional(11.0));
        painter.text(corner, Align2::LEFT_TOP, format!("{most_ms:.1} ms"), font, Color32::WHITE);
        response.on_hover_ui(|ui| self.legend(ui, last));
        ui.add_space(4.0);
    }

    fn legend(&self, ui: &mut Ui, last: &FrameStats) {
        ui.label(format!("{} faces drawn, {} cached", last.shadows.faces_drawn, last.shadows.faces_cached));
        Grid::new("passes").min_row_height(12.0).min_col_width(0.0).spacing([6.0, 1.0]).show(ui, |ui| {
            for pair in last.passes.chunks(2) {
                for pass in pair {
                    ui.colored_label(self.color(pass.name), pass.name);
                    ui.label(format!("{:.2}", pass.ms));
                }
                ui.end_row();
            }
        });
    }
}
