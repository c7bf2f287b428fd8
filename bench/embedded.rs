//! Times the same frames on the library's own device and on a host's, in turn: `cargo bench --bench embedded`.

#[path = "../samples/common/host.rs"]
pub mod host;

use std::time::Instant;

use antumbra::demo::{Demo, Hall};
use antumbra::gpu::{Gpu, GpuOptions, Handles};
use antumbra::{Offscreen, Renderer, Settings};
use host::{Host, Result};

const FRAMES: u32 = 31;

/// The median milliseconds for a frame, standalone and embedded.
fn race(handles: &Handles) -> Result<[f64; 2]> {
    let (mut demo, settings) =
        (Demo::hall(Hall { lights: 64, instances: None, moving_lights: false }), Settings::default());
    let (mut offscreen, mut host) = (Offscreen::new(&Gpu::new(GpuOptions::default())?)?, Host::new(handles)?);
    let mut renderer = Renderer::new(&host.gpu)?;
    let (mut view, mut times) = (renderer.view(), [Vec::new(), Vec::new()]);
    for frame in 0..FRAMES {
        demo.pose(f64::from(frame) / 60.0);
        let started = Instant::now();
        offscreen.render(&demo.scene, &settings)?;
        let between = Instant::now();
        host.frame(|frame, _| Ok(renderer.record(frame, &mut view, &demo.scene, &settings)?))?;
        times[0].push(between - started);
        times[1].push(between.elapsed());
    }
    Ok(times.map(|mut times| times.select_nth_unstable(FRAMES as usize / 2).1.as_secs_f64() * 1e3))
}

fn main() -> Result<()> {
    let [standalone, embedded] = host::with_device(race)?;
    println!("standalone {standalone:.2} ms, embedded {embedded:.2} ms, ratio {:.3}", embedded / standalone);
    Ok(())
}
