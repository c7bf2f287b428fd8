//! The options of every command that draws a frame.

use std::num::NonZeroU32;
use std::path::PathBuf;

use antumbra::glam::{DVec3, UVec2};
use antumbra::gpu::GpuOptions;
use antumbra::scene::Light;
use antumbra::{Settings, shadow};
use clap::{Args, ValueEnum, value_parser};

/// The largest hall. With 16 lights it takes 1.5 GB to draw on lavapipe, and each instance more takes 1.3 kB.
const MOST_INSTANCES: i64 = 1_000_000;

/// What to draw, from where, how, and on which device.
#[derive(Args, Clone)]
pub struct Options {
    #[command(flatten)]
    pub scene: SceneOptions,
    #[command(flatten)]
    pub lighting: LightingOptions,
    #[command(flatten)]
    pub frame: FrameOptions,
}

/// What to draw, and from where.
#[derive(Args, Clone)]
#[command(next_help_heading = "Scene")]
pub struct SceneOptions {
    /// A .gltf or .glb file; without one, the built-in demo
    #[arg(value_name = "SCENE", conflicts_with_all = ["lights", "instances", "moving_lights"])]
    pub file: Option<PathBuf>,
    /// Use the built-in stress scene, a hall with this many lights
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub lights: Option<u32>,
    /// The number of instances in the hall
    #[arg(long, value_name = "N", requires = "lights", value_parser = value_parser!(u32).range(1..=MOST_INSTANCES))]
    pub instances: Option<u32>,
    /// Make every light in the hall move
    #[arg(long, requires = "lights")]
    pub moving_lights: bool,
    /// Which of the file's scenes, from 0 [default: the one that the file names]
    #[arg(long = "scene", value_name = "N", requires = "file")]
    pub scene_number: Option<usize>,
    /// Let the model read files beneath this folder, besides those beneath its own; may be repeated
    #[arg(long = "allow-folder", value_name = "DIR")]
    pub allowed_folders: Vec<PathBuf>,
    /// The animation time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = finite, allow_negative_numbers = true)]
    pub time: f64,
    /// Which of the scene's cameras, from 0 [default: the first, or else a view of the whole scene]
    #[arg(long, value_name = "N", conflicts_with_all = ["eye", "target"])]
    pub camera: Option<usize>,
    /// Look from this point
    #[arg(long, value_name = "X,Y,Z", requires = "target", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// Look at this point
    #[arg(long, value_name = "X,Y,Z", requires = "eye", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
}

/// Light besides the scene's own.
#[derive(Args, Clone)]
#[command(next_help_heading = "Lighting")]
pub struct LightingOptions {
    /// Surroundings from an equirectangular .hdr or .exr, in cd/m² [default: a grey studio, if there are no lights]
    #[arg(long, value_name = "FILE")]
    pub environment: Option<PathBuf>,
    /// Add a white point light; may be repeated
    #[arg(long, value_name = "X,Y,Z,CANDELA", value_parser = point_light, allow_hyphen_values = true)]
    pub point_light: Vec<Light>,
    /// Add a white spot light aimed at TX,TY,TZ, whose cone ends DEGREES from its axis [default: 45]; may be repeated
    #[arg(long, value_name = "X,Y,Z,TX,TY,TZ,CANDELA[,DEGREES]", value_parser = spot_light, allow_hyphen_values = true)]
    pub spot_light: Vec<Light>,
    /// Give every point and spot light this radius; 0 makes hard shadows, for directional lights too
    #[arg(long, value_name = "METRES", value_parser = radius)]
    pub light_radius: Option<f32>,
    /// Give every directional light this angular diameter, up to 90 [default: the sun's, 0.53]
    #[arg(long, value_name = "DEGREES", value_parser = sun_angle)]
    pub sun_angle: Option<f32>,
    /// Add no lights to a scene that has none
    #[arg(long)]
    pub no_rig: bool,
}

/// How to draw, and on which device.
#[derive(Args, Clone)]
#[command(next_help_heading = "Frame")]
pub struct FrameOptions {
    /// The size in pixels; the camera's vertical field of view is kept
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: UVec2,
    /// The shadow filter's preset
    #[arg(long, value_enum, default_value_t = Quality::Balanced)]
    pub quality: Quality,
    /// Multiplies luminance in cd/m² before tone mapping [default: automatic]
    #[arg(long, value_name = "FACTOR", value_parser = exposure)]
    exposure: Option<f32>,
    /// The memory that shadows may use [default: 320, or 640 above 2560x1600 pixels]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    shadow_budget: Option<u32>,
    /// Whether edges in the tone-mapped picture are smoothed
    #[arg(long, value_name = "MODE", default_value = "on", value_parser = ["on", "off"])]
    antialias: String,
    /// Which device, as `antumbra devices` numbers them [default: the best usable one]
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// Run under Vulkan's validation layer, and fail on any message
    #[arg(long)]
    validate: bool,
}

/// The library's presets, as the command line spells them.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Quality {
    Hard,
    Fast,
    Balanced,
    High,
}

impl FrameOptions {
    /// The renderer's settings.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings {
            size: self.size,
            exposure: self.exposure,
            antialias: self.antialias == "on",
            ..Settings::default()
        };
        settings.shadows.budget_mib = self.shadow_budget;
        settings.shadows.quality = match self.quality {
            Quality::Hard => shadow::Quality::Hard,
            Quality::Fast => shadow::Quality::Fast,
            Quality::Balanced => shadow::Quality::Balanced,
            Quality::High => shadow::Quality::High,
        };
        settings
    }

    /// The choice of device.
    pub fn gpu(&self) -> GpuOptions {
        GpuOptions { validate: self.validate, device: self.device }
    }
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or("expected a finite number")
}

fn exposure(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&value: &f32| value.is_normal() && value > 0.0).ok_or("expected a finite number above 0")
}

fn radius(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..f32::INFINITY).contains(value)).ok_or("expected a finite number, 0 or more")
}

fn sun_angle(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=90.0).contains(value)).ok_or("expected an angle from 0 to 90")
}

/// Empty unless all are finite.
fn numbers(text: &str) -> Vec<f64> {
    text.split(',').map(finite).collect::<Result<_, _>>().unwrap_or_default()
}

fn point_light(text: &str) -> Result<Light, &'static str> {
    match numbers(text)[..] {
        [x, y, z, candela] if candela >= 0.0 => {
            Ok(Light { name: "--point-light".into(), ..Light::point(DVec3::new(x, y, z), candela as f32) })
        }
        _ => Err("expected a position and an intensity that is not negative, such as 0,2,1,100"),
    }
}

fn spot_light(text: &str) -> Result<Light, &'static str> {
    const EXPECTED: &str = "expected a position, another point to aim at, an intensity that is not negative and \
        perhaps an angle above 0 and up to 90, such as 0,2,1,0,0,0,100,30";
    let numbers = numbers(text);
    let ([x, y, z, tx, ty, tz, candela], angle @ ([] | [_])) = numbers.split_at(numbers.len().min(7)) else {
        return Err(EXPECTED);
    };
    let (position, degrees) = (DVec3::new(*x, *y, *z), angle.first().map_or(45.0, |&degrees| degrees as f32));
    let direction = (DVec3::new(*tx, *ty, *tz) - position).try_normalize();
    let direction =
        direction.filter(|_| *candela >= 0.0 && degrees > 0.0 && degrees <= 90.0).ok_or(EXPECTED)?.as_vec3();
    let spot = Light::spot(position, direction, *candela as f32, 0.8 * degrees.to_radians(), degrees.to_radians());
    Ok(Light { name: "--spot-light".into(), ..spot })
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    match numbers(text)[..] {
        [x, y, z] => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three finite numbers, such as 1.5,2,-3"),
    }
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    match text.split('x').map(str::parse::<NonZeroU32>).collect::<Vec<_>>()[..] {
        [Ok(width), Ok(height)] => Ok(UVec2::new(width.get(), height.get())),
        _ => Err("expected a width and a height above 0, such as 1280x720"),
    }
}
