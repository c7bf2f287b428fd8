//! The event loop, which sleeps until something happens.

use anyhow::Result;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::Viewing;
use super::state::State;
use super::viewer::{Message, Viewer};

struct App {
    /// Until there is a window.
    start: Option<(Viewing, State, EventLoopProxy<Message>)>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

/// Opens the window, and gives the first failure once it has closed.
pub fn run(events: EventLoop<Message>, arguments: Viewing, state: State) -> Result<()> {
    let mut app = App { start: Some((arguments, state, events.create_proxy())), viewer: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

impl App {
    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Viewer) -> Result<()>) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        self.outcome = step(viewer);
        if self.outcome.is_err() || viewer.is_done() {
            events.exit();
        }
    }
}

impl ApplicationHandler<Message> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((arguments, state, messages)) = self.start.take() {
            let opened = Viewer::open(events, arguments, state, messages).inspect_err(|_| events.exit());
            self.outcome = opened.map(|viewer| self.viewer = Some(viewer));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            event => self.step(events, |viewer| viewer.on_event(&event)),
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, message: Message) {
        self.step(events, |viewer| {
            viewer.on_message(message);
            Ok(())
        });
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, |viewer| {
            events.set_control_flow(viewer.next_wake()?.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            Ok(())
        });
    }

    // The surface must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(viewer) = self.viewer.take().filter(|_| self.outcome.is_ok()) {
            self.outcome = viewer.close();
        }
    }
}
