//! `--frames`: a fixed number of frames, stepped and waited for as `bench` does.

use std::time::Instant;

use antumbra::FrameStats;
use antumbra::glam::UVec2;

use super::graph::gpu_ms;
use super::state::State;
use crate::bench::{ANIMATION_HZ, Spread};
use crate::terminal::{self, row};

const FIGURES: [&str; 4] = ["cpu", "gpu", "cpu + gpu", "whole frame, with the interface and presenting"];

pub struct Timing {
    frames: u32,
    /// The time that the animation starts from, if it plays.
    start: Option<f64>,
    began: Instant,
    pose_ms: f64,
    /// The [`FIGURES`] of each frame.
    samples: Vec<[f64; 4]>,
}

impl Timing {
    pub fn new(frames: u32, start: Option<f64>) -> Self {
        Self { frames, start, began: Instant::now(), pose_ms: 0.0, samples: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.samples.len() >= self.frames as usize
    }

    fn elapsed_ms(&self) -> f64 {
        self.began.elapsed().as_secs_f64() * 1e3
    }

    /// Poses the next frame, and has it drawn even if nothing moved.
    pub fn begin(&mut self, state: &mut State) {
        self.began = Instant::now();
        state.time = self.start.map_or(state.time, |start| start + (self.samples.len() + 1) as f64 / ANIMATION_HZ);
        state.changed = true;
        state.pose();
        self.pose_ms = self.elapsed_ms();
    }

    /// A frame that the window had no image for does not count.
    pub fn end(&mut self, stats: Option<&FrameStats>) {
        if let Some(stats) = stats {
            let (cpu, gpu) = (self.pose_ms + stats.cpu_ms, gpu_ms(stats));
            self.samples.push([cpu, gpu, cpu + gpu, self.elapsed_ms()]);
        }
    }

    /// `None` if no frame was drawn.
    pub fn text(&self, size: UVec2) -> Option<String> {
        self.samples.first()?;
        let mut rows =
            vec![row![format!("{} frames of {}x{}, in ms", self.samples.len(), size.x, size.y), "median", "p95"]];
        for (column, name) in FIGURES.iter().enumerate() {
            let Spread { median, p95 } = Spread::of(self.samples.iter().map(|sample| sample[column]));
            rows.push(row![name, format!("{median:.2}"), format!("{p95:.2}")]);
        }
        Some(terminal::table(&rows, 1))
    }
}
