//! Drawing without a window, and reading the pictures back.

use std::num::NonZeroU32;

use bytemuck::Pod;
use glam::{UVec2, Vec3, Vec4};

use crate::atlas::{Layout, PlacedLight};
use crate::error::Result;
use crate::frame::{FrameStats, Renderer, Settings};
use crate::gpu::{Frame, Gpu, Image, Pending, Queue};
use crate::passes::{DebugView, Hit};
use crate::scene::{LightId, Scene, linear_from_srgb};
use crate::shadow::FaceResolution;
use crate::view::View;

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

impl Picture<Vec4> {
    /// The mean of each square of `factor`×`factor` pixels, for a picture that was drawn that much too large. Pixels
    /// beyond the last whole square are left out.
    ///
    /// # Panics
    /// If there are fewer pixels than the size says.
    pub fn reduced(&self, factor: NonZeroU32) -> Self {
        self.means(factor, |pixel| pixel, |mean| mean)
    }
}

impl Picture<[u8; 4]> {
    /// The same for sRGB pixels, whose mean is taken in linear light. The result is opaque.
    pub fn reduced(&self, factor: NonZeroU32) -> Self {
        let light: [f32; 256] = std::array::from_fn(|code| linear_from_srgb(Vec3::splat(code as f32 / 255.0)).x);
        let bounds = Vec::from_iter(light.windows(2).map(|pair| pair[0].midpoint(pair[1])));
        let nearest_code = |mean: f32| bounds.partition_point(|&bound| bound < mean) as u8;
        let decode = |codes: [u8; 4]| Vec4::from(codes.map(|code| light[usize::from(code)]));
        self.means(factor, decode, |mean| mean.with_w(1.0).to_array().map(nearest_code))
    }
}

impl<T: Pod + Send> Picture<T> {
    fn means(&self, factor: NonZeroU32, decode: impl Fn(T) -> Vec4, encode: impl Fn(Vec4) -> T) -> Self {
        if factor.get() == 1 {
            return self.clone();
        }
        let (size, side, width) = (self.size / factor.get(), factor.get() as usize, self.size.x as usize);
        let mean = |x: usize, y: usize| {
            let square = (0..side).flat_map(|row| &self.pixels[(y * side + row) * width + x * side..][..side]);
            encode(square.map(|&pixel| decode(pixel)).sum::<Vec4>() / (side * side) as f32)
        };
        let places = (0..size.y as usize).flat_map(|y| (0..size.x as usize).map(move |x| (x, y)));
        Self { size, pixels: places.map(|(x, y)| mean(x, y)).collect() }
    }

    pub(crate) fn read(frame: &mut Frame, image: &Image) -> Result<Pending<Self>> {
        let (size, pixels) = (image.size(), frame.read_image(image)?);
        Ok(frame.later(move |finished| Ok(Self { size, pixels: finished.read(pixels) })))
    }
}
