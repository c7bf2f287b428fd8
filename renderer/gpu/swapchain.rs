//! Presenting frames in a window.

use std::sync::Arc;

use ash::khr::swapchain;
use ash::vk::{self, ImageLayout};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::adapter::Adapter;
use super::device::{Gpu, GpuOptions};
use super::frame::Frame;
use super::image::{HostImage, Image, ImageSpec};
use super::owned::Owned;
use super::queue::{FRAMES_IN_FLIGHT, Queue};
use super::surface::Surface;
use crate::error::{During, Result};

const OBJECT: &str = "the swapchain";

/// A device of the library's own, and the images that it presents in one window.
pub struct Swapchain {
    gpu: Gpu,
    queue: Queue,
    pool: Owned<vk::CommandPool>,
    functions: swapchain::Device,
    format: vk::SurfaceFormatKHR,
    raw: vk::SwapchainKHR,
    targets: Vec<Target>,
    /// Used in turn, from the first. One more than the frames in flight, so that no frame still waits for the next.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The semaphore of an acquired image whose frame was never submitted, because it failed or panicked.
    unawaited: Option<vk::Semaphore>,
    /// The window's size when the images were made; `None` if they must be made again.
    made_for: Option<UVec2>,
    surface: Surface,
}

struct Target {
    image: HostImage,
    drawn: Owned<vk::Semaphore>,
    _view: Owned<vk::ImageView>,
}

fn semaphore(gpu: &Gpu, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: it takes no handle.
    gpu.own(name, unsafe { gpu.raw().create_semaphore(&Default::default(), None) })
}

impl Swapchain {
    /// How many frames may be in flight at once.
    pub const FRAMES_IN_FLIGHT: usize = FRAMES_IN_FLIGHT;

    /// Opens a device that can present to the window, which it keeps: pass an `Arc` to go on using that.
    pub fn new(window: impl HasWindowHandle + HasDisplayHandle + 'static, options: GpuOptions) -> Result<Self> {
        let surface = Surface::new(window, options.validate)?;
        let adapter = Adapter::choose(&surface.instance, options.device, Some(&surface))?;
        let (format, device) = (surface.format(adapter.raw)?, adapter.open(&surface.instance, true)?);
        let gpu = Gpu::assemble(Arc::clone(&surface.instance), adapter, device, None)?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.0.adapter.queue_family);
        Ok(Self {
            queue: Queue::new(&gpu)?,
            // SAFETY: the device has a queue of this family.
            pool: gpu.own("overlay uploads", unsafe { gpu.raw().create_command_pool(&info, None) })?,
            functions: swapchain::Device::new(&surface.instance.raw, gpu.raw()),
            format,
            raw: vk::SwapchainKHR::null(),
            targets: Vec::new(),
            acquired: (0..=FRAMES_IN_FLIGHT).map(|_| semaphore(&gpu, "acquired")).collect::<Result<_>>()?,
            unawaited: None,
            made_for: None,
            surface,
            gpu,
        })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// That of every image that [`draw`](Self::draw) gives.
    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// Records a frame into the window's next image, whose contents are undefined and whose size may differ from
    /// `window_size`, and presents it. Returns `None`, with nothing recorded, if the window is minimised or
    /// [`is_stale`](Self::is_stale).
    ///
    /// On Wayland it may wait for as long as the window is hidden, unless it is called only when the compositor asks
    /// for a frame. With winit, [call `pre_present_notify`](crate::embedding#in-a-window) last in `record`.
    pub fn draw<T>(
        &mut self,
        window_size: UVec2,
        record: impl FnOnce(&mut Frame, &Image) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(index) = self.acquire(window_size)? else { return Ok(None) };
        let (target, acquired) = (&self.targets[index as usize], Some(self.acquired[0].raw));
        let drawing = ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        // SAFETY: the image was acquired, and each of these finds it as the one before leaves it.
        let lend = |before, after| Image {
            gpu: Some(self.gpu.clone()),
            ..unsafe { Image::from_host(HostImage { before, after, ..target.image }) }
        };
        // Until the frame is submitted, only a new chain gives the image back.
        let made_for = self.made_for.take();
        self.unawaited = acquired;
        self.acquired.rotate_left(1);
        let recorded = self.queue.submit_between(acquired, Some(target.drawn.raw), |frame| {
            frame.borrowing(&[&lend(ImageLayout::UNDEFINED, drawing)], |_| Ok(()))?;
            let recorded = record(frame, &lend(drawing, drawing))?;
            frame.borrowing(&[&lend(drawing, ImageLayout::PRESENT_SRC_KHR)], |_| Ok(recorded))
        })?;
        self.unawaited = None;
        let (drawn, chains, indices) = ([target.drawn.raw], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&chains).image_indices(&indices);
        // SAFETY: the frame leaves the image ready to present, and the lock keeps other threads from the queue.
        let presented = unsafe { self.functions.queue_present(*self.gpu.queue()?, &info) };
        match presented {
            Ok(false) => self.made_for = made_for,
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {}
            Err(error) => Err(error).during(OBJECT)?,
        }
        Ok(Some(recorded))
    }

    /// Whether the window changed under the last frame, or that failed, so that another is due. A minimised window
    /// is not stale.
    pub fn is_stale(&self) -> bool {
        self.made_for.is_none()
    }

    /// Delivers the [`Pending`](super::Pending) results of finished frames, without waiting. Returns whether every
    /// frame has finished.
    pub fn poll(&mut self) -> Result<bool> {
        self.queue.poll()
    }

    /// Waits for every frame, as an overlay must before it destroys what it drew with.
    pub fn wait(&mut self) -> Result<()> {
        self.queue.wait()
    }

    /// Records and submits a frame that presents nothing, and so never waits for the window to be shown.
    pub fn submit<T>(&mut self, record: impl FnOnce(&mut Frame) -> Result<T>) -> Result<T> {
        self.queue.submit(record)
    }

    pub(crate) fn frames(&mut self) -> &mut Queue {
        &mut self.queue
    }

    /// Lends the queue and a command pool, for an overlay to upload its textures with. `submit` must not draw a frame.
    pub fn with_queue<T>(&mut self, submit: impl FnOnce(vk::Queue, vk::CommandPool) -> T) -> Result<T> {
        Ok(submit(*self.gpu.queue()?, self.pool.raw))
    }

    fn acquire(&mut self, window_size: UVec2) -> Result<Option<u32>> {
        for _attempt in 0..2 {
            if self.made_for != Some(window_size) {
                self.remake(window_size)?;
            }
            if self.targets.is_empty() {
                // The surface may have been empty only for a moment.
                self.made_for = Some(UVec2::ZERO);
                break;
            }
            // SAFETY: no image is held, and the last frame that waited for this semaphore has finished.
            match unsafe {
                self.functions.acquire_next_image(self.raw, u64::MAX, self.acquired[0].raw, vk::Fence::null())
            } {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
                other => {
                    let (index, suboptimal) = other.during(OBJECT)?;
                    self.made_for.take_if(|_| suboptimal);
                    return Ok(Some(index));
                }
            }
        }
        Ok(None)
    }

    fn remake(&mut self, window_size: UVec2) -> Result<()> {
        self.destroy()?;
        let limits = self.surface.capabilities(self.gpu.0.adapter.raw)?;
        let [current, least, most] = [limits.current_extent, limits.min_image_extent, limits.max_image_extent]
            .map(|extent| UVec2::new(extent.width, extent.height));
        let size = if current.x == u32::MAX { window_size.max(least).min(most) } else { current };
        if size.min(window_size).min_element() == 0 {
            return Ok(());
        }
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // The lowest bit is for an opaque window.
        let alpha =
            vk::CompositeAlphaFlagsKHR::from_raw(1 << limits.supported_composite_alpha.as_raw().trailing_zeros());
        let spec = ImageSpec::new(size, self.format(), vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(spec.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(spec.usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha)
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true);
        // SAFETY: the surface offers all of this, and has no other chain.
        let images = unsafe {
            self.raw = self.functions.create_swapchain(&info, None).during(OBJECT)?;
            self.functions.get_swapchain_images(self.raw).during(OBJECT)?
        };
        let target = |image| {
            // SAFETY: the image was made to this spec.
            let view = unsafe { spec.view_of(&self.gpu, "window", image) }?;
            let (format, before, after) = (spec.format, ImageLayout::UNDEFINED, ImageLayout::UNDEFINED);
            let image = HostImage { image, view: view.raw, format, size, before, after };
            Ok(Target { image, drawn: semaphore(&self.gpu, "drawn")?, _view: view })
        };
        self.targets = images.into_iter().map(target).collect::<Result<_>>()?;
        self.made_for = Some(window_size);
        Ok(())
    }

    fn destroy(&mut self) -> Result<()> {
        let awaited = self.unawaited.map_or(Ok(()), |acquired| {
            self.queue.submit_between(Some(acquired), None, |_| Ok(())).map(|()| self.unawaited = None)
        });
        // SAFETY: the lock keeps other threads from the queue.
        let idle = unsafe { self.gpu.raw().queue_wait_idle(*self.gpu.queue()?) }.during(OBJECT).and(self.queue.wait());
        self.made_for = None;
        self.targets.clear();
        // SAFETY: the queue is idle or lost. The chain may be null.
        unsafe { self.functions.destroy_swapchain(std::mem::take(&mut self.raw), None) };
        awaited.and(idle)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device has stopped, which is all that is needed here.
        let _ = self.destroy();
    }
}
