//! A loaded scene, stepped one frame at a time.

mod animation;
mod read_back;
mod view;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bevy::asset::LoadState;
use bevy::gltf::Gltf;
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, Texture, TextureDescriptor, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::renderer::RenderDevice;
use bevy::world_serialization::WorldInstance;

use crate::Outcome;
use crate::app::build_app;
use crate::facts::{FrameFacts, SharedFacts};
use crate::options::Options;

const TARGET_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Harness {
    pub app: App,
    facts: SharedFacts,
    target: Texture,
    pub lights: usize,
    /// Each animation clip's node in the animation graph, and its duration.
    clips: Vec<(AnimationNodeIndex, f32)>,
}

impl Harness {
    /// Loads the scene and runs it until frames no longer do one-off work.
    pub fn start(options: &Options) -> Outcome<Self> {
        let path = options.scene.canonicalize();
        let path = path.map_err(|e| format!("{}: {e}", options.scene.display()))?;
        let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else {
            return Err(format!("{} is not a file", path.display()));
        };
        let facts = SharedFacts::default();
        let app = build_app(options, folder.to_string_lossy().into(), facts.clone());
        let target = app.world().resource::<RenderDevice>().create_texture(&TextureDescriptor {
            label: Some("output"),
            size: Extent3d { width: options.size.x, height: options.size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TARGET_FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let mut harness = Self { app, facts, target, lights: 0, clips: Vec::new() };
        let clips = harness.spawn_scene(file.into())?;
        harness.set_up_animations(clips)?;
        harness.pose(options.time);
        harness.step()?;
        if !options.animate {
            // The pose stays, and a still scene pays nothing for animation.
            harness.each_player(|player| {
                player.stop_all();
            });
        }
        let all_soft = harness.set_up_lights(options);
        harness.set_up_camera(options, all_soft)?;
        harness.warm_up(options.warmup)?;
        Ok(harness)
    }

    pub fn step(&mut self) -> Outcome<FrameFacts> {
        self.app.update();
        if self.app.should_exit().is_some() {
            return Err("Bevy stopped after the error above".into());
        }
        Ok(self.facts.0.lock().unwrap().clone())
    }

    fn step_until(&mut self, what: &str, mut done: impl FnMut(&World, FrameFacts) -> Outcome<bool>) -> Outcome<()> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            let facts = self.step()?;
            if done(self.app.world(), facts)? {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Err(format!("gave up waiting for {what}"))
    }

    fn spawn_scene(&mut self, file: PathBuf) -> Outcome<Vec<Handle<AnimationClip>>> {
        let server = self.app.world().resource::<AssetServer>().clone();
        let handle: Handle<Gltf> = server.load(file);
        self.step_until("the file to load", |_, _| match server.load_state(&handle) {
            LoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(server.is_loaded_with_dependencies(&handle)),
        })?;

        let world = self.app.world_mut();
        let gltf = world.resource::<Assets<Gltf>>().get(&handle).unwrap();
        let clips = gltf.animations.clone();
        let scene = gltf.default_scene.as_ref().or(gltf.scenes.first());
        let scene = scene.ok_or("the file holds no scene")?.clone();
        let root = world.spawn(WorldAssetRoot(scene)).id();
        self.step_until("the scene to spawn", |world, _| {
            let spawner = world.resource::<WorldInstanceSpawner>();
            let instance = world.get::<WorldInstance>(root);
            Ok(instance.is_some_and(|instance| spawner.instance_is_ready(**instance)))
        })?;
        Ok(clips)
    }

    fn warm_up(&mut self, frames: u32) -> Outcome<()> {
        let (mut known, mut quiet) = (0, 0);
        self.step_until("the pipelines to compile", |_, facts| {
            if facts.pipelines_failed > 0 {
                return Err("a pipeline failed to compile".into());
            }
            let settled = facts.pipelines == known && facts.pipelines_waiting == 0;
            quiet = if settled { quiet + 1 } else { 0 };
            known = facts.pipelines;
            Ok(quiet >= frames)
        })
    }
}
