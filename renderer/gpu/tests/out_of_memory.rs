//! What the library does when device memory runs out.

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};

use super::VALIDATED;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::lock::lock;
use crate::scene::{Camera, Instance, Light, Material, Mesh, Scene};
use crate::shadow::ShadowSettings;
use crate::{DebugView, Offscreen, Settings, shapes};

fn cube_on_floor() -> Scene {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::default()).unwrap();
    for (shape, height_m) in [(shapes::plane(Vec2::splat(8.0)), 0.0), (shapes::cuboid(Vec3::ONE), 0.5)] {
        let mesh = scene.add_mesh(Mesh::new(shape).unwrap());
        scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(DVec3::Y * height_m))).unwrap();
    }
    scene.add_light(Light::point(DVec3::new(2.0, 3.0, 0.0), 100.0)).unwrap();
    scene.set_camera(Camera::looking_at(DVec3::new(0.0, 3.0, 5.0), DVec3::ZERO)).unwrap();
    scene
}

#[test]
fn failing_each_allocation_in_turn_gives_an_error_and_leaks_nothing() -> Result<()> {
    let (gpu, scene) = (Gpu::new(VALIDATED)?, cube_on_floor());
    let shadows = ShadowSettings { budget_mib: Some(16), ..ShadowSettings::default() };
    let settings = Settings { size: UVec2::new(40, 30), shadows, ..Settings::default() };
    let draw = |offscreen: &mut Offscreen| {
        offscreen.render(&scene, &settings)?;
        offscreen.debug_view(DebugView::Shadow, None)?;
        offscreen.pick(&scene, settings.size / 2)?;
        offscreen.display()
    };
    let expected = draw(&mut Offscreen::new(&gpu)?)?;
    for allowed in 0.. {
        lock(&gpu.0.usage).until_failure = Some(allowed);
        match Offscreen::new(&gpu).map(|mut offscreen| (draw(&mut offscreen), offscreen)) {
            Ok((Ok(_), _)) => {
                assert!(allowed > 20, "only {allowed} allocations were tried");
                break;
            }
            Ok((Err(Error::Memory { .. }), mut offscreen)) => assert_eq!(draw(&mut offscreen)?, expected),
            Err(Error::Memory { .. }) => {}
            Err(other) | Ok((Err(other), _)) => return Err(other),
        }
        assert_eq!(gpu.allocated_bytes(), 0);
    }
    gpu.close()
}
