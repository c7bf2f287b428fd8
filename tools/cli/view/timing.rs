//! `--frames`: a fixed number of frames, stepped and waited for as `bench` does.

use std::time::{Duration, Instant};

use antumbra::FrameStats;
use antumbra::glam::UVec2;

use super::graph::gpu_ms;
use super::state::State;
use crate::bench::{ANIMATION_HZ, Spread};
use crate::terminal::{self, row};

const FIGURES: [&str; 4] = ["cpu", "gpu", "cpu + gpu", "whole frame, with the interface and presenting"];

/// A window that has taken no frame for this long counts as hidden, since on Wayland winit does not say so. It is far
/// longer than any display's refresh.
const HIDDEN_AFTER: Duration = Duration::from_secs(2);

pub struct Timing {
    frames: u32,
    /// The time that the animation starts from, if it plays.
    start: Option<f64>,
    began: Instant,
    pose_ms: f64,
    /// When the window last took a frame, or else was opened.
    presented: Instant,
    /// How many of the samples are of frames that were not presented.
    unseen: usize,
    /// The [`FIGURES`] of each frame.
    samples: Vec<[f64; 4]>,
}

impl Timing {
    pub fn new(frames: u32, start: Option<f64>) -> Self {
        let now = Instant::now();
        Self { frames, start, began: now, pose_ms: 0.0, presented: now, unseen: 0, samples: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.samples.len() >= self.frames as usize
    }

    /// From when frames are drawn without waiting for the window.
    pub fn hidden_from(&self) -> Instant {
        self.presented + HIDDEN_AFTER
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

    /// A frame that did not draw the scene, as while that is uploaded, does not count.
    pub fn end(&mut self, stats: Option<&FrameStats>, is_presented: bool) {
        if is_presented {
            self.presented = Instant::now();
        }
        if let Some(stats) = stats {
            self.unseen += usize::from(!is_presented);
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
        let table = terminal::table(&rows, 1);
        Some(match self.unseen {
            0 => table,
            unseen => {
                format!("{table}\nThe window was hidden, so {unseen} of them had no interface and were not presented.")
            }
        })
    }
}
