//! Drawing the scene's surfaces as a viewpoint sees them, for any pass that does.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use bytemuck::{Pod, bytes_of};
use glam::UVec2;

use crate::assets::Uploaded;
use crate::draw::{DrawList, SurfaceKey};
use crate::error::Result;
use crate::gpu::{Bound, Gpu, LazyPipeline, Pipeline, RasterPass, RasterSpec, Resource};
use crate::scene::{MaterialId, Viewpoint};
use crate::shaders::{Cuts, GBUFFER_VERT, Placement, slot};
use crate::space::Rect;

/// What every pass of surfaces starts its pipelines from.
pub(super) fn surface_spec() -> RasterSpec<'static> {
    RasterSpec::new(&GBUFFER_VERT, Placement::STREAMS)
}

/// A pass's pipelines for triangles, lines and points, each without and with discarding.
#[derive(Default)]
pub(super) struct SurfacePipelines([[LazyPipeline; 2]; 3]);

/// One pass of surfaces.
pub(super) struct Surfaces<'a> {
    pub gpu: &'a Gpu,
    pub world: Uploaded<'a>,
    pub viewpoint: &'a Viewpoint,
    pub pipelines: &'a SurfacePipelines,
    /// That of each of the pipelines, but for its topology and whether it discards.
    pub spec: RasterSpec<'a>,
    /// What the pipelines bind besides a material and the section planes.
    pub resources: &'a [(u32, Resource<'a>)],
}

/// Each material's descriptors, which all the pipelines of a pass can bind.
pub(super) type Prepared = HashMap<MaterialId, Bound>;

impl<'a> Surfaces<'a> {
    /// Starts a rendering. Gives the function that sets a draw's state and its push constants.
    pub fn begin<'s, P: Pod>(
        &'s self,
        pass: &mut RasterPass,
        materials: &'s mut Prepared,
    ) -> Result<impl FnMut(&mut RasterPass, SurfaceKey, P) -> Result<()> + use<'a, 's, P>> {
        let Uploaded { scene, assets } = self.world;
        let cuts = pass.upload(&[Cuts::around(scene, self.viewpoint.eye, f64::INFINITY)])?;
        let (shared, mut pushed) = ([self.resources, &[(slot::SECTIONS, cuts.into())]].concat(), None);
        let (gpu, pipelines, spec) = (self.gpu, self.pipelines, self.spec);
        pass.viewport(Rect::at(UVec2::ZERO, self.viewpoint.size));
        Ok(move |pass: &mut RasterPass, key: SurfaceKey, params: P| {
            let spec = RasterSpec { topology: key.topology, trims: key.discards, ..spec };
            let lazy = &pipelines.0[key.topology as usize][usize::from(key.discards)];
            let (pipeline, material) = (lazy.get(|| Pipeline::raster(gpu, &spec))?, &scene.materials[key.material]);
            let bound = match materials.entry(key.material) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    *entry.insert(assets.materials.prepare(pass, pipeline, scene, material, &shared)?)
                }
            };
            pass.bind(pipeline, Some(bound));
            if pushed.replace(params).is_none_or(|before| bytes_of(&before) != bytes_of(&params)) {
                pass.push(pipeline, &params);
            }
            pass.sides(key.sides, key.mirrored);
            Ok(())
        })
    }

    /// `start` is called once for each key, in order, and gives its state and its push constants.
    pub fn draw<K: Copy + Ord + Hash, P: Pod>(
        &self,
        pass: &mut RasterPass,
        list: DrawList<K, Placement>,
        mut start: impl FnMut(K) -> (SurfaceKey, P),
    ) -> Result<()> {
        let mut materials = Prepared::new();
        let mut set_state = self.begin(pass, &mut materials)?;
        list.record(pass, self.world, |pass, key| {
            let (key, params) = start(key);
            set_state(pass, key, params)
        })
    }
}
