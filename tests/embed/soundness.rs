//! Mistakes that safe code can make, each of which must be an error and never reach the driver.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use antumbra::ash::vk::{Format, Handle};
use antumbra::glam::{DVec3, UVec2};
use antumbra::gpu::{Frame, Image};
use antumbra::scene::Scene;
use antumbra::shadow::{Receivers, ShadowSystem};
use antumbra::{Aabb, Assets, Error, Offscreen, Renderer, Result as Outcome, Show};

use crate::support::*;

fn lend(host: &mut Host, format: Format) -> Result<Image> {
    let image = host.image(SIZE, format)?;
    // SAFETY: the host keeps its images, in the layout that it states.
    Ok(unsafe { Image::from_host(image) })
}

fn receivers<'a>(scene: &Scene, depth: &'a Image, bounds: &'a [Aabb]) -> Receivers<'a> {
    Receivers { viewpoint: scene.camera().viewpoint(SIZE), depth, normals: None, bounds }
}

#[track_caller]
fn assert_foreign<T>(outcome: Outcome<T>, object: &str) {
    let error = outcome.err();
    assert!(matches!(error, Some(Error::OtherDevice(named)) if named == object), "{error:?}");
}

#[test]
fn a_renderer_and_its_view_refuse_a_frame_of_another_device() {
    validated(|first| {
        validated(|second| {
            let (mut home, mut away, scene) = (Host::new(&handles(first))?, Host::new(&handles(second))?, scene());
            let (mut renderer, mut local) = (Renderer::new(&home.gpu)?, Renderer::new(&away.gpu)?);
            let (mut view, target) = (renderer.view(), lend(&mut away, Format::R8G8B8A8_UNORM)?);
            let depth = home.frame(|frame, _| {
                renderer.record(frame, &mut view, &scene, &settings())?;
                Ok(view.depth(frame)?)
            })?;
            away.frame(|frame, _| {
                assert_foreign(frame.overlay(&target, Some(depth), |_| ()), "image");
                Ok(())
            })?;
            away.frame(|frame, _| {
                assert_foreign(renderer.assets().upload_batch(frame, &scene), "uploaded scene");
                assert_foreign(view.depth(frame), "view");
                for (renderer, object) in [(&mut renderer, "renderer"), (&mut local, "view")] {
                    assert_foreign(renderer.record(frame, &mut view, &scene, &settings()), object);
                    assert_foreign(renderer.present(frame, &view, Show::Lit, &target, UVec2::ZERO), object);
                    assert_foreign(renderer.screenshot(frame, &view, Show::Lit), object);
                    assert_foreign(renderer.pick(frame, &view, &scene, UVec2::ZERO), object);
                }
                Ok(())
            })?;
            // The view still has its picture.
            let picture = home.frame(|frame, _| Ok(renderer.screenshot(frame, &view, Show::Lit)?))?;
            assert!(shows_the_shadow(&picture.take().unwrap()));
            Ok(())
        });
        Ok(())
    });
}

#[test]
fn a_shadow_system_its_mask_and_its_casters_refuse_a_frame_of_another_device() {
    validated(|first| {
        validated(|second| {
            let (mut home, mut away, scene) = (Host::new(&handles(first))?, Host::new(&handles(second))?, scene());
            let depths = [lend(&mut home, Format::D32_SFLOAT)?, lend(&mut away, Format::D32_SFLOAT)?];
            let (mut shadows, mut local) = (ShadowSystem::new(&home.gpu)?, ShadowSystem::new(&away.gpu)?);
            let (mut casters, settings) = (Assets::for_casters(), settings().shadows);
            let world = home.frame(|frame, _| {
                let world = casters.update(frame, &scene)?;
                shadows.record(frame, world, &receivers(&scene, &depths[0], &[]), &settings)?;
                Ok(world)
            })?;
            away.frame(|frame, _| {
                let receivers = receivers(&scene, &depths[1], &[]);
                assert_foreign(shadows.record(frame, world, &receivers, &settings), "shadow system");
                assert_foreign(local.record(frame, world, &receivers, &settings), "uploaded scene");
                assert_foreign(shadows.mask()?.descriptor_set(frame), "mask");
                Ok(())
            })?;
            away.frame(|frame, _| {
                assert_foreign(casters.update(frame, &scene), "uploaded scene");
                Ok(())
            })
        });
        Ok(())
    });
}

#[test]
fn an_abandoned_upload_and_endless_bounds_are_refused() {
    validated(|gpu| {
        let (mut host, scene, mut casters) = (Host::new(&handles(gpu))?, scene(), Assets::for_casters());
        let (depth, mut shadows, mut kept) =
            (lend(&mut host, Format::D32_SFLOAT)?, ShadowSystem::new(&host.gpu)?, None);
        let abandoned = host.frame(|frame, _| -> Result<()> {
            kept = Some(Assets::update(&mut casters, frame, &scene)?);
            Err("the host changed its mind".into())
        });
        assert!(abandoned.is_err());
        let mut refusal = |frame: &mut Frame, world, bounds| {
            let recorded = shadows.record(frame, world, &receivers(&scene, &depth, &[bounds]), &settings().shadows);
            recorded.err().unwrap().to_string()
        };
        let mut fresh = Assets::for_casters();
        host.frame(|frame, _| {
            assert!(refusal(frame, kept.unwrap(), scene.bounds()).contains("abandoned"));
            let world = fresh.update(frame, &scene)?;
            assert!(refusal(frame, world, Aabb::around(DVec3::ZERO, DVec3::MAX)).contains("1e16"));
            Ok(())
        })
    });
}

#[test]
fn the_masks_descriptor_set_lasts_until_the_next_recording() {
    validated(|gpu| {
        let (mut host, scene, mut casters) = (Host::new(&handles(gpu))?, scene(), Assets::for_casters());
        let (depth, mut shadows) = (lend(&mut host, Format::D32_SFLOAT)?, ShadowSystem::new(&host.gpu)?);
        let set = host.frame(|frame, _| {
            let (world, receivers) = (casters.update(frame, &scene)?, receivers(&scene, &depth, &[]));
            Ok(shadows.record(frame, world, &receivers, &settings().shadows)?.0.descriptor_set(frame)?)
        })?;
        assert!(!set.is_null());
        let (device, sets) = (host.device.clone(), [shadows.descriptor_set_layout()]);
        let info = antumbra::ash::vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        // SAFETY: the set layout is alive, and the host destroys this after its last frame.
        let layout = unsafe { device.create_pipeline_layout(&info, None) }?;
        host.on_drop(move |device| unsafe { device.destroy_pipeline_layout(layout, None) });
        // The host's one slot is begun again, which frees the sets of its last frame.
        for _ in 0..2 {
            host.frame(|_, commands| {
                let point = antumbra::ash::vk::PipelineBindPoint::COMPUTE;
                // SAFETY: this is the promise under test, which the validation layer holds it to.
                unsafe { device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]) };
                Ok(())
            })?;
        }
        Ok(gpu.check()?)
    });
}

#[test]
fn a_frame_goes_on_after_an_overlay_panics() {
    validated(|gpu| {
        let (mut host, scene) = (Host::new(&handles(gpu))?, scene());
        let (mut renderer, target) = (Renderer::new(&host.gpu)?, lend(&mut host, Format::R8G8B8A8_UNORM)?);
        let mut view = renderer.view();
        let picture = host.frame(|frame, _| {
            let overlay = || frame.overlay(&target, None, |_| panic!("the interface has a bug"));
            assert!(catch_unwind(AssertUnwindSafe(overlay)).is_err());
            renderer.record(frame, &mut view, &scene, &settings())?;
            Ok(renderer.screenshot(frame, &view, Show::Lit)?)
        })?;
        assert!(shows_the_shadow(&picture.take().unwrap()));
        Ok(())
    });
}

#[test]
fn drawing_starts_no_thread_pool() {
    let arguments = ["--ignored", "--exact", "soundness::drawing_in_a_process_of_its_own"];
    let output = Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

#[test]
#[ignore = "another test runs it, since a process has only one global thread pool"]
fn drawing_in_a_process_of_its_own() {
    validated(|gpu| {
        // A scene without lights has the neutral environment, which the frame has to make.
        let mut offscreen = Offscreen::new(gpu)?;
        for scene in [Scene::new(), scene()] {
            offscreen.render(&scene, &settings())?;
        }
        Ok(rayon::ThreadPoolBuilder::new().build_global()?)
    });
}
