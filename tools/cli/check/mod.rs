//! `antumbra check`: whether a device and its driver draw right shadows, in a form that suits a bug report.

mod cases;
mod scenes;

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use antumbra::gpu::{Gpu, GpuOptions, PassTime, Shaders};
use antumbra::{Offscreen, Settings, demo};
use anyhow::{Result, ensure};
use clap::Args;

use crate::bench::{ANIMATION_HZ, Spread};
use crate::terminal::{self, row};
use cases::{CASES, Outcome};

/// The passes are timed on a hall with this many lights, all moving, so that every pass of the shadow system runs.
const TIMED_LIGHTS: u32 = 16;
/// After one frame that uploads the hall.
const TIMED_FRAMES: u32 = 5;

/// The command's arguments.
#[derive(Args)]
pub struct Check {
    /// Which device, as `antumbra devices` numbers them [default: the best usable one]
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// Run under Vulkan's validation layer, and fail on any message
    #[arg(long)]
    validate: bool,
    /// Check an edited copy of the `shaders` folder in place of the built-in shaders
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
}

impl Check {
    /// Prints each line as soon as it is known, so that a driver which hangs or crashes leaves the case's name behind.
    pub fn run(self) -> Result<()> {
        let gpu = Gpu::new(GpuOptions { validate: self.validate, device: self.device })?;
        terminal::print(&self.describe(&gpu))?;
        if let Some(folder) = &self.shaders {
            // SAFETY: the user asked for these shaders to be run.
            gpu.set_shaders(unsafe { Shaders::from_folder(folder) }?);
        }
        let (mut offscreen, mut failed) = (Offscreen::new(&gpu)?, Vec::new());
        terminal::print(&format!("\n{}", line("case", "result", ["error %", "acne %", "leak %"].map(String::from))))?;
        for case in &CASES {
            let outcome = case.run(&mut offscreen).and_then(|outcome| Ok(gpu.check().map(|()| outcome)?));
            let Outcome { score, faults } =
                outcome.unwrap_or_else(|error| Outcome { score: None, faults: vec![terminal::describe(&error)] });
            let figures = score.map(|score| [score.error, score.acne, score.leak].map(|value| format!("{value:.3}")));
            let result = if faults.is_empty() { "pass" } else { "FAIL" };
            terminal::print(&line(case.name, result, figures.unwrap_or_default()))?;
            faults.iter().try_for_each(|fault| terminal::print(&format!("    {fault}")))?;
            failed.extend((!faults.is_empty()).then_some(case.name));
        }
        terminal::print(&format!("\n{}", time_passes(&mut offscreen)?))?;
        drop(offscreen);
        gpu.close()?;
        let (count, names) = (failed.len(), failed.join(", "));
        ensure!(count == 0, "{count} of {} cases failed: {names}. Please report all of this output", CASES.len());
        terminal::print(&format!("\nAll {} cases pass.", CASES.len()))
    }

    fn describe(&self, gpu: &Gpu) -> String {
        let (report, (vendor, model)) = (gpu.report(), gpu.report().ids);
        let shaders = self.shaders.as_ref().map_or("built in".into(), |folder| folder.display().to_string());
        let rows = [
            row!["antumbra", format!("{} on {OS}, {ARCH}", env!("CARGO_PKG_VERSION"))],
            row!["device", format!("{} ({}, {vendor:04x}:{model:04x})", report.name, report.kind)],
            row!["driver", format!("{}, Vulkan {}", report.driver.trim(), report.api_version)],
            row!["subgroup size", report.subgroup_size],
            row!["sub-pixel bits", report.sub_pixel_bits],
            row!["validation", if self.validate { "on" } else { "off" }],
            row!["shaders", shaders],
        ];
        terminal::table(&rows, 2)
    }
}

fn line(case: &str, result: &str, [error, acne, leak]: [String; 3]) -> String {
    let width = CASES.iter().map(|case| case.name.len()).max().unwrap_or(0);
    format!("{case:width$}  {result:6}  {error:>7}  {acne:>7}  {leak:>7}").trim_end().into()
}

/// Each pass's median time, at default settings.
fn time_passes(offscreen: &mut Offscreen) -> Result<String> {
    let mut hall = demo::Demo::hall(demo::Hall { lights: TIMED_LIGHTS, instances: None, moving_lights: true });
    let (settings, mut frames) = (Settings::default(), Vec::new());
    for frame in 0..=TIMED_FRAMES {
        hall.pose(f64::from(frame) / ANIMATION_HZ);
        frames.push(offscreen.render(&hall.scene, &settings)?);
    }
    let frames = &frames[1..];
    let median = |times: &mut dyn Iterator<Item = f64>| format!("{:.3}", Spread::of(times).median);
    let pass = |pass: &PassTime| {
        let alike = frames.iter().flat_map(|frame| &frame.passes).filter(|other| other.name == pass.name);
        row![pass.name, pass.kind.name(), median(&mut alike.map(|pass| pass.ms))]
    };
    let mut rows = vec![row!["pass", "kind", "median ms"]];
    rows.extend(frames[0].passes.iter().map(pass));
    rows.push(row!["CPU", "", median(&mut frames.iter().map(|frame| frame.cpu_ms))]);
    let (size, table) = (settings.size, terminal::table(&rows, 2));
    Ok(format!("A hall with {TIMED_LIGHTS} moving lights at {}x{}:\n{table}", size.x, size.y))
}
