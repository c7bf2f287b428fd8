//! What `check` tries, and what counts as right. Every expected value comes from ray tracing or from a formula.

use std::f32::consts::PI;

use antumbra::glam::{DVec3, UVec2, Vec3, dvec3};
use antumbra::reference::{Reference, Score};
use antumbra::scene::{Camera, Light, Scene};
use antumbra::shadow::ShadowStats;
use antumbra::{DebugView, Offscreen, Settings};
use anyhow::{Context, Result};

use super::scenes::{ALBEDO, CANDELA, TARGET, bulb, cut_out, props, ring, spot, wide_ground};

/// Large enough to resolve the penumbrae, and small enough to trace in a second or two. Its sides are odd, so that it
/// has a middle pixel and its last tiles are not whole.
const SIZE: UVec2 = UVec2::new(481, 271);

/// The limits on a [`Score`], in percent. The error is about twice the worst that lavapipe and SwiftShader give, which
/// leaves room for another device's rounding. The others are those that the project's own tests hold.
const MOST_ERROR: f64 = 0.4;
const MOST_ACNE: f64 = 0.03;
const MOST_LEAK: f64 = 0.3;
/// The G-buffer's half floats keep three digits.
const LUMINANCE_TOLERANCE: f32 = 0.01;

/// One line of the report.
pub struct Case {
    pub name: &'static str,
    draw: fn(&mut Trial) -> Result<()>,
}

/// In the order that they run, from the simplest.
pub static CASES: [Case; 11] = [
    Case { name: "hard point light", draw: |trial| trial.score(&props([bulb(dvec3(2.5, 3.0, -1.0), 0.0)])?) },
    Case { name: "soft point light", draw: |trial| trial.score(&props([bulb(dvec3(2.5, 3.0, -1.0), 0.1)])?) },
    Case { name: "grazing light", draw: |trial| trial.score(&props([bulb(dvec3(5.0, 1.3, -1.0), 0.04)])?) },
    Case { name: "spot light", draw: |trial| trial.score(&props([spot(dvec3(-1.0, 3.0, -2.4), 45.0)])?) },
    Case {
        name: "directional light",
        draw: |trial| trial.score(&props([Light::directional(Vec3::new(-0.6, -0.7, 0.4), 1000.0)])?),
    },
    Case { name: "wide ground", draw: |trial| trial.score(&wide_ground()?) },
    Case { name: "cut-out", draw: |trial| trial.score(&cut_out()?) },
    Case { name: "several lights", draw: |trial| trial.score(&ring(4)?) },
    Case { name: "lighting", draw: lighting },
    Case { name: "caching", draw: caching },
    Case { name: "overflow", draw: overflow },
];

/// What a case found.
#[derive(Default)]
pub struct Outcome {
    /// That of its last picture.
    pub score: Option<Score>,
    /// A sentence for each thing that is wrong.
    pub faults: Vec<String>,
}

impl Case {
    /// Fails only if a frame could not be drawn.
    pub fn run(&self, offscreen: &mut Offscreen) -> Result<Outcome> {
        let settings = Settings { size: SIZE, ..Settings::default() };
        let mut trial = Trial { offscreen, settings, outcome: Outcome::default() };
        (self.draw)(&mut trial).map(|()| trial.outcome)
    }
}

/// A case while it runs.
struct Trial<'a> {
    offscreen: &'a mut Offscreen,
    settings: Settings,
    outcome: Outcome,
}

impl Trial<'_> {
    fn render(&mut self, scene: &Scene) -> Result<ShadowStats> {
        Ok(self.offscreen.render(scene, &self.settings)?.shadows)
    }

    fn luminance(&mut self, scene: &Scene) -> Result<Vec<f32>> {
        self.render(scene)?;
        Ok(self.offscreen.luminance()?.pixels.iter().map(|pixel| pixel.y).collect())
    }

    /// Draws a frame, and scores its shadow view.
    fn score(&mut self, scene: &Scene) -> Result<()> {
        self.render(scene)?;
        let mask = self.offscreen.debug_view(DebugView::Shadow, None)?;
        self.judge(scene, &Vec::from_iter(mask.pixels.iter().map(|pixel| pixel.x)));
        Ok(())
    }

    fn judge(&mut self, scene: &Scene, mask: &[f32]) {
        let score = Reference::trace(scene, SIZE, |_| ()).score(mask);
        self.outcome.score = Some(score);
        for (name, value, most) in
            [("error", score.error, MOST_ERROR), ("acne", score.acne, MOST_ACNE), ("leak", score.leak, MOST_LEAK)]
        {
            self.expect(value <= most, &format!("the {name} is {value:.3}%, and may be {most}% at most"));
        }
    }

    fn expect(&mut self, holds: bool, otherwise: &str) {
        self.outcome.faults.extend((!holds).then(|| otherwise.into()));
    }
}

/// The shadow view has a shader of its own, so this takes the shadows from the lit picture.
fn lighting(trial: &mut Trial) -> Result<()> {
    const HEIGHT_M: f32 = 2.5;
    let mut scene = props([bulb(TARGET + DVec3::Y * f64::from(HEIGHT_M), 0.08)])?;
    let (light, _) = scene.lights().next().context("there is a light")?;
    let shadowed = trial.luminance(&scene)?;
    scene.edit_light(light, |light| light.casts_shadow = false)?;
    let unshadowed = trial.luminance(&scene)?;
    scene.edit_light(light, |light| light.casts_shadow = true)?;
    let share = |(shadowed, &unshadowed): (&f32, &f32)| if unshadowed == 0.0 { 1.0 } else { shadowed / unshadowed };
    trial.judge(&scene, &Vec::from_iter(shadowed.iter().zip(&unshadowed).map(share)));

    // Lit and seen head on, a fully rough dielectric scatters 96% of the light, and mirrors a quarter of the other 4%
    // as if that were scattered too [glTF 2.0, appendix B].
    scene.set_camera(Camera::looking_at(TARGET + DVec3::Y * 5.0, TARGET))?;
    let picture = trial.luminance(&scene)?;
    let (found, expected) = (picture[picture.len() / 2], (0.96 * ALBEDO + 0.01) / PI * CANDELA / HEIGHT_M.powi(2));
    let is_right = (found / expected - 1.0).abs() <= LUMINANCE_TOLERANCE;
    trial.expect(is_right, &format!("the floor under the light has {found} cd/m², not {expected}"));
    Ok(())
}

/// The box slides, so that its faces are restored from the cache, and then rests.
fn caching(trial: &mut Trial) -> Result<()> {
    let mut scene = props([bulb(dvec3(2.5, 3.0, -1.0), 0.05)])?;
    let (slider, _) = scene.instances().last().context("there is a box")?;
    let whole = trial.render(&scene)?;
    let mut last = whole;
    for _ in 0..4 {
        scene.edit_instance(slider, |instance| instance.world_from_object.translation.z += 0.15)?;
        last = trial.render(&scene)?;
    }
    let is_partial = (1..whole.texels_drawn / 2).contains(&last.texels_drawn);
    trial.expect(is_partial, "a caster that moved did not redraw only its own part of the faces");
    let at_rest = trial.render(&scene)?;
    trial.expect(at_rest.faces_drawn == 0 && at_rest.faces_cached > 0, "faces were drawn when nothing had changed");
    trial.score(&scene)
}

/// The mask is given too little room for its blocks, and then for its lists too.
fn overflow(trial: &mut Trial) -> Result<()> {
    let scene = ring(4)?;
    trial.settings.shadows.budget_mib = Some(100);
    for share in [0.012, 0.008] {
        trial.settings.shadows.mask_share = Some(share);
        let stats = trial.render(&scene)?;
        trial.expect(stats.tiles_overflowed > 0 && stats.tiles_filtered > 0, "the mask did not overflow in part");
        let is_repeated = trial.luminance(&scene)? == trial.luminance(&scene)?;
        trial.expect(is_repeated, "the same frame gave two different pictures");
        trial.score(&scene)?;
    }
    Ok(())
}
