//! The controls beside the picture.

use antumbra::shadow::Quality;
use clap::ValueEnum;
use egui::{CollapsingHeader, DragValue, Frame, Grid, Key, Panel, ScrollArea, Slider, SliderClamping, TextEdit, Ui};

use super::lights;
use super::state::{Question, Request, State};
use crate::render::Show;

/// In points.
const WIDTH: f32 = 300.0;

/// A labelled row of a [`Grid`].
pub fn row<T>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> T) {
    ui.label(label);
    ui.horizontal(add);
    ui.end_row();
}

/// A window that is too narrow for both keeps the picture.
pub fn show(ui: &mut Ui, state: &mut State) {
    if !state.has_panel || ui.available_width() < 1.25 * WIDTH {
        return;
    }
    Panel::right("panel").exact_size(WIDTH).resizable(false).show(ui, |ui| {
        ui.add_space(6.0);
        commands(ui, state);
        Panel::bottom("graph").resizable(false).frame(Frame::NONE).show(ui, |ui| state.graph.show(ui));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let mut section = |title: &str, add: fn(&mut Ui, &mut State)| {
                ui.separator();
                CollapsingHeader::new(title).default_open(true).show_unindented(ui, |ui| add(ui, state));
            };
            section("Picture", picture);
            section("Lights", lights::show);
        });
    });
}

fn commands(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        ui.toggle_value(&mut state.has_help, "Help (H)");
        state.questions.extend(ui.button("Screenshot (F2)").clicked().then_some(Question::Screenshot));
        if ui.button("Capture (F9)").on_hover_text("For RenderDoc").clicked() {
            state.capture();
        }
    });
    let path = TextEdit::singleline(&mut state.typed_path).hint_text("Drop a .gltf or .glb, or type its path");
    let is_entered =
        ui.add(path.desired_width(f32::INFINITY)).lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if is_entered && !state.typed_path.trim().is_empty() {
        state.requests.push(Request::Open(std::mem::take(&mut state.typed_path).trim().into()));
    }
}

fn picture(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        for &show in Show::value_variants() {
            let help = show.to_possible_value().and_then(|value| value.get_help().map(ToString::to_string));
            ui.selectable_value(&mut state.show, show, format!("{show:?}")).on_hover_text(help.unwrap_or_default());
        }
    });
    if state.show != Show::Lit {
        ui.checkbox(&mut state.only_selected, "Only the selected light");
    }
    Grid::new("picture").show(ui, |ui| {
        row(ui, "Camera", |ui| {
            ui.selectable_value(&mut state.navigator.flies, false, "Orbit");
            ui.selectable_value(&mut state.navigator.flies, true, "Fly");
            if ui.button("Reset").clicked() {
                state.reset_camera();
            }
        });
        row(ui, "Time", |ui| {
            state.playing ^= ui.button(if state.playing { "Pause" } else { "Play" }).clicked();
            ui.add(DragValue::new(&mut state.time).speed(0.02).range(-1e9..=1e9).suffix(" s").max_decimals(2));
            ui.add(DragValue::new(&mut state.speed).speed(0.02).range(-16.0..=16.0).suffix("×"));
        });
        let settings = &mut state.settings;
        row(ui, "Quality", |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for quality in [Quality::Hard, Quality::Fast, Quality::Balanced, Quality::High] {
                ui.selectable_value(&mut settings.shadows.quality, quality, format!("{quality:?}"));
            }
        });
        row(ui, "Exposure", |ui| {
            let mut is_metered = settings.exposure.is_none();
            ui.checkbox(&mut is_metered, "Auto");
            settings.exposure = (!is_metered).then(|| {
                let mut factor = settings.exposure.unwrap_or(1.0);
                ui.spacing_mut().slider_width = 80.0;
                ui.add(Slider::new(&mut factor, 1e-6..=1e3).logarithmic(true).clamping(SliderClamping::Edits));
                factor
            });
        });
        row(ui, "Edges", |ui| {
            ui.checkbox(&mut settings.antialias, "Anti-alias");
        });
        row(ui, "Shadows", |ui| {
            let mut mib = settings.shadows.budget_for(settings.size);
            let budget = DragValue::new(&mut mib).range(1..=u32::MAX).suffix(" MiB").update_while_editing(false);
            if ui.add(budget).on_hover_text("The memory that shadows may use").changed() {
                settings.shadows.budget_mib = Some(mib);
            }
            ui.checkbox(&mut settings.shadows.shortcuts.caching, "Cache faces");
        });
    });
}
