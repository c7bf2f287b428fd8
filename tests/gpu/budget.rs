//! Memory stays within its budget, and pressure costs only resolution.

use antumbra::glam::{DVec3, UVec2, dvec3};
use antumbra::scene::Light;
use antumbra::shadow::ShadowSettings;

use crate::fixtures::*;

#[test]
fn every_layout_passes_verify_and_fits_its_budget() {
    let (mut rig, mut demo, mut rng) = (Rig::new(), hall(24, false), fastrand::Rng::with_seed(1));
    let bounds = demo.scene.bounds();
    let mut inside = || bounds.centre() + bounds.half() * (dvec3(rng.f64(), rng.f64(), rng.f64()) * 1.6 - 0.8);
    for budget_mib in [1, 3, 20] {
        rig.settings.shadows.budget_mib = Some(budget_mib);
        for _ in 0..5 {
            demo.scene.look(inside(), inside());
            let (stats, (layout, lights)) = (rig.render(&demo.scene), rig.offscreen.atlas());
            layout.verify().unwrap();
            assert!(stats.memory_bytes <= u64::from(budget_mib) << 20, "{budget_mib} MiB: {stats:?}");
            assert_eq!(lights.iter().filter(|light| !light.faces.is_empty()).count() as u64, stats.shadowed_lights);
        }
    }
}

#[test]
fn full_hd_with_256_lights_takes_at_most_320_mib() {
    let (mut rig, mut scene) = (Rig::sized(UVec2::new(1920, 1080)), floor());
    rig.settings.shadows = ShadowSettings::default();
    for at in 0..256 {
        let position = dvec3(f64::from(at % 16) - 7.5, 0.1, f64::from(at / 16) - 7.5);
        scene.add_light(Light { range_m: 0.2, ..Light::point(position, 1.0) }).unwrap();
    }
    scene.look_down(DVec3::Y, 60.0);
    let stats = rig.render(&scene);
    assert!(stats.shadowed_lights == 256 && stats.memory_bytes <= 320 << 20, "{stats:?}");
}

#[test]
fn memory_grows_with_need_and_shrinks_again_without_changing_a_shadow() {
    let (mut rig, mut base) = (Rig::sized(UVec2::splat(64)), Base::new(Kind::Point));
    rig.settings.shadows = ShadowSettings::default();
    let (alone, expected) = (rig.render(&base.scene).memory_bytes, rig.last_mask(None));
    assert!(alone <= 8 << 20, "one light at 64×64 takes {alone} bytes");

    let lamp = |at| Light::point(dvec3(f64::from(at % 8) - 3.5, 1.5, f64::from(at / 8) - 3.5), 10.0);
    let added = Vec::from_iter((0..64).map(|at| base.scene.add_light(lamp(at)).unwrap()));
    rig.settings.size = UVec2::splat(256);
    rig.render(&base.scene);
    let crowded = rig.offscreen.atlas().0.size;
    rig.settings.size = UVec2::splat(64);
    added.into_iter().for_each(|id| _ = base.scene.remove_light(id).unwrap());
    rig.render(&base.scene);
    assert!((0..130).all(|_| rig.render(&base.scene).faces_drawn == 0) && rig.offscreen.atlas().0.size == crowded);

    for step_m in [0.1, -0.1] {
        base.edit_light(|light| light.position.x += step_m);
        assert!(rig.render(&base.scene).memory_bytes <= 2 * alone);
    }
    assert!(4 * rig.offscreen.atlas().0.size.element_product() <= crowded.element_product());
    Limits::default().same("the mask", &rig.last_mask(None), &expected);
}

#[test]
fn an_animation_allocates_no_more_as_it_repeats() {
    let (mut rig, mut demo) = (Rig::sized(UVec2::new(64, 48)), hall(4, true));
    let peaks = [(); 3].map(|()| {
        let frame = |frame| {
            demo.pose(f64::from(frame));
            rig.render(&demo.scene);
            rig.gpu().allocated_bytes()
        };
        (0..4).map(frame).max()
    });
    assert!(peaks[2] <= peaks[1], "{peaks:?}");
}

#[test]
fn a_full_atlas_drops_resolution_keeps_every_shadow_and_recovers() {
    let (size, mut limits) = (UVec2::splat(192), Limits::default());
    for kind in Kind::BOTH {
        let (mut rig, mut ample, mut scene) = (Rig::sized(size), Rig::sized(size), floor());
        rig.settings.shadows.budget_mib = Some(2);
        let posts = Vec::from_iter((0..64).map(|at| dvec3(f64::from(at % 8), 0.0, f64::from(at / 8)) * 4.0));
        scene.put(cube(40.0), dvec3(14.0, -19.99, 14.0));
        for &at in &posts {
            scene.put(cube(0.7), at.with_y(1.0));
            scene.add_light(Light { range_m: 3.5, ..kind.light(at.with_y(2.5), at, 0.05) }).unwrap();
        }
        let mut texels = Vec::new();
        for height_m in [4.0, 12.0, 32.0, 12.0, 4.0] {
            scene.look_down(dvec3(height_m / 2.0 - 2.0, 0.5, height_m / 2.0 - 2.0), height_m);
            let (tight, roomy) = (rig.render(&scene), ample.render(&scene));
            assert_eq!(tight.shadowed_lights, roomy.shadowed_lights);
            let (mask, what) = (rig.last_mask(None), format!("{kind:?}, a view of {height_m} m"));
            let under_post = |ground: DVec3| posts.iter().any(|post| post.distance(ground) < 0.3);
            assert!(ground_at(&scene, size).zip(&mask).all(|(at, &seen)| seen < 0.05 || !under_post(at)), "{what}");
            let kept = (1.0 - mean(&mask)) / (1.0 - mean(&ample.last_mask(None)));
            limits.at_most(format!("{what}, % change in the amount of shadow"), 100.0 * (kept - 1.0).abs(), 25.0);
            let first_light = rig.offscreen.atlas().1.into_iter().find(|light| light.id == 0).unwrap();
            texels.push((first_light.faces.iter().map(|face| face.region.size).max(), rig.texels(), ample.texels()));
        }
        assert!(texels.iter().any(|(_, tight, roomy)| tight < roomy), "no pressure: {texels:?}");
        assert!(texels[2].0 < texels[0].0 && texels[4].0 >= texels[0].0.map(|side| side * 2 / 3), "{texels:?}");
    }
}
