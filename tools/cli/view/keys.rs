//! The keyboard's commands, dropped files, and the help that lists every control.

use clap::ValueEnum;
use egui::{Align2, Grid, Key, Ui, Window};

use super::lights::NewLight;
use super::notice::Notice;
use super::picture;
use super::state::{Purpose, Question, Request, State};
use crate::render::Show;

const HELP: &[(&str, &str)] = &[
    ("Drag", "Orbit, or look around in flight"),
    ("Right or middle drag", "Pan"),
    ("Wheel", "Move closer or away"),
    ("W A S D, Q E", "Move, down and up; faster with Shift"),
    ("Double click", "Orbit that point"),
    ("F", "Switch between orbit and fly"),
    ("R", "Back to the scene's camera"),
    ("Click or drag a marker", "Select or move a light"),
    ("Click a surface", "Find its texel in the light's faces"),
    ("L, Shift+L", "Add a point or spot light at the pointer"),
    ("Delete, Backspace", "Remove the selected light"),
    ("1 to 5", "Lit, shadow, penumbra, atlas, tiles"),
    ("Space", "Play or pause"),
    ("Drop a file", "Open it"),
    ("F2", "Save the picture"),
    ("F9", "Save a RenderDoc capture"),
    ("P", "Show or hide the panel and markers"),
    ("H, F1", "Show or hide this help"),
    ("Esc", "Close this, a message or the selection"),
    (if cfg!(target_os = "macos") { "Cmd+Q" } else { "Ctrl+Q" }, "Quit"),
];

const VIEW_KEYS: [Key; 5] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];

/// Carries out this frame's commands, and shows the help if it is open.
pub fn handle(ui: &Ui, state: &mut State) {
    let (events, dropped) = ui.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
    state.requests.extend(dropped.last().map(|file| Request::Open(file.path().into())));
    for event in events {
        let egui::Event::Key { key, pressed: true, repeat: false, modifiers, .. } = event else { continue };
        if modifiers.command {
            state.requests.extend((key == Key::Q).then_some(Request::Quit));
        } else if !ui.ctx().egui_wants_keyboard_input() {
            press(ui, state, key, modifiers.shift);
        }
    }
    let help = Window::new("Controls").anchor(Align2::LEFT_TOP, [8.0, 8.0]).collapsible(false).resizable(false);
    help.open(&mut state.has_help).show(ui.ctx(), |ui| {
        Grid::new("controls").striped(true).min_row_height(14.0).show(ui, |ui| {
            for (control, effect) in HELP {
                ui.strong(*control);
                ui.label(*effect);
                ui.end_row();
            }
        });
    });
}

fn press(ui: &Ui, state: &mut State, key: Key, shift: bool) {
    match key {
        Key::F => state.navigator.flies ^= true,
        Key::R => state.reset_camera(),
        Key::L => {
            let pixel = ui.ctx().pointer_hover_pos().map(|at| picture::pixel_at(ui, at));
            let kind = if shift { NewLight::Spot } else { NewLight::Point };
            let pixel = pixel.filter(|pixel| pixel.cmplt(state.settings.size).all());
            state.questions.push(Question::Pick(pixel, Purpose::Add(kind)));
        }
        // The key that a Mac labels "delete" is Backspace.
        Key::Delete | Key::Backspace => state.remove_selected(),
        Key::Space => state.playing ^= true,
        Key::F2 => state.questions.push(Question::Screenshot),
        Key::F9 => state.capture(),
        Key::P => state.has_panel ^= true,
        Key::H | Key::F1 => state.has_help ^= true,
        Key::Escape if state.has_help => state.has_help = false,
        Key::Escape if matches!(state.notice, Notice::Failed(..)) => state.notice = Notice::None,
        Key::Escape => (state.selected, state.inspected) = (None, None),
        _ => {
            let chosen = VIEW_KEYS.iter().zip(Show::value_variants()).find(|(bound, _)| **bound == key);
            state.show = chosen.map_or(state.show, |(_, show)| *show);
        }
    }
}
