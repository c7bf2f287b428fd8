//! Where the last frame's faces went: outlined over the atlas view, and listed for a light.

use antumbra::View;
use antumbra::atlas::PlacedLight;
use antumbra::glam::{DVec3, UVec2, Vec2};
use antumbra::shadow::{FaceResolution, SideLimit};
use egui::{Align2, Color32, FontId, Grid, Rect, Response, Stroke, StrokeKind, Ui, pos2};

use super::state::State;
use super::{lights, markers};

/// A face that is narrower, in points, has no room for its name.
const LABELLED: f32 = 64.0;

/// A frame's atlas.
pub struct Shadows {
    size: UVec2,
    lights: Vec<PlacedLight>,
    faces: Vec<FaceResolution>,
}

impl Shadows {
    /// `None` if the view has no frame.
    pub fn of(view: &View) -> Option<Self> {
        let (layout, lights) = view.atlas().ok()?;
        Some(Self { size: layout.size, lights, faces: view.resolutions().ok()? })
    }

    fn faces_of(&self, light: usize) -> &[FaceResolution] {
        let first = self.faces.partition_point(|face| face.light < light);
        &self.faces[first..self.faces.partition_point(|face| face.light <= light)]
    }

    /// The texel that holds the ray from a light to a point, in each face that has one.
    pub fn texels(&self, light: usize, point: DVec3) -> impl Iterator<Item = (&'static str, Vec2)> {
        let placed = self.lights.iter().filter(move |placed| placed.id == light as u64);
        let texels =
            placed.flat_map(move |at| at.faces.iter().map(move |face| face.texel((point - at.centre).as_vec3())));
        self.faces_of(light).iter().zip(texels).filter_map(|(face, texel)| Some((face.face, texel?)))
    }

    /// A light's largest side, and what held it.
    pub fn summary(&self, light: usize) -> String {
        match self.faces_of(light).iter().max_by_key(|face| face.region.size) {
            Some(FaceResolution { region, limit: Some(limit), .. }) => format!("{} ({})", region.size, limit.name()),
            Some(face) => face.region.size.to_string(),
            None => "no faces".into(),
        }
    }

    /// Lists the side of each of a light's faces, and why.
    pub fn table(&self, ui: &mut Ui, light: usize) {
        if self.faces_of(light).is_empty() {
            ui.weak("It has no faces: it casts no shadow, or reaches nothing in view.");
            return;
        }
        Grid::new("faces").striped(true).show(ui, |ui| {
            for heading in ["Face", "Side", "Deserved", "Held by"] {
                ui.weak(heading)
                    .on_hover_text("A face deserves texels by the pixels it serves and its share of their light");
            }
            ui.end_row();
            for FaceResolution { face, region, deserved, limit, .. } in self.faces_of(light) {
                ui.label(*face);
                ui.label(region.size.to_string());
                ui.label(format!("{deserved:.0}"));
                ui.label(limit.map_or("nothing", SideLimit::name));
                ui.end_row();
            }
        });
    }
}

/// Outlines each region and the inside of its guard band. A click selects the face's light.
pub fn outline(ui: &Ui, picture: &Response, state: &mut State) {
    let Some(shadows) = &state.shadows else { return };
    // As `debug_view.comp` fits the atlas to the picture.
    let scale = (state.settings.size.as_vec2() / shadows.size.as_vec2()).min_element() / ui.pixels_per_point();
    let (place, selected) = (|texel: Vec2| pos2(texel.x * scale, texel.y * scale), state.selected_number());
    let mut hovered = None;
    for face in shadows.faces.iter().filter(|face| !state.only_selected || selected.is_none_or(|is| is == face.light)) {
        let region = face.region;
        let outer = Rect::from_min_max(place(region.origin.as_vec2()), place((region.origin + region.size).as_vec2()));
        let color = if selected == Some(face.light) { Color32::CYAN } else { Color32::from_white_alpha(110) };
        let (guard, painter) = (region.guard() as f32 * scale, ui.painter_at(outer));
        painter.rect_stroke(outer.shrink(guard), 0.0, Stroke::new(1.0, Color32::ORANGE), StrokeKind::Inside);
        painter.rect_stroke(outer, 0.0, Stroke::new(1.0, color), StrokeKind::Inside);
        if outer.width() > LABELLED {
            let (corner, text) = (outer.shrink(guard + 3.0).min, format!("{} {}", face.light, face.face));
            for (shift, color) in [(1.0, Color32::BLACK), (0.0, Color32::WHITE)] {
                let at = corner + egui::Vec2::splat(shift);
                painter.text(at, Align2::LEFT_TOP, &text, FontId::proportional(11.0), color);
            }
        }
        hovered = picture.hover_pos().filter(|at| outer.contains(*at)).map(|at| (face, at / scale)).or(hovered);
    }
    if let Some((light, (_, hit))) = selected.zip(state.inspected) {
        shadows.texels(light, hit.position).for_each(|(_, texel)| markers::cross(ui, place(texel)));
    }
    let Some((face, texel)) = hovered else { return };
    let Some((id, light)) = state.scene().lights().nth(face.light) else { return };
    let (name, side) = (lights::label(face.light, light), face.region.size);
    let text =
        format!("{name}, {}\n{side} texels a side\ntexel {:.0}, {:.0}", face.face, texel.x.floor(), texel.y.floor());
    if picture.clone().on_hover_text_at_pointer(text).clicked() {
        state.selected = Some(id);
    }
}
