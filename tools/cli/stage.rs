//! The scene that the options name, with its animation and its camera.

use antumbra::demo::{Demo, Hall};
use antumbra::glam::UVec2;
use antumbra::import::{self, Model};
use antumbra::scene::{Camera, LightId, Scene};
use anyhow::{Context, Result, ensure};

use crate::options::SceneOptions;
use crate::terminal;

/// A scene that can be posed at any time.
pub struct Stage {
    source: Source,
    /// Replaces the scene's own camera.
    fixed_camera: Option<Camera>,
}

enum Source {
    File { scene: Box<Scene>, model: Box<Model>, camera: usize },
    Demo(Box<Demo>),
}

impl Stage {
    /// Loads or builds the scene, for an image of `size` pixels, and poses it at the options' time.
    pub fn load(options: &SceneOptions, size: UVec2) -> Result<Self> {
        let mut source = Source::load(options)?;
        let cameras = match &source {
            Source::File { model, .. } => model.camera_count(),
            Source::Demo(_) => 1,
        };
        if let Some(index) = options.camera {
            ensure!(index < cameras, "there is no camera {index}: the scene has {cameras}, numbered from 0");
        }
        let fixed_camera = match (options.eye.zip(options.target), &mut source) {
            (Some((eye, target)), _) => {
                ensure!(eye != target, "--eye and --target are the same point");
                Some(Camera::looking_at(eye, target))
            }
            (None, Source::File { scene, model, .. }) if cameras == 0 => {
                // Framed at time 0, so that frames of different times share one view.
                model.pose(scene, 0.0)?;
                Some(Camera::framing(scene.bounds(), f64::from(size.x) / f64::from(size.y)))
            }
            (None, _) => None,
        };
        let mut stage = Self { source, fixed_camera };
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

    /// The scene as last posed.
    pub fn scene(&self) -> &Scene {
        match &self.source {
            Source::File { scene, .. } => scene,
            Source::Demo(demo) => &demo.scene,
        }
    }

    /// The light that `--light` and the atlas know by `index`.
    pub fn light(&self, index: usize) -> Result<LightId> {
        let mut lights = self.scene().lights().map(|(id, _)| id);
        let count = lights.len();
        lights.nth(index).with_context(|| format!("there is no light {index}: the scene has {count}, numbered from 0"))
    }
}

impl Source {
    fn load(options: &SceneOptions) -> Result<Self> {
        let Some(path) = &options.file else {
            let hall = |lights| Hall { lights, instances: options.instances, moving_lights: options.moving_lights };
            return Ok(Self::Demo(Box::new(options.lights.map(hall).map_or_else(Demo::lanterns, Demo::hall))));
        };
        let mut scene = Box::new(Scene::new());
        let model = import::load(path, &mut scene)?;
        model.warnings().iter().for_each(|warning| terminal::warning(warning));
        Ok(Self::File { scene, model: Box::new(model), camera: options.camera.unwrap_or(0) })
    }
}
