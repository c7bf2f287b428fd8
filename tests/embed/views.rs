//! Several views of one scene, and the shadow system's three steps.

use antumbra::ash::vk::Format;
use antumbra::glam::{DAffine3, DVec3, UVec2, Vec3, dvec3};
use antumbra::gpu::{Frame, Image};
use antumbra::scene::{Camera, Instance, Light, Mesh};
use antumbra::shadow::{Receivers, ShadowSystem};
use antumbra::{Assets, DebugView, Error, Renderer, Settings, Show, shapes};
use fastrand::Rng;

use crate::support::*;

/// In sRGB codes.
fn mean_difference(a: &Rgba, b: &Rgba) -> f64 {
    let pairs = a.pixels.as_flattened().iter().zip(b.pixels.as_flattened());
    pairs.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * a.pixels.len()) as f64
}

#[test]
fn views_share_uploads_and_the_faces_that_suit_them_all() {
    validated(|gpu| {
        let (mut host, scene) = (Host::new(&handles(gpu))?, scene());
        let mut renderer = Renderer::new(&host.gpu)?;
        // More passes than one pool of timestamps holds.
        let mut views = [(); 8].map(|()| renderer.view());
        let mut record = |frame: &mut Frame, _| -> Result<Vec<_>> {
            views.iter_mut().map(|view| Ok(renderer.record(frame, view, &scene, &settings())?)).collect()
        };
        for is_first in [true, false] {
            for (index, stats) in host.frame(&mut record)?.iter().map(|stats| stats.take().unwrap()).enumerate() {
                let count = |name| stats.passes.iter().filter(|pass| pass.name == name).count();
                assert_eq!([count("upload"), count("gbuffer")], [usize::from(is_first && index == 0), 1]);
                assert_eq!(stats.shadows.faces_drawn > 0, is_first && index == 0);
            }
        }
        assert_eq!(views[7].atlas()?, views[0].atlas()?);
        Ok(())
    });
}

/// The budget is small, so the views compete for the atlas. The penumbra view reads the atlas anew each time.
#[test]
fn whatever_other_views_do_each_keeps_its_own_picture_and_mask() {
    validated(|gpu| {
        let (mut host, mut scene, mut rng) = (Host::new(&handles(gpu))?, scene(), Rng::with_seed(1));
        scene.add_light(Light { radius_m: 0.1, ..Light::point(dvec3(-2.0, 2.0, 1.0), 10.0) })?;
        scene.add_light(Light::directional(Vec3::new(0.3, -1.0, 0.5), 2.0))?;
        let (mut renderer, cube) = (Renderer::new(&host.gpu)?, scene.instances().last().unwrap().0);
        let (mut views, lamp) = ([(); 3].map(|()| renderer.view()), scene.lights().next().unwrap().0);
        let (mut cameras, penumbra) = ([*scene.camera(); 3], Show::Debug(DebugView::Penumbra, None));
        for step in 0..16 {
            let mut within = |reach: f64| dvec3(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 2.0 * reach;
            let (nudge, target) = (within(0.1), within(1.5));
            let eye = target + (within(1.0) + DVec3::Y) * [0.5, 4.0][step % 2] + DVec3::Y;
            match step % 4 {
                0 => scene.edit_instance(cube, |cube| cube.world_from_object.translation += nudge)?,
                1 => scene.edit_light(lamp, |lamp| lamp.position += nudge)?,
                _ => cameras[rng.usize(..3)] = Camera::looking_at(eye, target),
            }
            let shots = host.frame(|frame, _| {
                let mut shots = Vec::new();
                for (view, camera) in views.iter_mut().zip(cameras) {
                    view.set_camera(Some(camera))?;
                    renderer.record(frame, view, &scene, &settings())?;
                    shots.push(vec![
                        renderer.screenshot(frame, view, Show::Lit)?,
                        renderer.screenshot(frame, view, penumbra)?,
                    ]);
                }
                for (view, shots) in views.iter().zip(&mut shots) {
                    shots.push(renderer.screenshot(frame, view, penumbra)?);
                }
                Ok(shots)
            })?;
            let number = step % 3;
            let shots =
                Vec::from_iter(shots.iter().map(|shots| Vec::from_iter(shots.iter().map(|shot| shot.take().unwrap()))));
            assert!(shots.iter().all(|shots| shots[1] == shots[2]), "step {step}: another view changed a mask");
            scene.set_camera(cameras[number])?;
            let miss = mean_difference(&shots[number][0], &reference(gpu, &scene, &settings())?);
            assert!(miss < 0.5, "step {step}: {miss} codes from the picture of a view alone");
        }
        Ok(())
    });
}

/// No frame has finished when the door opens, so nothing that the device counts can have come back.
#[test]
fn a_door_that_opens_with_three_frames_in_flight_lets_the_light_and_its_shadows_in() {
    validated(|gpu| {
        let (mut host, mut scene) = (Host::new(&handles(gpu))?, scene());
        let (expected, material) = (reference(gpu, &scene, &settings())?, scene.instances().next().unwrap().1.material);
        let lamp = scene.lights().next().unwrap().1.position;
        let mesh = scene.add_mesh(Mesh::new(shapes::cuboid(Vec3::new(0.4, 0.4, 0.4)))?);
        let door = scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(lamp)))?;
        let mut renderer = Renderer::new(&host.gpu)?;
        let mut view = renderer.view();
        let [shut, open] = host.frame(|frame, _| {
            (0..3).try_for_each(|_| renderer.record(frame, &mut view, &scene, &settings()).map(drop))?;
            let shut = renderer.screenshot(frame, &view, Show::Lit)?;
            scene.edit_instance(door, |door| door.visible = false)?;
            renderer.record(frame, &mut view, &scene, &settings())?;
            Ok([shut, renderer.screenshot(frame, &view, Show::Lit)?])
        })?;
        assert!(!shows_the_shadow(&shut.take().unwrap()));
        assert!(mean_difference(&open.take().unwrap(), &expected) < 0.1);
        Ok(())
    });
}

#[test]
fn a_plan_says_what_is_drawn_and_its_steps_go_in_order() {
    validated(|gpu| {
        let (mut host, mut scene) = (Host::new(&handles(gpu))?, scene());
        let (mut shadows, mut casters) = (ShadowSystem::new(&host.gpu)?, Assets::for_casters());
        // SAFETY: the host keeps the image, in the layouts that it states.
        let depth = unsafe { Image::from_host(host.image(SIZE, Format::D32_SFLOAT)?) };
        let (viewpoint, bounds, Settings { shadows: settings, .. }) =
            (scene.camera().viewpoint(SIZE), [scene.bounds()], settings());
        let receivers = Receivers { viewpoint, depth: &depth, normals: None, bounds: &bounds };
        let lamp = scene.lights().next().unwrap().0;
        let (jobs, stats) = host.frame(|frame, _| {
            let plan = shadows.plan(&scene, &viewpoint, &bounds, &settings)?;
            assert!(matches!(shadows.resolve(frame, plan, &receivers), Err(Error::Host(_))), "it was not drawn");
            let mut plan = shadows.plan(&scene, &viewpoint, &bounds, &settings)?;
            scene.edit_light(lamp, |lamp| lamp.position.y += 0.1)?;
            let world = casters.update(frame, &scene)?;
            assert!(matches!(shadows.draw(frame, world, &mut plan), Err(Error::Host(_))), "the scene changed");

            let mut plan = shadows.plan(&scene, &viewpoint, &bounds, &settings)?;
            assert!(matches!(shadows.share().draw(frame, world, &mut plan), Err(Error::Host(_))), "it is another's");
            shadows.draw(frame, world, &mut plan)?;
            let jobs = plan.jobs().to_vec();
            Ok((jobs, shadows.resolve(frame, plan, &receivers)?.1))
        })?;
        let ([light], (_, placed)) = (&jobs[..], shadows.layout()?) else { panic!("there is one light") };
        assert_eq!((light.light, light.faces.len() as u64), (lamp, stats.take().unwrap().faces_drawn));
        assert!(
            light
                .faces
                .iter()
                .all(|job| job.clears && job.changed() == (job.region.origin, UVec2::splat(job.region.size)))
        );
        assert!(light.faces.iter().map(|job| light.placed(job)).eq(placed[0].faces.iter().copied()));
        assert!(shadows.plan(&scene, &viewpoint, &bounds, &settings)?.jobs().is_empty());
        Ok(())
    });
}
