use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::irradiance::evaluate;
use super::map::{Map, directions};
use super::{Environment, prefilter};
use crate::scene::{Light, Scene};

fn all_directions(width: usize) -> impl Iterator<Item = Vec3> {
    (0..width / 2).flat_map(move |y| directions(width, y))
}

#[test]
fn uniform_surroundings_of_any_size_stay_uniform() {
    let color = Vec3::new(0.5, 2.0, 0.0);
    for (width, height, kept) in [(1, 1, 256), (300, 7, 512)] {
        let environment = Environment::new(width, height, vec![color; (width * height) as usize]).unwrap();
        assert_eq!((environment.size(), environment.levels().len()), (UVec2::new(kept, kept / 2), 6));
        for (level, texels) in environment.levels().iter().enumerate() {
            assert_eq!(texels.len() as u32, (environment.size() >> level as u32).element_product());
            assert!(texels.iter().all(|texel| texel.abs_diff_eq(color.extend(1.0), 1e-3)), "level {level}");
        }
        assert!(all_directions(16).all(|normal| evaluate(&environment.irradiance(), normal).abs_diff_eq(color, 2e-3)));
    }
}

#[test]
fn irradiance_of_smooth_surroundings_is_exact() {
    // The cosine lobe scales band 1 by 2/3 and band 2 by 1/4.
    let bands =
        |d: Vec3| (d, Vec3::new(d.x * d.y + d.z * d.z, d.y * d.z + d.x * d.x, d.x * d.z + d.y * d.y) - 1.0 / 3.0);
    let texels = all_directions(128).map(bands).map(|(first, second)| 2.0 + first + second);
    let coefficients = Environment::new(128, 64, texels.collect()).unwrap().irradiance();
    for normal in all_directions(16) {
        let (first, second) = bands(normal);
        assert!(evaluate(&coefficients, normal).abs_diff_eq(2.0 + first / 1.5 + second / 4.0, 5e-3), "{normal}");
    }
}

#[test]
fn a_small_sun_gives_the_lobe_and_no_negative_light() {
    for sun in [Vec3::new(0.6, 0.48, -0.64), Vec3::new(0.0, 0.96, 0.28)] {
        let (x, y) = (((0.5 + sun.x.atan2(-sun.z) / TAU) * 256.0) as usize % 256, (sun.y.acos() / PI * 128.0) as usize);
        let mut texels = vec![Vec3::ZERO; 256 * 128];
        texels[y * 256 + x] = Vec3::splat(1e5);
        let environment = Environment::new(256, 128, texels).unwrap();
        let grid = Map::from_rows(256, |_, _| ());
        let lux = 1e5 * grid.solid_angle(y);
        assert!(all_directions(200).all(|normal| evaluate(&environment.irradiance(), normal).x >= 0.0));
        assert!((0.9..1.1).contains(&(evaluate(&environment.irradiance(), sun).x * PI / lux)));

        let sun = directions(256, y).nth(x).unwrap();
        for level in 2..6 {
            let lobe = |cosine| prefilter::lobe(cosine, level as f32 / 5.0);
            let whole: f32 = (0..128).map(|y| lobe(grid.latitude(y).1) * grid.solid_angle(y) * 256.0).sum();
            for (texel, direction) in environment.levels()[level].iter().zip(all_directions(256 >> level)) {
                let (found, expected) = (texel.x * whole / lux, lobe(direction.dot(sun)));
                assert!(
                    (found - expected).abs() < 0.25 * expected + 0.1 * lobe(1.0),
                    "level {level}: {found}, {expected}"
                );
            }
        }
    }
}

#[test]
fn bad_images_are_refused() {
    for (width, texels) in [(0, vec![]), (2, vec![Vec3::ONE]), (1, vec![Vec3::NAN]), (1, vec![Vec3::NEG_X])] {
        assert!(Environment::new(width, 1, texels).is_err());
    }
}

#[test]
fn the_studio_lights_a_scene_until_it_has_a_light_or_a_choice() {
    let mut scene = Scene::new();
    let studio = Arc::clone(scene.environment().unwrap());
    assert!(studio.irradiance()[0].abs_diff_eq(Vec3::ONE, 0.05), "{studio:?}");
    let sun = scene.add_light(Light::directional(Vec3::NEG_Y, 1.0)).unwrap();
    assert!(scene.environment().is_none());
    scene.set_environment(Some(studio));
    assert!(scene.environment().is_some());
    scene.remove_light(sun).unwrap();
    scene.set_environment(None);
    assert!(scene.environment().is_none());
}
