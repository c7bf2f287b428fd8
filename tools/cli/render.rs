//! `antumbra render`: one frame to a file.

use std::num::NonZeroU32;
use std::path::PathBuf;

use antumbra::DebugView;
use antumbra::glam::UVec2;
use anyhow::Result;
use clap::builder::TypedValueParser;
use clap::{Args, ValueEnum, value_parser};
use image::ImageFormat;

use crate::options::Options;
use crate::output::{self, Output};
use crate::rig::Rig;
use crate::{encode, terminal};

/// The command's arguments.
#[derive(Args)]
pub struct Render {
    /// A .png is tone-mapped sRGB; an .exr is linear cd/m², before exposure
    #[arg(short, long, value_name = "OUT", value_parser = encode::path_of(&[ImageFormat::Png, ImageFormat::OpenExr]))]
    output: PathBuf,
    /// What to write
    #[arg(long, value_name = "VIEW", value_enum, default_value_t = Show::Lit)]
    show: Show,
    /// Limit a debug view to one light, numbered from 0; the frame is rendered as usual
    #[arg(long, value_name = "N")]
    light: Option<usize>,
    /// Draw the lit picture N times as wide and as high, and average it down
    #[arg(long, value_name = "N", default_value = "1")]
    #[arg(value_parser = value_parser!(u32).range(1..=8).try_map(NonZeroU32::try_from))]
    supersample: NonZeroU32,
    #[command(flatten)]
    options: Options,
}

/// The pictures of a frame, as the command line spells them.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Show {
    /// The picture
    Lit,
    /// The share of the light that arrives, as 16-bit linear grey
    Shadow,
    /// The filter's radius and the blocker's distance
    Penumbra,
    /// The depth atlas
    Atlas,
    /// Which screen tiles are lit, dark or filtered
    Tiles,
}

impl Show {
    /// `None` for the lit picture.
    pub fn debug_view(self) -> Option<DebugView> {
        match self {
            Self::Lit => None,
            Self::Shadow => Some(DebugView::Shadow),
            Self::Penumbra => Some(DebugView::Penumbra),
            Self::Atlas => Some(DebugView::Atlas),
            Self::Tiles => Some(DebugView::Tiles),
        }
    }
}

impl Render {
    /// Renders the frame and writes the view.
    pub fn run(self) -> Result<()> {
        let output = Output::new(&self.output)?;
        let is_exr = ImageFormat::from_path(&self.output)? == ImageFormat::OpenExr;
        let mut rig = Rig::new(&self.options)?;
        output::keep_apart([&output], rig.stage.files())?;
        let light = self.light.map(|index| rig.stage.light(index)).transpose()?;
        if light.is_some() && matches!(self.show, Show::Lit) {
            terminal::warning("--light limits only debug views, so the picture has every light");
        }
        if matches!(self.show, Show::Lit) {
            rig.settings.size = rig.settings.size.saturating_mul(UVec2::splat(self.supersample.get()));
        } else if self.supersample.get() > 1 {
            terminal::warning("--supersample is only for the lit picture, so the view has one sample in each pixel");
        }
        rig.render()?;
        let bytes = match self.show.debug_view() {
            None if is_exr => encode::exr(&rig.offscreen.luminance()?.reduced(self.supersample)),
            None => encode::display_png(&rig.offscreen.display()?.reduced(self.supersample)),
            Some(view) if is_exr => encode::exr(&rig.offscreen.debug_view(view, light)?),
            Some(view @ DebugView::Shadow) => encode::mask_png(&rig.offscreen.debug_view(view, light)?),
            Some(view) => encode::debug_png(&rig.offscreen.debug_view(view, light)?),
        }?;
        rig.close()?;
        output::save(&[(output, bytes)])
    }
}
