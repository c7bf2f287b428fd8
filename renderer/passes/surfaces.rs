//! Drawing the scene's surfaces as a viewpoint sees them, for any pass that does.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ash::vk::Format;
use bytemuck::{Pod, bytes_of};
use glam::UVec2;

use crate::assets::{GpuMesh, Uploaded};
use crate::batch::Batcher;
use crate::error::Result;
use crate::gpu::{Gpu, LazyPipeline, Pipeline, RasterPass, RasterSpec, Resource, Shader};
use crate::scene::{Topology, Viewpoint};
use crate::shaders::{Cuts, GBUFFER_VERT, slot};
use crate::space::Rect;
use crate::visible::SurfaceKey;

/// A pass's pipelines for triangles, lines and points.
#[derive(Default)]
pub(super) struct SurfacePipelines([LazyPipeline; 3]);

impl SurfacePipelines {
    pub fn get(
        &self,
        gpu: &Gpu,
        (fragment, blends): (&Shader, bool),
        (colors, unwritten): (&[Format], Option<usize>),
        topology: Topology,
    ) -> Result<&Pipeline> {
        let spec = RasterSpec {
            vertex: &GBUFFER_VERT,
            fragment: Some(fragment),
            streams: GpuMesh::SURFACE,
            colors,
            unwritten,
        };
        self.0[topology as usize].get(|| Pipeline::primitives(gpu, &spec, topology, blends))
    }
}

/// `resources` is what the pipelines bind besides a material. `start` is called before each draw, and gives its state
/// and its push constants.
pub(super) fn draw_surfaces<'p, K: Copy + Ord, P: Pod>(
    pass: &mut RasterPass,
    (pipelines, resources): (impl Fn(Topology) -> Result<&'p Pipeline>, &[(u32, Resource)]),
    (Uploaded { scene, assets }, viewpoint): (Uploaded, &Viewpoint),
    surfaces: Batcher<K>,
    mut start: impl FnMut(K) -> (SurfaceKey, P),
) -> Result<()> {
    let (batches, placements) = surfaces.finish();
    let (placements, screen) = (pass.upload(&placements)?, Rect::at(UVec2::ZERO, viewpoint.size));
    let cuts = pass.upload(&[Cuts::around(scene, viewpoint.eye, f64::INFINITY)])?;
    let shared = [resources, &[(slot::SECTIONS, cuts.into())]].concat();
    pass.viewport(screen, screen);
    let (mut materials, mut pushed) = (HashMap::new(), None);
    for batch in batches {
        let (key, params) = start(batch.key);
        let (material, pipeline) = (&scene.materials[key.material], pipelines(scene.meshes[key.mesh].data().topology)?);
        let bound = match materials.entry(key.material) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(assets.materials.prepare(pass, pipeline, scene, material, &shared)?),
        };
        pass.bind(pipeline, Some(bound));
        if pushed.replace(params).is_none_or(|before| bytes_of(&before) != bytes_of(&params)) {
            pass.push(pipeline, &params);
        }
        pass.sides(key.sides, key.mirrored);
        let streams = assets.streams(key.mesh, key.posed, placements);
        pass.draw(&streams, assets.meshes[key.mesh].indices(), batch.triangles, batch.instances);
    }
    Ok(())
}
