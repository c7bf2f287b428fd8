//! The scene that the options name, with its animation and its camera.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use antumbra::demo::{Demo, Hall};
use antumbra::import::{self, ImportError, LoadOptions, Model, Problem};
use antumbra::scene::{Camera, Light, LightId, LightKind, Scene};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget};

use crate::options::{LightingOptions, Options, SceneOptions};
use crate::terminal;

/// A load that takes longer shows its progress.
const QUIET_LOAD: Duration = Duration::from_millis(500);

/// A scene that can be posed at any time.
pub struct Stage {
    source: Source,
    /// Replaces the scene's own camera.
    fixed_camera: Option<Camera>,
    files: Vec<PathBuf>,
}

enum Source {
    File { scene: Box<Scene>, model: Box<Model>, camera: usize },
    Demo(Box<Demo>),
}

impl Stage {
    /// Loads or builds the scene, lights it and poses it at the options' time. It is framed and lit as it is at time 0,
    /// so that frames of different times share one view.
    pub fn load(Options { scene: options, lighting, frame }: &Options) -> Result<Self> {
        let mut source = Source::load(options)?;
        let (cameras, files) = match &source {
            Source::File { model, .. } => (model.camera_count(), model.files()),
            Source::Demo(_) => (1, &[][..]),
        };
        let files = [files, lighting.environment.as_slice()].concat();
        if let Some(index) = options.camera {
            ensure!(index < cameras, "there is no camera {index}: the scene has {cameras}, numbered from 0");
        }
        let fixed_camera = match (options.eye.zip(options.target), &mut source) {
            (Some((eye, target)), _) => {
                ensure!(eye != target, "--eye and --target are the same point");
                Some(Camera::looking_at(eye, target))
            }
            (None, Source::File { scene, .. }) if cameras == 0 => {
                Some(Camera::framing_scene(scene, f64::from(frame.size.x) / f64::from(frame.size.y)))
            }
            (None, _) => None,
        };
        light(source.scene_mut(), lighting)?;
        let mut stage = Self { source, fixed_camera, files };
        stage.pose(options.time)?;
        Ok(stage)
    }

    /// Moves everything, the camera too, to where it is at `seconds`.
    pub fn pose(&mut self, seconds: f64) -> Result<()> {
        let (scene, own_camera) = match &mut self.source {
            Source::File { scene, model, camera } => {
                model.pose(scene, seconds).with_context(|| format!("cannot pose the scene at {seconds} s"))?;
                (&mut **scene, model.camera(*camera, seconds))
            }
            Source::Demo(demo) => {
                demo.pose(seconds);
                let camera = *demo.scene.camera();
                (&mut demo.scene, Some(camera))
            }
        };
        let camera =
            self.fixed_camera.or(own_camera).with_context(|| format!("the camera has no pose at {seconds} s"))?;
        Ok(scene.set_camera(camera)?)
    }

    /// The model's file, each that it names, and the environment's.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The scene as last posed.
    pub fn scene(&self) -> &Scene {
        match &self.source {
            Source::File { scene, .. } => scene,
            Source::Demo(demo) => &demo.scene,
        }
    }

    /// The scene, to edit. The next pose moves again whatever is animated.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.source.scene_mut()
    }

    /// The light that `--light` and the atlas know by `index`.
    pub fn light(&self, index: usize) -> Result<LightId> {
        let mut lights = self.scene().lights().map(|(id, _)| id);
        let count = lights.len();
        lights.nth(index).with_context(|| format!("there is no light {index}: the scene has {count}, numbered from 0"))
    }
}

impl Source {
    fn scene_mut(&mut self) -> &mut Scene {
        match self {
            Self::File { scene, .. } => scene,
            Self::Demo(demo) => &mut demo.scene,
        }
    }

    fn load(options: &SceneOptions) -> Result<Self> {
        let Some(path) = &options.file else {
            let hall = |lights| Hall { lights, instances: options.instances, moving_lights: options.moving_lights };
            return Ok(Self::Demo(Box::new(options.lights.map(hall).map_or_else(Demo::lanterns, Demo::hall))));
        };
        let mut scene = Box::new(Scene::new());
        let model = load_file(path, options, &mut scene)?;
        model.warnings().iter().for_each(|warning| terminal::warning(warning));
        Ok(Self::File { scene, model: Box::new(model), camera: options.camera.unwrap_or(0) })
    }
}

/// The folder that a failed load needed to be allowed, if that is why it failed.
pub fn needed_folder(error: &anyhow::Error) -> Option<&Path> {
    match &error.downcast_ref::<ImportError>()?.problem {
        Problem::Outside { folder, .. } => Some(folder),
        _ => None,
    }
}

/// A path as one word for a shell. The model chose it, and the user may paste it.
fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

fn load_file(path: &Path, options: &SceneOptions, scene: &mut Scene) -> Result<Model> {
    let (bar, started) = (ProgressBar::hidden(), Instant::now());
    let report = |done, total| {
        if bar.is_hidden() && started.elapsed() > QUIET_LOAD {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let options =
        LoadOptions { scene: options.scene_number, progress: Some(&report), allowed_folders: &options.allowed_folders };
    let loaded = import::load_with(path, scene, &options);
    bar.finish_and_clear();
    loaded.map_err(anyhow::Error::from).map_err(|error| match needed_folder(&error).map(shell_word) {
        Some(folder) => error.context(format!("if you trust the model, add --allow-folder {folder} to load it")),
        None => error,
    })
}

fn light(scene: &mut Scene, options: &LightingOptions) -> Result<()> {
    if let Some(path) = &options.environment {
        scene.set_environment(Some(Arc::new(import::load_environment(path)?)));
    }
    for light in options.point_light.iter().chain(&options.spot_light) {
        scene.add_light(Light { radius_m: scene.default_light_radius_m(light.position), ..light.clone() })?;
    }
    if scene.lights().len() == 0 && !options.no_rig && !scene.add_light_rig()?.is_empty() {
        terminal::note("the scene has no lights, so a key and a fill light were added; --no-rig leaves them out");
    }
    for id in Vec::from_iter(scene.lights().map(|(id, _)| id)) {
        scene.edit_light(id, |light| {
            if let Some(radius_m) = options.light_radius {
                light.set_radius(radius_m);
            }
            if let (LightKind::Directional { angular_radius, .. }, Some(degrees)) = (&mut light.kind, options.sun_angle)
            {
                *angular_radius = degrees.to_radians() / 2.0;
            }
        })?;
    }
    let is_off = |(_, light): (_, &Light)| light.intensity * light.color.max_element() == 0.0;
    if scene.bounds().is_empty() {
        terminal::warning("the scene has nothing to draw");
    } else if scene.environment().is_none() && scene.lights().all(is_off) {
        terminal::warning("every light in the scene is off; --point-light or --environment adds light");
    }
    Ok(())
}
