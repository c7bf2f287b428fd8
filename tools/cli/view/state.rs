//! What the user sees and changes. It holds nothing of the window or the device.

use std::path::PathBuf;

use antumbra::glam::UVec2;
use antumbra::scene::{Light, LightId, Scene};
use antumbra::{Hit, Settings};
use anyhow::Result;

use super::Viewing;
use super::atlas::Shadows;
use super::graph::Graph;
use super::lights::{self, NewLight};
use super::navigator::Navigator;
use super::notice::Notice;
use crate::options::Options;
use crate::render::Show;
use crate::stage::Stage;

/// Work for after the frame.
pub enum Request {
    Open(PathBuf),
    /// To load again what was refused, with options that allow it.
    Retry(Box<Options>),
    Capture,
    Quit,
}

/// Something to read back from the next frame.
pub enum Question {
    Screenshot,
    /// What a pixel shows, by default the middle one.
    Pick(Option<UVec2>, Purpose),
}

/// What a pick is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Inspect,
    /// To orbit at that distance.
    Range,
    /// To look at that point and orbit it.
    Focus,
    Add(NewLight),
}

pub struct State {
    stage: Stage,
    /// The time that the stage is posed for.
    posed: Option<f64>,
    pub time: f64,
    pub playing: bool,
    pub speed: f64,
    pub navigator: Navigator,
    /// Their size is the picture's, which the layout decides.
    pub settings: Settings,
    /// Whether the scene changed since it was last drawn.
    pub changed: bool,
    pub show: Show,
    pub selected: Option<LightId>,
    /// Whether debug views are limited to the selected light.
    pub only_selected: bool,
    /// The last pixel that was clicked, and what it showed.
    pub inspected: Option<(UVec2, Hit)>,
    /// Whether the last attempt to draw the scene failed, so that there is no picture.
    pub is_refused: bool,
    /// Whether the scene is still on its way to the device, so that the picture is the last scene's, if there is one.
    pub is_uploading: bool,
    /// That of the last picture that was drawn.
    pub picture_size: Option<UVec2>,
    /// Those of the picture.
    pub shadows: Option<Shadows>,
    pub graph: Graph,
    pub notice: Notice,
    pub has_panel: bool,
    pub has_help: bool,
    pub typed_path: String,
    pub requests: Vec<Request>,
    pub questions: Vec<Question>,
}

impl State {
    pub fn new(stage: Stage, view: &Viewing) -> Result<Self> {
        let (time, is_timed) = (view.options.scene.time, view.frames.is_some());
        Ok(Self {
            selected: view.light.map(|index| stage.light(index)).transpose()?,
            only_selected: view.light.is_some(),
            navigator: Navigator::new(stage.scene()),
            stage,
            posed: Some(time),
            time,
            playing: view.animate && !is_timed,
            speed: 1.0,
            settings: view.options.frame.settings(),
            changed: true,
            show: view.show,
            inspected: None,
            is_refused: false,
            is_uploading: false,
            picture_size: None,
            shadows: None,
            graph: Graph::default(),
            notice: Notice::default(),
            has_panel: !view.no_panel,
            has_help: false,
            typed_path: String::new(),
            requests: Vec::new(),
            questions: Vec::from_iter((!is_timed).then_some(Question::Pick(None, Purpose::Range))),
        })
    }

    pub fn scene(&self) -> &Scene {
        self.stage.scene()
    }

    /// Whether there is a picture to fill the room that the layout gives it.
    pub fn has_picture(&self) -> bool {
        !self.is_refused && (!self.is_uploading || self.picture_size == Some(self.settings.size))
    }

    pub fn shown(&self) -> antumbra::Show {
        let light = self.selected.filter(|_| self.only_selected);
        self.show.debug_view().map_or(antumbra::Show::Lit, |view| antumbra::Show::Debug(view, light))
    }

    /// The selected light's position in the scene's list.
    pub fn selected_number(&self) -> Option<usize> {
        self.scene().lights().position(|(id, _)| Some(id) == self.selected)
    }

    /// A reload keeps the camera, the time and the number of the selected light.
    pub fn replace_stage(&mut self, stage: Stage, time: f64, is_reload: bool) {
        self.selected = self.selected_number().filter(|_| is_reload).and_then(|number| stage.light(number).ok());
        (self.stage, self.posed, self.inspected, self.changed) = (stage, Some(time), None, true);
        if !is_reload {
            self.time = time;
            self.reset_camera();
        }
    }

    /// Goes back to the scene's own camera.
    pub fn reset_camera(&mut self) {
        self.posed = None;
        self.navigator.camera = None;
        self.pose();
        self.navigator = Navigator { flies: self.navigator.flies, ..Navigator::new(self.scene()) };
        self.questions.push(Question::Pick(None, Purpose::Range));
    }

    /// Brings the scene to the time, and gives it the user's camera.
    pub fn pose(&mut self) {
        if self.posed.replace(self.time) != Some(self.time) {
            self.changed = true;
            if let Err(error) = self.stage.pose(self.time) {
                self.playing = false;
                self.notice.fail(&error);
            }
        }
        if let Some(camera) = self.navigator.camera {
            // One that has left the world stays where it was.
            _ = self.stage.scene_mut().set_camera(camera);
            self.navigator.camera = Some(*self.scene().camera());
        }
    }

    /// Changes the scene, and shows a refusal.
    fn edit<T>(&mut self, edit: impl FnOnce(&mut Scene) -> Result<T, antumbra::scene::SceneError>) -> Option<T> {
        self.changed = true;
        edit(self.stage.scene_mut()).map_err(|error| self.notice.fail(&error.into())).ok()
    }

    pub fn set_light(&mut self, id: LightId, light: Light) {
        if self.scene().light(id) != Some(&light) {
            self.edit(|scene| scene.edit_light(id, |old| *old = light));
        }
    }

    pub fn remove_selected(&mut self) {
        if let Some(id) = self.selected.take() {
            self.edit(|scene| scene.remove_light(id));
        }
    }

    pub fn capture(&mut self) {
        self.notice.busy("Capturing…".into());
        self.requests.push(Request::Capture);
    }

    pub fn picked(&mut self, pixel: UVec2, hit: Option<Hit>, purpose: Purpose) {
        let camera = *self.scene().camera();
        match (purpose, hit) {
            (Purpose::Inspect, _) => self.inspected = hit.map(|hit| (pixel, hit)),
            (Purpose::Range, Some(hit)) => self.navigator.distance_m = camera.position.distance(hit.position),
            (Purpose::Focus, Some(hit)) => self.navigator.focus(camera, hit.position),
            (Purpose::Range | Purpose::Focus, None) => {}
            (Purpose::Add(kind), _) => {
                let point = hit.map_or_else(|| self.navigator.pivot(&camera), |hit| hit.position);
                let light = lights::over(self.scene(), point, kind);
                self.selected = self.edit(|scene| scene.add_light(light));
            }
        }
    }
}
