//! Drawing without a window, and reading the pictures back.

use glam::{UVec2, Vec4};

use crate::atlas::{Layout, PlacedLight};
use crate::error::Result;
use crate::frame::{FrameStats, Renderer, Settings};
use crate::gpu::{Frame, Gpu, Pending, Queue};
use crate::passes::{DebugView, Hit};
use crate::picture::Picture;
use crate::scene::{LightId, Scene};
use crate::shadow::FaceResolution;
use crate::view::View;

/// Draws scenes into images of its own. It keeps what it can from one frame for the next.
pub struct Offscreen {
    queue: Queue,
    renderer: Renderer,
    view: View,
    in_flight: Option<Pending<FrameStats>>,
}

impl Offscreen {
    /// Compiles the pipelines. It submits its own frames, so it refuses a host's device.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (queue, renderer) = (Queue::new(gpu)?, Renderer::new(gpu)?);
        Ok(Self { queue, view: renderer.view(), renderer, in_flight: None })
    }

    /// Draws a frame and waits for it.
    pub fn render(&mut self, scene: &Scene, settings: &Settings) -> Result<FrameStats> {
        self.submit(scene, settings)?;
        Ok(self.finish()?.expect("a frame was just submitted"))
    }

    /// Starts a frame, and only then waits for the one before it, so that the device is never idle. Returns that
    /// earlier frame's figures, unless a picture has been read since.
    pub fn submit(&mut self, scene: &Scene, settings: &Settings) -> Result<Option<FrameStats>> {
        let (earlier, assets) = (self.in_flight.take(), self.renderer.assets());
        while self.queue.upload_batch(assets, scene)? {}
        self.in_flight = Some(self.queue.submit(|frame| self.renderer.record(frame, &mut self.view, scene, settings))?);
        self.queue.wait_for_earlier()?;
        Ok(earlier.and_then(|stats| stats.take()))
    }

    /// Waits for the frame that [`submit`](Self::submit) started, if it is still in flight.
    pub fn finish(&mut self) -> Result<Option<FrameStats>> {
        self.queue.wait()?;
        Ok(self.in_flight.take().and_then(|stats| stats.take()))
    }

    /// The last frame, tone-mapped, as sRGB and an opaque alpha.
    pub fn display(&mut self) -> Result<Picture<[u8; 4]>> {
        self.ask(|frame, _, view| Picture::read(frame, &view.drawn()?.display))
    }

    /// The last frame in cd/m², before exposure. Alpha is how much of the background surfaces hide. An unlit
    /// surface has its colour, as if that were a luminance.
    pub fn luminance(&mut self) -> Result<Picture<Vec4>> {
        self.ask(|frame, _, view| Picture::read(frame, &view.drawn()?.luminance))
    }

    /// A view of the last frame's shadows, from the very mask that lit it, for all lights or for one.
    pub fn debug_view(&mut self, which: DebugView, light: Option<LightId>) -> Result<Picture<Vec4>> {
        self.ask(|frame, renderer, view| {
            let picture = renderer.debug_view(frame, view, which, light)?;
            Picture::read(frame, &picture)
        })
    }

    /// What a pixel of the last frame shows.
    pub fn pick(&mut self, scene: &Scene, pixel: UVec2) -> Result<Option<Hit>> {
        self.ask(|frame, renderer, view| renderer.pick(frame, view, scene, pixel))
    }

    /// The faces that the last frame used. A light's `id` is its position in [`Scene::lights`].
    pub fn atlas(&self) -> (Layout, Vec<PlacedLight>) {
        self.view.atlas().unwrap_or_else(|_| (Layout::new(UVec2::ZERO, Vec::new()), Vec::new()))
    }

    /// The side that each of those faces got and why, in the order of the layout's regions.
    pub fn resolutions(&self) -> Vec<FaceResolution> {
        self.view.resolutions().unwrap_or_default()
    }

    fn ask<T>(&mut self, record: impl FnOnce(&mut Frame, &mut Renderer, &View) -> Result<Pending<T>>) -> Result<T> {
        self.in_flight = None;
        let answer = self.queue.submit(|frame| record(frame, &mut self.renderer, &self.view))?;
        self.queue.wait()?;
        Ok(answer.take().expect("the frame has finished"))
    }
}
