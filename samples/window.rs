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

struct Open {
    window: Arc<Window>,
    swapchain: Swapchain,
    renderer: Renderer,
    view: View,
    scene: Scene,
}

impl Open {
    fn new(events: &ActiveEventLoop, options: GpuOptions) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Antumbra"))?);
        let swapchain = Swapchain::new(Arc::clone(&window), options)?;
        let renderer = Renderer::new(swapchain.gpu())?;
        Ok(Self { window, swapchain, view: renderer.view(), renderer, scene: scene::cube_on_floor()? })
    }

    fn draw(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        self.swapchain.draw(UVec2::new(size.width, size.height), |frame, target| {
            let settings = Settings { size: target.size(), ..Settings::default() };
            self.renderer.record(frame, &mut self.view, &self.scene, &settings)?;
            self.renderer.present(frame, &self.view, Show::Lit, target, UVec2::ZERO)
        })?;
        if self.swapchain.is_stale() {
            self.window.request_redraw();
        }
        Ok(())
    }
}

struct App {
    options: GpuOptions,
    open: Result<Open>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.open = Open::new(events, self.options).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => events.exit(),
            WindowEvent::Resized(_) => open.window.request_redraw(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.draw() {
                    self.open = Err(error);
                    events.exit();
                }
            }
            _ => {}
        }
    }
}

/// Runs until the window is closed, and gives the device, which nothing uses any more.
pub fn run(events: EventLoop<()>, options: GpuOptions) -> Result<Gpu> {
    let mut app = App { options, open: Err("no window was opened".into()) };
    events.run_app(&mut app)?;
    Ok(app.open?.swapchain.gpu().clone())
}

fn main() -> Result<()> {
    Ok(run(EventLoop::new()?, GpuOptions::default())?.close()?)
}
