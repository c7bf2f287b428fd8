//! A scene in a window, drawn only when the window asks: `cargo run --example window`. Escape closes it.

#[path = "common/scene.rs"]
mod scene;

use std::sync::Arc;

use antumbra::glam::UVec2;
use antumbra::gpu::{Gpu, GpuOptions, Swapchain};
use antumbra::scene::Scene;
use antumbra::{Renderer, Settings, Show, View};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A window and all that draws into it.
pub struct Open {
    pub window: Arc<Window>,
    swapchain: Swapchain,
    renderer: Renderer,
    view: View,
    scene: Scene,
}

impl Open {
    pub fn new(events: &ActiveEventLoop, options: GpuOptions) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Antumbra"))?);
        let swapchain = Swapchain::new(Arc::clone(&window), options)?;
        let renderer = Renderer::new(swapchain.gpu())?;
        Ok(Self { window, swapchain, view: renderer.view(), renderer, scene: scene::cube_on_floor()? })
    }

    pub fn draw(&mut self) -> Result<()> {
        // A large scene goes to the device a batch at a time, and events are handled in between.
        if self.swapchain.upload_batch(self.renderer.assets(), &self.scene)? {
            self.window.request_redraw();
            return Ok(());
        }
        let size = self.window.inner_size();
        self.swapchain.draw(UVec2::new(size.width, size.height), |frame, target| {
            let settings = Settings { size: target.size(), ..Settings::default() };
            self.renderer.record(frame, &mut self.view, &self.scene, &settings)?;
            self.renderer.present(frame, &self.view, Show::Lit, target, UVec2::ZERO)?;
            // On Wayland this holds back the next redraw while the window is hidden, when presenting would block.
            self.window.pre_present_notify();
            Ok(())
        })?;
        if self.swapchain.is_stale() {
            self.window.request_redraw();
        }
        Ok(())
    }
}

struct App {
    options: GpuOptions,
    open: Option<Open>,
    outcome: Result<Gpu>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = Open::new(events, self.options).inspect_err(|_| events.exit());
        self.outcome = opened.map(|open| self.open.insert(open).swapchain.gpu().clone());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => events.exit(),
            WindowEvent::Resized(_) => open.window.request_redraw(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.draw() {
                    (self.open, self.outcome) = (None, Err(error));
                    events.exit();
                }
            }
            _ => {}
        }
    }

    // The surface must go while the display is still connected, and on macOS the event loop may never return.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

/// Runs until the window is closed, and gives the device, which nothing uses any more.
pub fn run(events: EventLoop<()>, options: GpuOptions) -> Result<Gpu> {
    let mut app = App { options, open: None, outcome: Err("no window was opened".into()) };
    events.run_app(&mut app)?;
    app.outcome
}

fn main() -> Result<()> {
    Ok(run(EventLoop::new()?, GpuOptions::default())?.close()?)
}
