//! Listing, adding and editing lights.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::RangeInclusive;

use antumbra::glam::{DVec3, Vec3};
use antumbra::scene::{Light, LightKind, Scene};
use egui::{Button, DragValue, Grid, ScrollArea, Slider, SliderClamping, Ui, vec2};

use super::panel::row;
use super::state::{Purpose, Question, State};
use crate::terminal;

/// A new light's distance from its surface, as a share of the camera's.
const STAND_OFF: f64 = 0.2;
/// A new spot's inner and outer angles.
const CONE: (f32, f32) = (0.5, 0.7);
const ROW_HEIGHT: f32 = 18.0;
/// The rows that show above a selected light's values.
const SHORT_LIST: usize = 4;

#[derive(Clone, Copy)]
pub enum NewLight {
    Point,
    Spot,
}

/// As a capture labels it.
pub fn label(number: usize, light: &Light) -> String {
    format!("light {number} {}", terminal::printable(&light.name)).trim_end().into()
}

/// A light above and in front of a point, which gives it about as much as the scene's own could.
pub fn over(scene: &Scene, point: DVec3, kind: NewLight) -> Light {
    let to_eye = scene.camera().position - point;
    let offset = (to_eye.normalize_or_zero() + DVec3::Y).normalize_or(DVec3::NEG_Y) * STAND_OFF * to_eye.length();
    let lux_from = |light: &Light| match light.kind {
        LightKind::Directional { .. } => light.intensity,
        _ => light.intensity / light.position.distance_squared(point).max(offset.length_squared()) as f32,
    };
    let lux = scene.lights().map(|(_, light)| lux_from(light)).fold(0.0, f32::max);
    let (position, candela) =
        (point + offset, if lux > 0.0 { 2.0 * lux } else { 10.0 } * offset.length_squared() as f32);
    let light = match kind {
        NewLight::Point => Light::point(position, candela),
        NewLight::Spot => Light::spot(position, -offset.normalize_or(DVec3::Y).as_vec3(), candela, CONE.0, CONE.1),
    };
    Light { name: "added".into(), radius_m: 0.05 * offset.length() as f32, ..light }
}

/// The list, and the selected light's values and faces.
pub fn show(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        for (text, kind) in [("Add point", NewLight::Point), ("Add spot", NewLight::Spot)] {
            state.questions.extend(ui.button(text).clicked().then_some(Question::Pick(None, Purpose::Add(kind))));
        }
        if ui.add_enabled(state.selected.is_some(), Button::new("Remove")).clicked() {
            state.remove_selected();
        }
    });
    list(ui, state);
    let Some((id, number)) = state.selected.zip(state.selected_number()) else { return };
    let Some(mut light) = state.scene().light(id).cloned() else { return };
    ui.separator();
    Grid::new("light").show(ui, |ui| edit(ui, &mut light, state.navigator.distance_m));
    state.set_light(id, light);
    ui.separator();
    if let Some(shadows) = &state.shadows {
        shadows.table(ui, number);
    }
}

/// It takes the room that is left unless a light is being edited, and scrolls to one that was selected elsewhere.
fn list(ui: &mut Ui, state: &mut State) {
    let (mut selected, count) = (state.selected, state.scene().lights().len());
    let (pitch, memory) = (ROW_HEIGHT + ui.spacing().item_spacing.y, ui.id().with("light in view"));
    let mut area = ScrollArea::vertical().id_salt("lights");
    if let Some(number) = state.selected_number() {
        area = area.max_height(SHORT_LIST as f32 * pitch);
        if ui.data(|data| data.get_temp(memory)) != Some(selected) {
            area = area
                .vertical_scroll_offset(number.saturating_sub(1).min(count.saturating_sub(SHORT_LIST)) as f32 * pitch);
        }
    }
    area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| {
        for (number, (id, light)) in state.scene().lights().enumerate().take(rows.end).skip(rows.start) {
            let side = state.shadows.as_ref().map(|shadows| shadows.summary(number)).unwrap_or_default();
            let button = Button::selectable(selected == Some(id), label(number, light)).right_text(side).truncate();
            if ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT))).clicked() {
                selected = (selected != Some(id)).then_some(id);
            }
        }
    });
    // A row that was clicked in the short list stays under the pointer.
    ui.data_mut(|data| data.insert_temp(memory, state.selected.and(selected)));
    state.selected = selected;
}

/// `scale_m` is the size of what is in view.
fn edit(ui: &mut Ui, light: &mut Light, scale_m: f64) {
    let is_sun = matches!(light.kind, LightKind::Directional { .. });
    row(ui, "Colour", |ui| {
        // The picker rounds what it is shown, which must not count as an edit.
        let mut color = light.color.to_array();
        if ui.color_edit_button_rgb(&mut color).changed() {
            light.color = color.into();
        }
        ui.checkbox(&mut light.casts_shadow, "Casts shadows");
    });
    let (unit, least_step) = if is_sun { (" lx", 1e-3) } else { (" cd", 1e-4 * scale_m.powi(2) as f32) };
    row(ui, "Intensity", |ui| amount(ui, &mut light.intensity, unit, least_step));
    if !is_sun {
        row(ui, "Position", |ui| {
            for metres in light.position.as_mut() {
                ui.add(DragValue::new(metres).speed(scale_m / 500.0));
            }
        });
        row(ui, "Radius", |ui| amount(ui, &mut light.radius_m, " m", scale_m as f32 * 1e-4));
    }
    match &mut light.kind {
        LightKind::Spot { direction, inner_angle, outer_angle, .. } => {
            aim(ui, direction);
            row(ui, "Outer cone", |ui| angle(ui, outer_angle, 0.01..=FRAC_PI_2));
            *inner_angle = inner_angle.min(*outer_angle);
            row(ui, "Inner cone", |ui| angle(ui, inner_angle, 0.0..=*outer_angle));
        }
        LightKind::Directional { direction, angular_radius } => {
            aim(ui, direction);
            row(ui, "Radius", |ui| angle(ui, angular_radius, 0.0..=FRAC_PI_4));
        }
        _ => {}
    }
    row(ui, "Shadow", |ui| ui.add(Slider::new(&mut light.shadow_strength, 0.0..=1.0).clamping(SliderClamping::Edits)));
}

/// A value of any magnitude, which a drag changes by proportion, or by `least_step`.
fn amount(ui: &mut Ui, value: &mut f32, unit: &str, least_step: f32) {
    let speed = (0.01 * *value).max(least_step);
    ui.add(DragValue::new(value).range(0.0..=f32::MAX).speed(speed).suffix(unit));
}

fn angle(ui: &mut Ui, radians: &mut f32, range: RangeInclusive<f32>) {
    let (mut degrees, (least, most)) = (radians.to_degrees(), range.into_inner());
    let slider = Slider::new(&mut degrees, least.to_degrees()..=most.to_degrees()).clamping(SliderClamping::Edits);
    if ui.add(slider.suffix("°")).changed() {
        *radians = degrees.to_radians().clamp(least, most);
    }
}

fn aim(ui: &mut Ui, direction: &mut Vec3) {
    row(ui, "Direction", |ui| {
        let mut unit = direction.normalize();
        if unit.as_mut().each_mut().map(|part| ui.add(DragValue::new(part).speed(0.01)).changed()).contains(&true) {
            *direction = unit.normalize_or(*direction);
        }
    });
}
