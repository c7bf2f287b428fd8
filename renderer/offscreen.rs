//! Drawing without a window, and reading the pictures back.

use bytemuck::Pod;
use glam::{UVec2, Vec4};

use crate::atlas::{Layout, PlacedLight};
use crate::error::{Error, Result};
use crate::frame::{FrameStats, Recorded, Renderer, Settings, Targets};
use crate::gpu::{Frame, Gpu, Image, Pipeline, Queue, Submitted};
use crate::passes::{DebugView, debug_view};
use crate::scene::{LightId, Scene};
use crate::shaders::DEBUG_VIEW_COMP;

/// Pixels in rows, from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture<T> {
    /// Width and height.
    pub size: UVec2,
    /// Width times height of them.
    pub pixels: Vec<T>,
}

/// Draws scenes into images of its own. It keeps what it can from one frame for the next.
pub struct Offscreen {
    gpu: Gpu,
    queue: Queue,
    /// `None` after a failure, which may have left it believing in work that was never done.
    renderer: Option<Renderer>,
    debug_view: Option<Pipeline>,
    in_flight: Option<(Recorded, Submitted)>,
}

impl Offscreen {
    /// Compiles the pipelines.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let renderer = Some(Renderer::new(gpu)?);
        Ok(Self { gpu: gpu.clone(), queue: Queue::new(gpu)?, renderer, debug_view: None, in_flight: None })
    }

    /// Draws a frame and waits for it.
    pub fn render(&mut self, scene: &Scene, settings: &Settings) -> Result<FrameStats> {
        self.submit(scene, settings)?;
        Ok(self.finish()?.expect("a frame was just submitted"))
    }

    /// Starts a frame, and only then waits for the one before it, so that the device is never idle. Returns that
    /// earlier frame's figures, unless a picture has been read since.
    pub fn submit(&mut self, scene: &Scene, settings: &Settings) -> Result<Option<FrameStats>> {
        let earlier = self.in_flight.take();
        let mut renderer = self.renderer.take().map_or_else(|| Renderer::new(&self.gpu), Ok)?;
        self.in_flight = Some(self.queue.submit(|frame| renderer.record(frame, scene, settings))?);
        self.renderer = Some(renderer);
        self.complete(earlier)
    }

    /// Waits for the frame that [`submit`](Self::submit) started, if it is still in flight.
    pub fn finish(&mut self) -> Result<Option<FrameStats>> {
        let last = self.in_flight.take();
        self.complete(last)
    }

    fn complete(&mut self, frame: Option<(Recorded, Submitted)>) -> Result<Option<FrameStats>> {
        frame.map(|(recorded, submitted)| recorded.complete(&self.queue.finish(submitted)?)).transpose()
    }

    /// The last frame, tone-mapped, as sRGB and an opaque alpha.
    pub fn display(&mut self) -> Result<Picture<[u8; 4]>> {
        self.read(|frame, _, targets| read_image(frame, &targets.display))
    }

    /// The last frame in cd/m², before exposure. Alpha is 1 where it shows a surface.
    pub fn luminance(&mut self) -> Result<Picture<Vec4>> {
        self.read(|frame, _, targets| read_image(frame, &targets.luminance))
    }

    /// A view of the last frame's shadows, from the very mask that lit it, for all lights or for one.
    pub fn debug_view(&mut self, view: DebugView, light: Option<LightId>) -> Result<Picture<Vec4>> {
        let pipeline = self.debug_view.take().map_or_else(|| Pipeline::compute(&self.gpu, &DEBUG_VIEW_COMP), Ok)?;
        let picture = self.read(|frame, renderer, targets| {
            let mask = renderer.shadows.mask().ok_or(Error::NoFrame)?;
            let picture = debug_view(frame, &pipeline, (&targets.gbuffer, mask), view, light)?;
            read_image(frame, &picture)
        });
        self.debug_view = Some(pipeline);
        picture
    }

    /// The faces that the last frame used. A light's `id` is its position in [`Scene::lights`].
    pub fn atlas(&self) -> (Layout, Vec<PlacedLight>) {
        let none = || (Layout::new(UVec2::ZERO, Vec::new()), Vec::new());
        self.renderer.as_ref().and_then(|renderer| renderer.shadows.layout()).unwrap_or_else(none)
    }

    fn read<T: Pod>(
        &mut self,
        record: impl FnOnce(&mut Frame, &Renderer, &Targets) -> Result<Pending<T>>,
    ) -> Result<Picture<T>> {
        self.in_flight = None;
        let renderer = self.renderer.take_if(|renderer| renderer.targets.is_some()).ok_or(Error::NoFrame)?;
        let picture = self.queue.run(
            |frame| record(frame, &renderer, renderer.targets.as_ref().ok_or(Error::NoFrame)?),
            |finished, (size, pixels)| Ok(Picture { size, pixels: finished.read(pixels) }),
        )?;
        self.renderer = Some(renderer);
        Ok(picture)
    }
}

type Pending<T> = (UVec2, crate::gpu::Readback<T>);

fn read_image<T>(frame: &mut Frame, image: &Image) -> Result<Pending<T>> {
    Ok((image.size(), frame.read_image(image)?))
}
