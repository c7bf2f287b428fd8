//! Drives the `window` sample on a display of its own.

#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "../../samples/window.rs"]
mod sample;
#[path = "../common/sway.rs"]
mod sway;

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use antumbra::glam::UVec2;
use antumbra::gpu::Swapchain;
use antumbra::{Error, Picture};
use sway::{Sway, patiently};
use winit::event_loop::EventLoop;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::Window;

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
fn a_swapchain_survives_minimising_staleness_and_a_failed_frame() {
    under_xvfb("window::swapchain_on_a_display");
}

#[test]
fn on_wayland_the_sample_draws_again_and_closes_after_it_was_resized_unseen() {
    let sway = Sway::new("240x160");
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "window::sample_until_closed"]).stdout(Stdio::piped());
    // It ends with the compositor, if the test fails first.
    let mut sample = sway.host(&mut command).spawn().unwrap();
    let shows = |size: UVec2| {
        let look = || Picture { size, pixels: sway.screenshot().into_rgba8().as_chunks().0.to_vec() };
        let is_whole = |shot: &Rgba| shot.pixels.len() == size.element_product() as usize;
        patiently(|| Some(look()).filter(|shot| is_whole(shot) && shows_the_shadow(shot))).is_some()
    };
    // Each change of size asks the sample for a frame. Nothing tells when it has heard of one, so it is given time.
    let resize_unseen = |sizes: [&str; 3]| {
        sway.run("workspace 2");
        for size in sizes {
            sway.run(&format!("output * mode {size}"));
            std::thread::sleep(Duration::from_millis(500));
        }
    };
    assert!(shows(UVec2::new(240, 160)));
    resize_unseen(["200x200", "300x200", "320x300"]);
    sway.run("workspace 1");
    assert!(shows(UVec2::new(320, 300)));
    resize_unseen(["200x200", "300x200", "240x160"]);
    sway.run("[title=^Antumbra] kill");
    let has_ended = patiently(|| sample.try_wait().unwrap()).is_some();
    _ = sample.kill();
    let text = String::from_utf8(sample.wait_with_output().unwrap().stdout).unwrap();
    assert!(has_ended && text.contains("1 passed"), "{text}");
}

#[test]
#[ignore = "another test runs it, under sway"]
fn sample_until_closed() {
    sample::run(events(), VALIDATED).unwrap().close().unwrap();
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
    // The caller has not heard of this, so only the driver can tell.
    run(&format!("xdotool windowsize --sync {} 300 200", u64::from(window.id())));
    assert!((0..100).any(|_| draw(&mut swapchain, size) == Some(UVec2::new(300, 200))));
    swapchain.wait().unwrap();
    assert!(swapchain.poll().unwrap());
    drop(swapchain);
    gpu.close().unwrap();
}
