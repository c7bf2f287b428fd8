//! What the library asks of a driver, and what it does when the driver fails.

mod out_of_memory;
mod planted_fault;
mod spy;

use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec4};

use super::adapter::Adapter;
use super::instance::Instance;
use super::{FrameSlot, Gpu, GpuOptions, Handles, HostDevice, Queue};
use crate::demo::{Demo, Hall};
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::shadow::ShadowSettings;
use crate::{DebugView, Offscreen, Renderer, Settings, Show};
use spy::Call;

const VALIDATED: GpuOptions = GpuOptions { validate: true, device: None };

fn scene() -> (Scene, Settings) {
    let shadows = ShadowSettings { budget_mib: Some(4), ..ShadowSettings::default() };
    let scene = Demo::hall(Hall { lights: 1, instances: None, moving_lights: false }).scene;
    (scene, Settings { size: UVec2::new(32, 18), shadows, ..Settings::default() })
}

#[test]
fn on_a_hosts_device_it_uses_the_hosts_pipeline_cache_and_never_submits_or_waits() -> Result<()> {
    let (host, (scene, settings)) = (Gpu::new(VALIDATED)?, scene());
    let cache = *host.pipeline_cache();
    // SAFETY: `host` is closed last.
    let guest = unsafe {
        let handles = Handles { device: spy::on(host.raw()), ..host.handles() };
        Gpu::from_host(HostDevice { handles, allocator: None, pipeline_cache: Some(cache), debug_utils: true })
    }?;
    {
        let (mut queue, mut slot, mut renderer) = (Queue::new(&host)?, FrameSlot::new(&guest)?, Renderer::new(&guest)?);
        let mut view = renderer.view();
        let answers = queue.submit(|hosts| {
            // SAFETY: the host submits the command buffer, and waits for it below.
            let mut frame = unsafe { slot.begin(hosts.commands.raw) }?;
            renderer.record(&mut frame, &mut view, &scene, &settings)?;
            let picture = renderer.screenshot(&mut frame, &view, Show::Debug(DebugView::Shadow, None))?;
            let hit = renderer.pick(&mut frame, &view, &scene, settings.size / 2)?;
            frame.submitted();
            Ok((picture, hit))
        })?;
        queue.wait()?;
        // SAFETY: the frame has finished.
        unsafe { slot.finish() }?;
        assert!(answers.0.take().is_some() && answers.1.take().is_some());
    }
    guest.close()?;

    let (calls, expected) = (spy::calls(), [Call::ComputePipeline(cache), Call::GraphicsPipeline(cache)]);
    assert!(expected.iter().all(|call| calls.contains(call)), "{calls:?}");
    assert!(calls.iter().all(|call| expected.contains(call) || *call == Call::ReadTimes), "{calls:?}");
    // Validation would report this if the library had destroyed the cache.
    host.save_pipelines()?;
    host.close()
}

#[test]
fn losing_the_device_at_each_call_in_turn_gives_an_error_and_leaks_nothing() -> Result<()> {
    let instance = Instance::new(true, &[])?;
    let adapter = Adapter::choose(&instance, None, None)?;
    let device = spy::on(&adapter.open(&instance, false)?);
    let (gpu, (scene, settings)) = (Gpu::assemble(Arc::new(instance), adapter, device, None)?, scene());
    let draw = |offscreen: &mut Offscreen| {
        offscreen.submit(&scene, &settings)?;
        offscreen.render(&scene, &settings)?;
        offscreen.display().map(drop)
    };
    let mut first_to_fail = Vec::new();
    for allowed in 0.. {
        let mut offscreen = Offscreen::new(&gpu)?;
        spy::lose_device(allowed);
        let outcome = draw(&mut offscreen);
        if outcome.is_ok() {
            break;
        }
        first_to_fail.extend(spy::calls().pop());
        // A program that carries on is told again.
        for outcome in [outcome, draw(&mut offscreen)] {
            assert!(matches!(outcome, Err(Error::Vulkan { source: vk::Result::ERROR_DEVICE_LOST, .. })), "{outcome:?}");
        }
        drop(offscreen);
        assert_eq!(gpu.allocated_bytes(), 0);
    }
    assert!([Call::Submit, Call::Wait, Call::ReadTimes].iter().all(|call| first_to_fail.contains(call)));
    gpu.close()
}

#[test]
fn workgroups_sized_for_any_subgroup_give_the_same_picture() -> Result<()> {
    let (scene, settings) = (Demo::lanterns().scene, Settings { size: UVec2::new(99, 61), ..scene().1 });
    let draw = |subgroup_size| {
        let instance = Instance::new(true, &[])?;
        let mut adapter = Adapter::choose(&instance, None, None)?;
        adapter.report.subgroup_size = subgroup_size;
        let device = adapter.open(&instance, false)?;
        let gpu = Gpu::assemble(Arc::new(instance), adapter, device, None)?;
        let mut offscreen = Offscreen::new(&gpu)?;
        assert!(offscreen.render(&scene, &settings)?.shadows.tiles_filtered > 0);
        let pixels = offscreen.luminance()?.pixels;
        drop(offscreen);
        gpu.close().map(|()| pixels)
    };
    let expected = draw(8)?;
    for subgroup_size in [32, 128] {
        let close = |(found, expected): (&Vec4, &Vec4)| found.abs_diff_eq(*expected, 1e-3 * expected.max_element());
        assert!(draw(subgroup_size)?.iter().zip(&expected).all(close), "{subgroup_size}");
    }
    Ok(())
}
