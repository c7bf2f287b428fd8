//! Reads glTF 2.0 files into a [`Scene`]. `docs/gltf.md` lists what is supported, and the limits.
//!
//! A file is first planned, which checks every reference and size without decoding anything. Then its meshes and
//! images are decoded on all cores. Only after that is the scene touched.

mod accessor;
mod animation;
mod camera;
mod document;
mod error;
mod geometry;
mod hierarchy;
mod images;
mod light;
mod limits;
mod material;
mod model;
mod plan;
mod rig;
mod source;
#[cfg(test)]
mod tests;
mod uri;

use std::path::Path;

use rayon::prelude::*;

pub use error::{ImportError, Problem};
pub use model::Model;

use crate::scene::Scene;
use error::Result;
use geometry::Geometry;
use images::EncodedImage;
use plan::Plan;
use source::Source;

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
    let path = path.as_ref();
    import(path, scene).map_err(|fault| fault.in_file(path))
}

fn import(path: &Path, scene: &mut Scene) -> Result<Model> {
    let (document, source) = Source::open(path)?;
    let plan = Plan::new(&document, source)?;
    plan.rehearse()?;
    // A job for each item, as their sizes differ a thousandfold.
    let (meshes, textures) = rayon::join(
        || plan.geometries.par_iter().with_max_len(1).map(Geometry::decode).collect::<Result<Vec<_>>>(),
        || plan.images.par_iter().with_max_len(1).map(EncodedImage::decode).collect::<Result<Vec<_>>>(),
    );
    Ok(plan.commit(scene, meshes?, textures?))
}
