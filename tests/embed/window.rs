//! Drives the `window` sample on a display of its own.

#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "../../samples/window.rs"]
mod sample;
#[path = "../common/sway.rs"]
mod sway;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use antumbra::glam::UVec2;
use antumbra::gpu::Swapchain;
use antumbra::{Error, Picture, Renderer};
use sway::{Sway, patiently};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

use crate::support::*;

fn run(line: &str) -> Vec<u8> {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).output().expect(line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Runs one of the ignored tests below. A process has only one event loop, and this one has no display.
fn under_xvfb(test: &str) {
    let mut command = Command::new("xvfb-run");
    command.args(["--auto-servernum", "--server-args=-screen 0 1024x768x24", "timeout", "300"]);
    let command = command.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", "--nocapture", test]);
    let output = command.output().expect("xvfb-run is installed");
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

fn events() -> EventLoop<()> {
    EventLoop::builder().with_any_thread(true).build().unwrap()
}

#[test]
fn the_sample_draws_resizes_and_closes() {
    under_xvfb("window::sample_on_a_display");
}

#[test]
fn a_swapchain_survives_minimising_staleness_a_failed_frame_a_panic_and_another_device() {
    under_xvfb("window::swapchain_on_a_display");
}

/// Runs one of the ignored tests below, which must draw when its window comes back, and close while it is hidden.
fn hidden_under_sway(test: &str) {
    let sway = Sway::new("240x160");
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", test]).stdout(Stdio::piped());
    // It ends with the compositor, if the test fails first.
    let mut host = sway.host(&mut command).spawn().unwrap();
    let shows = |size: UVec2| {
        let look = || Picture { size, pixels: sway.screenshot().into_rgba8().as_chunks().0.to_vec() };
        let is_whole = |shot: &Rgba| shot.pixels.len() == size.element_product() as usize;
        patiently(|| Some(look()).filter(|shot| is_whole(shot) && shows_the_shadow(shot))).is_some()
    };
    let hide = || {
        sway.run("workspace 2");
        // This is time for a host that would block in presenting to get that far.
        std::thread::sleep(Duration::from_secs(2));
    };
    assert!(shows(UVec2::new(240, 160)));
    hide();
    sway.run("output * mode 320x300; workspace 1");
    assert!(shows(UVec2::new(320, 300)));
    hide();
    sway.run("[title=^Antumbra] kill");
    let has_ended = patiently(|| host.try_wait().unwrap()).is_some();
    _ = host.kill();
    let text = String::from_utf8(host.wait_with_output().unwrap().stdout).unwrap();
    assert!(has_ended && text.contains("1 passed"), "{text}");
}

#[test]
fn on_wayland_the_sample_survives_being_hidden() {
    hidden_under_sway("window::sample_until_closed");
}

#[test]
fn on_wayland_a_host_that_animates_the_sample_survives_being_hidden() {
    hidden_under_sway("window::animation_until_closed");
}

#[test]
#[ignore = "another test runs it, under sway"]
fn sample_until_closed() {
    sample::run(events(), VALIDATED).unwrap().close().unwrap();
}

/// Draws as the sample does, and always wants another frame.
struct Animation(Option<sample::Open>);

impl ApplicationHandler for Animation {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(sample::Open::new(events, VALIDATED).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => {
                self.0 = None;
                events.exit();
            }
            (WindowEvent::RedrawRequested, Some(open)) => {
                open.draw().unwrap();
                open.window.request_redraw();
            }
            _ => {}
        }
    }
}

#[test]
#[ignore = "another test runs it, under sway"]
fn animation_until_closed() {
    events().run_app(&mut Animation(None)).unwrap();
}

#[test]
#[ignore = "another test runs it, under Xvfb"]
fn sample_on_a_display() {
    let app = std::thread::spawn(|| sample::run(events(), VALIDATED).unwrap().close().unwrap());
    let window = String::from_utf8(run("xdotool search --sync --onlyvisible --name ^Antumbra$")).unwrap();
    let window = window.trim();
    for size in [UVec2::new(240, 160), UVec2::new(333, 301)] {
        run(&format!("xdotool windowsize --sync {window} {} {}", size.x, size.y));
        let deadline = Instant::now() + Duration::from_secs(120);
        let screenshot = || run(&format!("import -silent -window {window} -depth 8 rgba:-")).as_chunks().0.to_vec();
        while !shows_the_shadow(&Picture { size, pixels: screenshot() }) {
            assert!(Instant::now() < deadline && !app.is_finished(), "the window of {size} never showed the scene");
            std::thread::sleep(Duration::from_millis(200));
        }
    }
    run(&format!("xdotool windowfocus --sync {window} key Escape"));
    app.join().unwrap();
}

#[test]
#[ignore = "another test runs it, under Xvfb"]
fn swapchain_on_a_display() {
    let events = events();
    #[expect(deprecated, reason = "no events are needed")]
    let window = Arc::new(events.create_window(Window::default_attributes()).unwrap());
    let mut swapchain = Swapchain::new(Arc::clone(&window), VALIDATED).unwrap();
    let (gpu, size) = (swapchain.gpu().clone(), UVec2::new(800, 600));
    let draw = |swapchain: &mut Swapchain, size| swapchain.draw(size, |_, target| Ok(target.size())).unwrap();
    assert_eq!((draw(&mut swapchain, UVec2::ZERO), swapchain.is_stale()), (None, false));
    for _ in 0..8 {
        assert_eq!(draw(&mut swapchain, size), Some(size));
        assert!(matches!(swapchain.draw(size, |_, _| Err::<(), _>(Error::NoFrame)), Err(Error::NoFrame)));
    }
    assert_eq!(draw(&mut swapchain, size), Some(size));
    for _ in 0..4 {
        let fail = || swapchain.draw(size, |_, _| -> antumbra::Result<()> { panic!("the host has a bug") });
        assert!(catch_unwind(AssertUnwindSafe(fail)).is_err());
        assert_eq!(draw(&mut swapchain, size), Some(size));
    }
    validated(|other| {
        let (mut host, mut renderer) = (Host::new(&handles(other))?, Renderer::new(other)?);
        let mut view = renderer.view();
        let foreign = swapchain.draw(size, |frame, _| renderer.record(frame, &mut view, &scene(), &settings()));
        assert!(matches!(foreign, Err(Error::OtherDevice("renderer"))));
        let mut lend = |target: &_| host.frame(|frame, _| Ok(frame.overlay(target, None, |_| ()))).unwrap();
        assert!(matches!(swapchain.draw(size, |_, target| Ok(lend(target)))?, Some(Err(Error::OtherDevice("image")))));
        Ok(())
    });
    // The caller has not heard of this, so only the driver can tell.
    run(&format!("xdotool windowsize --sync {} 300 200", u64::from(window.id())));
    assert!((0..100).any(|_| draw(&mut swapchain, size) == Some(UVec2::new(300, 200))));
    swapchain.wait().unwrap();
    assert!(swapchain.poll().unwrap());
    drop(swapchain);
    gpu.close().unwrap();
}
