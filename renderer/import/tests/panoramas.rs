//! Environments from `.hdr` and `.exr` files.

use glam::Vec3;
use image::{ImageFormat, Rgb32FImage};

use super::file::{encode, write};
use crate::import::{ImportError, load_environment};
use crate::scene::Environment;

const FORMATS: [ImageFormat; 2] = [ImageFormat::Hdr, ImageFormat::OpenExr];

/// A sky of one colour over black ground.
fn panorama(format: ImageFormat, sky: [f32; 3]) -> Vec<u8> {
    encode(&Rgb32FImage::from_fn(16, 8, |_, y| if y < 4 { sky } else { [0.0; 3] }.into()).into(), format)
}

fn open(bytes: &[u8]) -> Result<Environment, ImportError> {
    load_environment(write(tempfile::tempdir().unwrap().path(), "sky", bytes))
}

#[test]
fn both_formats_give_their_luminance_the_right_way_up() {
    for format in FORMATS {
        let [mean, upward, ..] = open(&panorama(format, [512.0, 64.0, 8.0])).unwrap().irradiance();
        assert!(mean.abs_diff_eq(Vec3::new(256.0, 32.0, 4.0), 0.1), "{format:?}: {mean}");
        assert!(upward.abs_diff_eq(mean, 5.0), "{format:?}: {upward}");
    }
}

#[test]
fn values_that_are_not_luminances_are_mended() {
    let environment = open(&panorama(ImageFormat::OpenExr, [f32::NAN, -1.0, f32::INFINITY])).unwrap();
    assert!(environment.levels()[0][0].truncate().abs_diff_eq(Vec3::Z * 65504.0, 1.0));
}

#[test]
fn truncation_and_great_claims_are_refused() {
    let refusal = |bytes: &[u8]| open(bytes).unwrap_err().to_string();
    for whole in FORMATS.map(|format| panorama(format, [1.0; 3])) {
        assert!((0..whole.len()).all(|length| refusal(&whole[..length]).contains("sky: ")));
    }
    let claiming = |side: u32, bytes: usize| {
        [format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n").into_bytes(), vec![0; bytes]].concat()
    };
    assert!(refusal(&claiming(60_000, 100)).contains("the limit is 16384 a side"));
    assert!(refusal(&claiming(16_384, 100)).contains("cannot hold"));
    assert!(refusal(&claiming(16_384, 300_000)).contains("would take 3072 MiB"));

    let mut exr = panorama(ImageFormat::OpenExr, [1.0; 3]);
    let name = b"dataWindow\0box2i\0";
    let right_edge = exr.windows(name.len()).position(|window| window == name).unwrap() + name.len() + 12;
    exr[right_edge..][..4].copy_from_slice(&500_000_000u32.to_le_bytes());
    assert!(refusal(&exr).contains("the limit is 16384 a side"), "{}", refusal(&exr));
}

#[test]
fn damaged_panoramas_give_an_error_or_finite_light() {
    for original in FORMATS.map(|format| panorama(format, [1.0; 3])) {
        for seed in 0..12 {
            let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), original.clone());
            for _ in 0..rng.u32(1..5) {
                bytes[rng.usize(..original.len())] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
            }
            let finite =
                |environment: Environment| environment.levels().iter().flatten().all(|texel| texel.is_finite());
            assert!(open(&bytes).map_or(true, finite), "seed {seed}");
        }
    }
}
