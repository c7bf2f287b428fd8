//! `antumbra atlas`: the layout of one frame's shadow atlas.

use std::path::PathBuf;

use antumbra::atlas::{Layout, PlacedFace, PlacedLight};
use antumbra::scene::Scene;
use antumbra::shadow::{FaceResolution, SideLimit};
use anyhow::Result;
use clap::Args;
use serde::Serialize;

use crate::options::Options;
use crate::output::{self, Output};
use crate::rig::Rig;
use crate::terminal::{self, row};

/// The command's arguments.
#[derive(Args)]
pub struct Atlas {
    /// Also write the layout and the placed lights as JSON
    #[arg(long, value_name = "OUT")]
    json: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Serialize)]
struct Listing {
    layout: Layout,
    lights: Vec<PlacedLight>,
    resolutions: Vec<FaceResolution>,
}

impl Atlas {
    /// Renders a frame, since faces are sized by what it sees, and lists them.
    pub fn run(self) -> Result<()> {
        let json = Output::optional(self.json.as_deref())?;
        let mut rig = Rig::new(&self.options)?;
        output::keep_apart(&json, rig.stage.files())?;
        rig.render()?;
        let (layout, lights) = rig.offscreen.atlas();
        let listing = Listing { layout, lights, resolutions: rig.offscreen.resolutions() };
        let text = format!("{}\n\n{}", listing.summary(), listing.faces(rig.stage.scene()));
        rig.close()?;
        terminal::print(&text)?;
        json.map_or(Ok(()), |json| output::save(&[(json, serde_json::to_vec_pretty(&listing)?)]))
    }
}

impl Listing {
    fn summary(&self) -> String {
        let Layout { size, regions, .. } = &self.layout;
        let used: u64 = regions.iter().map(|region| u64::from(region.size).pow(2)).sum();
        let percent = 100.0 * used as f64 / size.as_dvec2().element_product().max(1.0);
        let (faces, lights) = (regions.len(), self.lights.len());
        format!("{}x{} texels, {percent:.1}% in use by {faces} face(s) of {lights} light(s)", size.x, size.y)
    }

    fn faces(&self, scene: &Scene) -> String {
        let names: Vec<_> = scene.lights().map(|(_, light)| &light.name).collect();
        let mut rows = vec![row![
            "light",
            "name",
            "face",
            "held by",
            "deserved",
            "size",
            "covered",
            "x",
            "y",
            "window centre",
            "half",
            "near m",
        ]];
        let placed = self.lights.iter().flat_map(|light| light.faces.iter().map(move |face| (light, face)));
        rows.extend(placed.zip(&self.resolutions).map(|((light, PlacedFace { region, window, .. }), resolution)| {
            row![
                light.id,
                names[light.id as usize],
                resolution.face,
                resolution.limit.map_or("-", SideLimit::name),
                format!("{:.0}", resolution.deserved),
                region.size,
                region.covered,
                region.origin.x,
                region.origin.y,
                format!("{:+.3},{:+.3}", window.centre.x, window.centre.y),
                format!("{:.3}", window.half),
                format!("{:.4}", light.near_m),
            ]
        }));
        terminal::table(&rows, 4)
    }
}
