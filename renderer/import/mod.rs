//! Reads glTF 2.0 files into a [`Scene`]. `docs/gltf.md` lists what is supported, and the limits.
//!
//! A file is first planned, which checks every reference and size without decoding anything. Then its meshes and
//! images are decoded on all cores. Only after that is the scene touched.

mod accessor;
mod animation;
mod assembly;
mod bake;
mod bytes;
mod camera;
mod compressed_view;
mod container;
mod costs;
mod document;
mod draco;
mod environment;
mod error;
mod figure;
mod folders;
mod gallery;
mod geometry;
mod hierarchy;
mod images;
mod ktx;
mod light;
mod limits;
mod material;
mod model;
mod omissions;
mod plan;
mod progress;
mod rig;
mod skin;
mod source;
mod tangents;
#[cfg(test)]
mod tests;
mod transform;
mod uri;

use std::path::{Path, PathBuf};

pub use error::{ImportError, Problem};
pub use model::Model;

use crate::scene::{Environment, Scene};
use error::Result;
use plan::Plan;
use source::Source;

/// Choices for [`load_with`].
#[derive(Clone, Copy, Default)]
pub struct LoadOptions<'a> {
    /// Which of the file's `scenes` to load, in place of its default one.
    pub scene: Option<usize>,
    /// Told how many meshes and images are done, and of how many: first 0, then after each, from any thread.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// Folders beneath which the model may read any file. Without them it reads only what is beneath its own folder,
    /// and images beneath a folder named `textures` beside that. See [`Problem::Outside`].
    pub allowed_folders: &'a [PathBuf],
}

/// Adds the default scene of a `.gltf` or `.glb` file to `scene`, posed at time 0. The scene's camera is not
/// changed: see [`Model::camera`]. A failure leaves the scene as it was.
///
/// ```no_run
/// let mut scene = antumbra::scene::Scene::new();
/// let model = antumbra::import::load("room.glb", &mut scene)?;
/// model.pose(&mut scene, 1.5)?;
/// if let Some(camera) = model.camera(0, 1.5) {
///     scene.set_camera(camera)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load(path: impl AsRef<Path>, scene: &mut Scene) -> std::result::Result<Model, ImportError> {
    load_with(path, scene, &LoadOptions::default())
}

/// As [`load`], with a choice of scene, reports of progress and more folders to read from.
pub fn load_with(
    path: impl AsRef<Path>,
    scene: &mut Scene,
    options: &LoadOptions,
) -> std::result::Result<Model, ImportError> {
    let path = path.as_ref();
    import(path, scene, options).map_err(|fault| fault.in_file(path))
}

/// Reads an equirectangular `.hdr` or `.exr` image, whose values are taken as cd/m².
pub fn load_environment(path: impl AsRef<Path>) -> std::result::Result<Environment, ImportError> {
    let path = path.as_ref();
    environment::load(path).map_err(|fault| fault.in_file(path))
}

fn import(path: &Path, scene: &mut Scene, options: &LoadOptions) -> Result<Model> {
    let (document, source) = Source::open(path, options.allowed_folders)?;
    let plan = Plan::new(&document, source, options.scene)?;
    plan.rehearse()?;
    let decoded = plan.decode(options.progress)?;
    Ok(plan.commit(scene, decoded))
}
