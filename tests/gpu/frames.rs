//! Submitting frames, and frames that are empty, odd or refused.

use antumbra::glam::{DVec3, UVec2, Vec3};
use antumbra::scene::{Light, Scene};
use antumbra::shadow::ShadowSettings;
use antumbra::{DebugView, Error, Settings};

use crate::fixtures::*;

#[test]
fn an_empty_scene_shows_its_ambient_light() {
    let (mut rig, mut scene) = (Rig::new(), Scene::new());
    assert!(rig.mask(&scene).iter().all(|&visibility| visibility == 1.0));
    scene.add_light(Light::point(DVec3::NEG_Z, 1.0)).unwrap();
    assert!(rig.luminance(&scene).iter().all(|&pixel| pixel == Vec3::ZERO));
    scene.set_ambient(Vec3::X).unwrap();
    assert!(rig.luminance(&scene).iter().all(|&pixel| pixel == Vec3::X));
    assert_eq!(rig.render(&scene).faces_drawn, 0);
}

#[test]
fn the_size_may_change_to_anything_between_frames() {
    let (mut rig, mut scene) = (Rig::new(), Base::new(Kind::Point).scene);
    scene.look(DVec3::new(-1.0, 2.0, 0.0), DVec3::NEG_X);
    for size in [(1, 1), (131, 77), (1, 41), (301, 1)].map(UVec2::from) {
        rig.settings.size = size;
        assert_eq!(centre(&rig.mask(&scene)), 0.0, "{size}");
        for view in [DebugView::Penumbra, DebugView::Atlas, DebugView::Tiles] {
            assert_eq!(rig.offscreen.debug_view(view, None).unwrap().size, size);
        }
    }
}

#[test]
fn bad_settings_are_refused_and_the_renderer_works_afterwards() {
    let (mut rig, scene) = (Rig::new(), Base::new(Kind::Point).scene);
    assert!(matches!(rig.offscreen.display(), Err(Error::NoFrame)));
    let (expected, good) = (rig.mask(&scene), rig.settings);
    let mut causes = Vec::new();
    for bad in [
        Settings { size: UVec2::new(0, 8), ..good },
        Settings { size: UVec2::MAX, ..good },
        Settings { exposure: Some(0.0), ..good },
        Settings { exposure: Some(f32::NAN), ..good },
        Settings { shadows: ShadowSettings { budget_mib: Some(0), ..good.shadows }, ..good },
        Settings { shadows: ShadowSettings { mask_share: Some(0.95), ..good.shadows }, ..good },
        Settings { shadows: ShadowSettings { mask_share: Some(f32::NAN), ..good.shadows }, ..good },
    ] {
        let Err(Error::Limit(cause)) = rig.offscreen.render(&scene, &bad) else { panic!("{bad:?}") };
        causes.push(cause);
        assert!(matches!(rig.offscreen.luminance(), Err(Error::NoFrame)), "{bad:?}");
        assert_eq!(worst(&rig.mask(&scene), &expected), 0.0, "{bad:?}");
    }
    use antumbra::Limit::{BudgetForPicture, Exposure, ImageSize, MaskShare};
    let are_typed = matches!(
        causes[..],
        [
            ImageSize { .. },
            ImageSize { .. },
            Exposure,
            Exposure,
            BudgetForPicture { budget_mib: 0, .. },
            MaskShare,
            MaskShare
        ]
    );
    assert!(are_typed, "{causes:?}");
}

#[test]
fn frames_in_flight_match_frames_that_are_waited_for() {
    let (mut rig, mut waiting, mut demo) = (Rig::new(), Rig::new(), hall(4, false));
    let mut earlier = None;
    for frame in 0..6 {
        demo.pose(f64::from(frame) / 10.0);
        assert_eq!(rig.offscreen.submit(&demo.scene, &rig.settings).unwrap().map(|stats| stats.shadows), earlier);
        earlier = Some(waiting.render(&demo.scene));
    }
    assert_eq!(rig.offscreen.finish().unwrap().map(|stats| stats.shadows), earlier);
    assert!(rig.offscreen.finish().unwrap().is_none());
    assert!(rig.offscreen.display().unwrap() == waiting.offscreen.display().unwrap());
    // Dropping a renderer must wait for this one.
    rig.offscreen.submit(&demo.scene, &rig.settings).unwrap();
}
