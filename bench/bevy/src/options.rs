//! The command line.

use std::path::PathBuf;
use std::str::FromStr;

use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::GpuPreprocessingMode;

use crate::Outcome;

pub const USAGE: &str = "\
bevy-peer render SCENE.glb --size WxH [OPTIONS] [--average N] -o OUT.pfm
bevy-peer bench  SCENE.glb --size WxH --frames N [--animate] [OPTIONS] --json OUT.json

  --time T             pose the animations at T seconds (0); clips loop
  --filter F           pcss (default), gaussian or hard
  --soft-scale S       Bevy's light radius = S x the scene's radius (1)
  --spot-soft-scale S  the same, for spot lights only
  --map-size N         shadow map size (Bevy: 1024 per cube face, 2048 per spot)
  --spot-map-size N    the same, for spot lights only; a power of two
  --depth-bias B       metres (Bevy: point 0.08, spot 0.02)
  --normal-bias B      texels (Bevy: point 0.6, spot 1.8)
  --near Z             near plane of the shadow maps in metres (Bevy: 0.1)
  --no-shadows         the same shading without shadow maps
  --prepass            forward shading after a depth prepass
  --deferred           deferred shading
  --draws D            indirect (default where supported), direct or cpu
  --cpu-clusters       assign lights to clusters on the CPU
  --warmup N           frames to run after the last pipeline is ready (6)
render only:
  --average N          use Bevy's temporal filter and average N frames
bench only:
  --pipelined          overlap the next frame's simulation with rendering
";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Filter {
    #[default]
    Pcss,
    Gaussian,
    Hard,
}

#[derive(Default)]
pub struct Options {
    pub bench: bool,
    pub scene: PathBuf,
    pub output: PathBuf,
    pub size: UVec2,
    pub time: f32,
    pub frames: u32,
    pub warmup: u32,
    pub average: u32,
    pub animate: bool,
    pub filter: Filter,
    pub soft_scale: f32,
    pub spot_soft_scale: Option<f32>,
    pub map_size: Option<usize>,
    pub spot_map_size: Option<usize>,
    pub depth_bias: Option<f32>,
    pub normal_bias: Option<f32>,
    pub near: Option<f32>,
    pub no_shadows: bool,
    pub prepass: bool,
    pub deferred: bool,
    pub draws: Option<GpuPreprocessingMode>,
    pub cpu_clusters: bool,
    pub pipelined: bool,
}

fn number<T: FromStr>(flag: &str, text: &str) -> Outcome<T> {
    text.parse().map_err(|_| format!("{flag}: cannot use '{text}'"))
}

pub fn parse_options(mut args: impl Iterator<Item = String>) -> Outcome<Options> {
    let bench = match args.next().as_deref() {
        Some("render") => false,
        Some("bench") => true,
        _ => return Err("the command must be render or bench".into()),
    };
    let mut options = Options { bench, warmup: 6, average: 1, soft_scale: 1.0, ..default() };
    while let Some(arg) = args.next() {
        let flag = arg.as_str();
        let mut value = || args.next().ok_or(format!("{flag} needs a value"));
        match flag {
            "--size" => {
                let text = value()?;
                let (w, h) = text.split_once('x').ok_or("--size takes WxH")?;
                options.size = UVec2::new(number(flag, w)?, number(flag, h)?);
            }
            "--filter" => {
                options.filter = match value()?.as_str() {
                    "pcss" => Filter::Pcss,
                    "gaussian" => Filter::Gaussian,
                    "hard" => Filter::Hard,
                    other => return Err(format!("unknown filter '{other}'")),
                }
            }
            "--draws" => {
                options.draws = match value()?.as_str() {
                    "indirect" => None,
                    "direct" => Some(GpuPreprocessingMode::PreprocessingOnly),
                    "cpu" => Some(GpuPreprocessingMode::None),
                    other => return Err(format!("unknown kind of draws '{other}'")),
                }
            }
            "--time" => options.time = number(flag, &value()?)?,
            "--warmup" => options.warmup = number(flag, &value()?)?,
            "--soft-scale" => options.soft_scale = number(flag, &value()?)?,
            "--spot-soft-scale" => options.spot_soft_scale = Some(number(flag, &value()?)?),
            "--map-size" => options.map_size = Some(number(flag, &value()?)?),
            "--spot-map-size" => options.spot_map_size = Some(number(flag, &value()?)?),
            "--depth-bias" => options.depth_bias = Some(number(flag, &value()?)?),
            "--normal-bias" => options.normal_bias = Some(number(flag, &value()?)?),
            "--near" => options.near = Some(number(flag, &value()?)?),
            "--no-shadows" => options.no_shadows = true,
            "--prepass" => options.prepass = true,
            "--deferred" => options.deferred = true,
            "--cpu-clusters" => options.cpu_clusters = true,
            "-o" if !bench => options.output = value()?.into(),
            "--average" if !bench => options.average = number(flag, &value()?)?,
            "--json" if bench => options.output = value()?.into(),
            "--frames" if bench => options.frames = number(flag, &value()?)?,
            "--animate" if bench => options.animate = true,
            "--pipelined" if bench => options.pipelined = true,
            _ if !flag.starts_with('-') && options.scene.as_os_str().is_empty() => options.scene = flag.into(),
            _ => return Err(format!("unexpected argument '{flag}'")),
        }
    }
    for (wrong, complaint) in [
        (options.scene.as_os_str().is_empty(), "no scene given"),
        (options.output.as_os_str().is_empty(), "no output file given"),
        (options.size.min_element() == 0, "--size WxH is required"),
        (bench && options.frames == 0, "--frames must be at least 1"),
        (options.average == 0, "--average must be at least 1"),
        (options.warmup == 0, "--warmup must be at least 1"),
    ] {
        if wrong {
            return Err(complaint.into());
        }
    }
    Ok(options)
}
