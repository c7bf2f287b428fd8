//! Drawing the scene's surfaces as a viewpoint sees them, for any pass that does.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::UVec2;

use crate::assets::Uploaded;
use crate::batch::Batcher;
use crate::error::Result;
use crate::gpu::{Pipeline, RasterPass};
use crate::scene::Viewpoint;
use crate::shaders::{Cuts, slot};
use crate::space::Rect;
use crate::visible::SurfaceKey;

/// `start` is called before each draw, and gives its state.
pub(super) fn draw_surfaces<K: Copy + Ord>(
    pass: &mut RasterPass,
    pipeline: &Pipeline,
    (Uploaded { scene, assets }, viewpoint): (Uploaded, &Viewpoint),
    surfaces: Batcher<K>,
    mut start: impl FnMut(&mut RasterPass, K) -> SurfaceKey,
) -> Result<()> {
    let (batches, placements) = surfaces.finish();
    let (placements, screen) = (pass.upload(&placements)?, Rect::at(UVec2::ZERO, viewpoint.size));
    let shared = [(slot::SECTIONS, pass.upload(&[Cuts::around(scene, viewpoint.eye, f64::INFINITY)])?.into())];
    pass.viewport(screen, screen);
    let mut materials = HashMap::new();
    for batch in batches {
        let key = start(pass, batch.key);
        let (material, mesh) = (&scene.materials[key.material], &assets.meshes[key.mesh]);
        let bound = match materials.entry(key.material) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(assets.materials.prepare(pass, pipeline, scene, material, &shared)?),
        };
        pass.bind(pipeline, Some(bound));
        pass.sides(material.double_sided || key.opened, key.mirrored);
        pass.draw(&mesh.streams(placements), mesh.indices(), batch.triangles, batch.instances);
    }
    Ok(())
}
