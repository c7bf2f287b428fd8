//! egui, between winit's events and the swapchain's images.

use std::sync::Arc;
use std::time::Duration;

use antumbra::ash::vk;
use antumbra::glam::UVec2;
use antumbra::gpu::{Handles, Swapchain};
use anyhow::Result;
use egui::style::ScrollStyle;
use egui::{ClippedPrimitive, Context, Theme, Ui, ViewportId};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer};
use winit::event::WindowEvent;
use winit::window::Window;

/// The largest image that every device allows.
const LARGEST_TEXTURE: usize = 4096;

/// It must be dropped while the device is alive and idle.
pub struct Overlay {
    window: Arc<Window>,
    input: egui_winit::State,
    renderer: Renderer<DefaultAllocator>,
    /// The display's pixels to a point, as last announced.
    scale: f64,
    /// The part of egui's zoom that makes up for a window which reports another scale.
    lag: f32,
}

/// One frame of the interface, as triangles.
pub struct Interface {
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Overlay {
    pub fn new(window: &Arc<Window>, swapchain: &Swapchain) -> Result<Self> {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        // Each step of an animation would cost a frame.
        context.all_styles_mut(|style| (style.animation_time, style.visuals.text_cursor.blink) = (0.0, false));
        // A bar that shows only under the pointer would hide that there is more.
        context.all_styles_mut(|style| style.spacing.scroll = ScrollStyle::solid());
        // SAFETY: the screen drops the overlay before the swapchain.
        let Handles { instance, physical_device, device, .. } = unsafe { swapchain.gpu().handles() };
        let format = swapchain.format();
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let srgb_framebuffer = matches!(format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB);
        let options = Options { in_flight_frames: Swapchain::FRAMES_IN_FLIGHT, srgb_framebuffer, ..Options::default() };
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            window: Arc::clone(window),
            input: egui_winit::State::new(context, ViewportId::ROOT, window, scale, None, Some(LARGEST_TEXTURE)),
            renderer: Renderer::with_default_allocator(&instance, physical_device, device, mode, options)?,
            scale: window.scale_factor(),
            lag: 1.0,
        })
    }

    /// Returns whether the event calls for a frame.
    pub fn on_event(&mut self, event: &WindowEvent) -> bool {
        if let WindowEvent::ScaleFactorChanged { scale_factor, .. } = event {
            self.scale = *scale_factor;
        }
        self.input.on_window_event(&self.window, event).repaint
    }

    /// Runs the interface on the input since the last call. Also gives how soon it wants to run again.
    pub fn run(&mut self, swapchain: &mut Swapchain, show: impl FnMut(&mut Ui)) -> Result<(Interface, Duration)> {
        let context = self.input.egui_ctx().clone();
        // On X11, winit announces a new `Xft.dpi` at once, but its window keeps the old scale until it is next moved.
        let lag = (self.scale / self.window.scale_factor()) as f32;
        context.options_mut(|options| options.zoom_factor *= lag / std::mem::replace(&mut self.lag, lag));
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), show);
        self.input.handle_platform_output(&self.window, output.platform_output);
        let textures = &mut output.textures_delta;
        let (set, free) = (std::mem::take(&mut textures.set), std::mem::take(&mut textures.free));
        if !(set.is_empty() && free.is_empty()) {
            swapchain.wait()?;
            free.into_iter().try_for_each(|id| self.renderer.free_texture(id))?;
        }
        for (id, delta) in set.iter().flat_map(|(id, deltas)| deltas.iter().map(|delta| (*id, delta))) {
            swapchain.with_queue(|queue, pool| self.renderer.set_texture(queue, pool, id, delta))??;
        }
        let (pixels_per_point, delay) =
            (output.pixels_per_point, output.viewport_output[&ViewportId::ROOT].repaint_delay);
        Ok((Interface { primitives: context.tessellate(output.shapes, pixels_per_point), pixels_per_point }, delay))
    }

    /// `commands` is inside a rendering of `size` pixels.
    pub fn record(&mut self, commands: vk::CommandBuffer, size: UVec2, interface: &Interface) -> Result<()> {
        let extent = vk::Extent2D { width: size.x, height: size.y };
        Ok(self.renderer.cmd_draw(commands, extent, interface.pixels_per_point, &interface.primitives)?)
    }
}
