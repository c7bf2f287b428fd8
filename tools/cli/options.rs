//! The options of every command that draws a frame.

use std::num::NonZeroU32;
use std::path::PathBuf;

use antumbra::glam::{DVec3, UVec2};
use antumbra::gpu::GpuOptions;
use antumbra::{Settings, shadow};
use clap::{Args, ValueEnum, value_parser};

/// What to draw, from where, how, and on which device.
#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub scene: SceneOptions,
    #[command(flatten)]
    pub frame: FrameOptions,
}

/// What to draw, and from where.
#[derive(Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneOptions {
    /// A .gltf or .glb file; without one, the built-in demo
    #[arg(value_name = "SCENE", conflicts_with_all = ["lights", "instances", "moving_lights"])]
    pub file: Option<PathBuf>,
    /// Use the built-in stress scene, a hall with this many lights
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub lights: Option<u32>,
    /// The number of instances in the hall
    #[arg(long, value_name = "N", requires = "lights", value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub instances: Option<u32>,
    /// Make every light in the hall move
    #[arg(long, requires = "lights")]
    pub moving_lights: bool,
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

/// How to draw, and on which device.
#[derive(Args)]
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
    /// The memory that shadows may use
    #[arg(long, value_name = "MIB", default_value_t = Settings::default().shadows.budget_mib)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    shadow_budget: u32,
    /// Each pixel is one sample at its centre
    #[arg(long, value_name = "MODE", default_value = "off", value_parser = ["off"])]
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
        let mut settings = Settings { size: self.size, exposure: self.exposure, ..Settings::default() };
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

fn point(text: &str) -> Result<DVec3, &'static str> {
    match text.split(',').map(finite).collect::<Vec<_>>()[..] {
        [Ok(x), Ok(y), Ok(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three finite numbers, such as 1.5,2,-3"),
    }
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    match text.split('x').map(str::parse::<NonZeroU32>).collect::<Vec<_>>()[..] {
        [Ok(width), Ok(height)] => Ok(UVec2::new(width.get(), height.get())),
        _ => Err("expected a width and a height above 0, such as 1280x720"),
    }
}
