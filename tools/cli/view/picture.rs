//! The part of the window that shows the scene: playing, steering, and what is drawn over it.

use antumbra::glam::{DVec2, DVec3, UVec2};
use egui::{Align2, CentralPanel, Color32, FontId, Key, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2};

use super::state::{Purpose, Question, State};
use super::{atlas, markers};
use crate::render::Show;

const RADIANS_PER_POINT: f64 = 0.006;
/// The wheel's travel, in points, that halves the distance to the pivot.
const POINTS_PER_DOUBLING: f64 = 250.0;
/// In distances to the pivot, for each second.
const SPEED: f64 = 0.6;
const HASTE: f64 = 4.0;
const MOVES: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

/// The picture's top left corner is the window's.
pub fn pixel_at(ui: &Ui, at: Pos2) -> UVec2 {
    (vector(at.to_vec2()) * f64::from(ui.pixels_per_point())).as_uvec2()
}

pub fn vector(points: Vec2) -> DVec2 {
    DVec2::new(points.x.into(), points.y.into())
}

/// Takes the room that the panel has left, and leaves the scene ready to draw.
pub fn show(ui: &mut Ui, state: &mut State) {
    CentralPanel::no_frame().show(ui, |ui| {
        let rect = ui.max_rect();
        let response = ui.interact(rect, ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
        let corner = vector(rect.max.to_vec2()) * f64::from(ui.pixels_per_point());
        state.settings.size = corner.round().as_uvec2().max(UVec2::ONE);
        if state.playing {
            state.time += state.speed * f64::from(ui.input(|input| input.stable_dt));
            ui.ctx().request_repaint();
        }
        if state.show != Show::Atlas {
            steer(ui, &response, state);
        }
        state.pose();
        if !state.has_picture() {
            ui.painter().rect_filled(rect, 0.0, Color32::BLACK);
        } else if state.show == Show::Atlas {
            atlas::outline(ui, &response, state);
        } else if state.has_panel && !state.is_uploading {
            markers::show(ui, state);
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            ui.painter().rect_filled(rect, 0.0, Color32::from_black_alpha(160));
            headline(ui, rect, "Drop to open");
        } else if state.is_uploading {
            headline(ui, rect, "Uploading…");
        }
        state.requests.extend(state.notice.show(ui, rect));
    });
}

fn headline(ui: &Ui, picture: Rect, text: &str) {
    ui.painter().text(picture.center(), Align2::CENTER_CENTER, text, FontId::proportional(24.0), Color32::WHITE);
}

fn steer(ui: &Ui, response: &Response, state: &mut State) {
    let (camera, navigator, drag) = (*state.scene().camera(), &mut state.navigator, vector(response.drag_delta()));
    if drag != DVec2::ZERO && response.dragged_by(PointerButton::Primary) {
        navigator.turn(camera, drag * RADIANS_PER_POINT);
    } else if drag != DVec2::ZERO {
        navigator.pan(camera, drag / f64::from(response.rect.height().max(1.0)));
    }
    let (wheel, seconds, modifiers) = ui.input(|input| (input.smooth_scroll_delta.y, input.stable_dt, input.modifiers));
    if wheel != 0.0 && response.contains_pointer() {
        navigator.zoom(camera, (f64::from(wheel) / POINTS_PER_DOUBLING).exp2());
    }
    let held = MOVES.iter().filter(|(key, _)| ui.input(|input| input.key_down(*key)));
    let heading: DVec3 = held.map(|(_, direction)| direction).sum();
    if heading != DVec3::ZERO && !modifiers.command && !ui.ctx().egui_wants_keyboard_input() {
        // A slow frame must not throw the camera out of the scene.
        let step = SPEED * f64::from(seconds.min(0.25)) * if modifiers.shift { HASTE } else { 1.0 };
        navigator.travel(camera, heading.normalize() * step);
        ui.ctx().request_repaint();
    }
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let purpose = if response.double_clicked() { Purpose::Focus } else { Purpose::Inspect };
        state.questions.push(Question::Pick(Some(pixel_at(ui, at)), purpose));
    }
}
