//! Marks over the picture: one to select and drag each light by, and the inspected point.

use antumbra::Hit;
use antumbra::glam::{DVec2, DVec3, UVec2};
use antumbra::scene::{Light, LightKind, Viewpoint};
use egui::{Area, Color32, CursorIcon, Frame, Id, Label, Pos2, Rect, Rgba, Sense, Stroke, Ui, Vec2, pos2};

use super::state::State;
use super::{lights, picture};
use crate::terminal;

const RADIUS: f32 = 5.0;

/// From the world to points of the window and back.
struct Lens {
    viewpoint: Viewpoint,
    pixels_per_point: f64,
}

impl Lens {
    /// With the depth. `None` behind the camera.
    fn project(&self, position: DVec3) -> Option<(Pos2, f64)> {
        let clip = self.viewpoint.clip_from_relative * (position - self.viewpoint.eye).extend(1.0);
        let at =
            (DVec2::new(clip.x, clip.y) / clip.w + 1.0) / 2.0 * self.viewpoint.size.as_dvec2() / self.pixels_per_point;
        (clip.w > 0.0).then(|| (pos2(at.x as f32, at.y as f32), clip.z / clip.w))
    }

    fn unproject(&self, at: Pos2, depth: f64) -> DVec3 {
        self.viewpoint.world_from_pixel(picture::vector(at.to_vec2()) * self.pixels_per_point, depth)
    }
}

/// A dragged light moves parallel to the picture.
pub fn show(ui: &Ui, state: &mut State) {
    let viewpoint = state.scene().camera().viewpoint(state.settings.size);
    let (lens, painter) = (Lens { viewpoint, pixels_per_point: ui.pixels_per_point().into() }, ui.painter());
    let (mut selected, mut moved) = (state.selected, None);
    for (number, (id, light)) in state.scene().lights().enumerate() {
        let placed = lens.project(light.position).filter(|_| !matches!(light.kind, LightKind::Directional { .. }));
        let Some((mut at, depth)) = placed.filter(|(at, _)| ui.max_rect().contains(*at)) else { continue };
        let reach = Rect::from_center_size(at, Vec2::splat(4.0 * RADIUS));
        let response =
            ui.interact(reach, ui.id().with(id), Sense::CLICK | Sense::DRAG).on_hover_cursor(CursorIcon::Grab);
        if response.clicked() || response.dragged() {
            selected = Some(id);
        }
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.drag_delta() != Vec2::ZERO) {
            at = ui.max_rect().shrink(1.0).clamp(pointer);
            moved = Some((id, Light { position: lens.unproject(at, depth), ..light.clone() }));
        }
        let tint = light.color / light.color.max_element().max(f32::MIN_POSITIVE);
        painter.circle(at, RADIUS, Rgba::from_rgb(tint.x, tint.y, tint.z), Stroke::new(1.5, Color32::BLACK));
        if selected == Some(id) {
            let stroke = ui.visuals().selection.stroke;
            painter.circle_stroke(at, 2.0 * RADIUS, Stroke { width: 2.0, ..stroke });
            if let LightKind::Spot { direction, .. } = light.kind {
                let axis = direction.as_dvec3().normalize() * 0.15 * light.position.distance(viewpoint.eye);
                lens.project(light.position + axis).inspect(|(tip, _)| painter.arrow(at, *tip - at, stroke));
            }
        }
        response.on_hover_ui(|ui| _ = ui.label(lights::label(number, light)));
    }
    state.selected = selected;
    if let Some((pixel, hit)) = state.inspected
        && let Some((at, _)) = lens.project(hit.position).filter(|(at, _)| ui.max_rect().contains(*at))
    {
        cross(ui, at);
        let area = Area::new(Id::new("inspected")).fixed_pos(at + Vec2::splat(2.0 * RADIUS)).interactable(false);
        area.constrain_to(ui.max_rect()).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| ui.add(Label::new(describe(state, pixel, hit)).extend()));
        });
    }
    if let Some((id, light)) = moved {
        state.set_light(id, light);
    }
}

fn describe(state: &State, pixel: UVec2, hit: Hit) -> String {
    let name = state.scene().instance(hit.instance).map_or("", |instance| &instance.name);
    let texels = match state.selected_number().zip(state.shadows.as_ref()) {
        Some((light, shadows)) => Vec::from_iter(
            shadows
                .texels(light, hit.position)
                .map(|(face, texel)| format!("Texel {} in light {light}, {face}", texel.as_uvec2())),
        ),
        None => vec!["Select a light to find its atlas texel".into()],
    };
    let texels = if texels.is_empty() { "In none of the light's faces".into() } else { texels.join("\n") };
    format!("Pixel {pixel}  {}\nAt {:.4} m\n{texels}", terminal::printable(name), hit.position)
}

/// Marks the inspected point, or a texel of it.
pub fn cross(ui: &Ui, at: Pos2) {
    for arm in [Vec2::X, Vec2::Y].map(|axis| axis * 1.5 * RADIUS) {
        ui.painter().line_segment([at - arm, at + arm], Stroke::new(1.5, Color32::MAGENTA));
    }
}
