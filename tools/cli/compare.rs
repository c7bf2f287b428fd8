//! `antumbra compare`: our shadows beside ray-traced ones.

use std::collections::BTreeSet;
use std::path::PathBuf;

use antumbra::glam::{UVec2, Vec3, Vec4};
use antumbra::reference::Reference;
use antumbra::{DebugView, Picture};
use anyhow::Result;
use clap::Args;
use image::ImageFormat;
use indicatif::ProgressBar;

use crate::options::Options;
use crate::output::{self, Output};
use crate::rig::Rig;
use crate::terminal::row;
use crate::{encode, terminal};

/// The difference at which the heat map is brightest.
const FULL_HEAT: f32 = 0.25;
const TOO_LIGHT: Vec3 = Vec3::new(1.0, 0.35, 0.0);
const TOO_DARK: Vec3 = Vec3::new(0.0, 0.55, 1.0);
const UNSCORED: Vec3 = Vec3::splat(0.15);

/// The command's arguments.
#[derive(Args)]
pub struct Compare {
    /// Our shadows, the reference and their difference, side by side
    #[arg(short, long, value_name = "OUT.png", value_parser = encode::path_of(&[ImageFormat::Png]))]
    output: PathBuf,
    /// Write the reference as 16-bit grey: 0 where it is not scored, else 1 + 65534 × visibility
    #[arg(long, value_name = "OUT.png", value_parser = encode::path_of(&[ImageFormat::Png]))]
    save_reference: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Compare {
    /// Renders the frame, traces it, and reports the difference.
    pub fn run(self) -> Result<()> {
        let (output, saved) = (Output::new(&self.output)?, Output::optional(self.save_reference.as_deref())?);
        let mut rig = Rig::new(&self.options)?;
        output::keep_apart([&output].into_iter().chain(&saved), rig.stage.files())?;
        // The reference weights several lights by the vertices' normals. Normal maps change no shadow.
        let scene = rig.stage.scene_mut();
        for id in BTreeSet::from_iter(scene.instances().map(|(_, instance)| instance.material)) {
            scene.edit_material(id, |material| material.normal_texture = None)?;
        }
        rig.render()?;
        let Picture { size, pixels } = rig.offscreen.debug_view(DebugView::Shadow, None)?;
        let mask = Vec::from_iter(pixels.iter().map(|pixel| pixel.x));
        let progress = ProgressBar::new(mask.len() as u64);
        let reference = Reference::trace(rig.stage.scene(), size, |pixels| progress.inc(pixels));
        progress.finish_and_clear();
        rig.close()?;

        let mut files = vec![(output, encode::debug_png(&side_by_side(&mask, &reference))?)];
        if let Some(saved) = saved {
            files.push((saved, encode::grey_png(&reference.coded(), size)?));
        }
        let score = reference.score(&mask);
        if score.scored == 0.0 {
            terminal::warning("no pixel is scored: the camera sees no smooth surface that a light reaches");
        }
        let figures = [
            ("error", score.error),
            ("rmse", score.rmse),
            ("acne", score.acne),
            ("leak", score.leak),
            ("scored", score.scored),
        ];
        terminal::print(&terminal::table(&figures.map(|(name, percent)| row![name, format!("{percent:.3} %")]), 1))?;
        output::save(&files)
    }
}

fn side_by_side(mask: &[f32], reference: &Reference) -> Picture<Vec4> {
    let color = |panel, at: usize| match panel {
        0 => Vec3::splat(mask[at]),
        1 => Vec3::splat(reference.visibility[at]),
        _ if reference.scored[at] => heat(mask[at] - reference.visibility[at]),
        _ => UNSCORED,
    };
    let width = reference.size.x as usize;
    let pixel = |at: usize| color(at / width % 3, at / (3 * width) * width + at % width).extend(1.0);
    Picture { size: reference.size * UVec2::new(3, 1), pixels: (0..3 * mask.len()).map(pixel).collect() }
}

/// The root lets small differences show.
fn heat(difference: f32) -> Vec3 {
    (difference.abs() / FULL_HEAT).min(1.0).sqrt() * if difference > 0.0 { TOO_LIGHT } else { TOO_DARK }
}
