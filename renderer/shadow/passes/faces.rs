//! Draws casters into the atlas: resting ones first, then moving ones over a cached copy of those.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use slotmap::SecondaryMap;

use super::Atlas;
use crate::assets::{Assets, GpuMesh};
use crate::batch::Batcher;
use crate::error::Result;
use crate::gpu::{Bound, Frame, Gpu, Load, PassKind, Pipeline, RasterPass, RasterSpec, Sides};
use crate::scene::{MaterialId, Scene};
use crate::shaders::{FACES_CUTOUT_FRAG, FACES_CUTOUT_VERT, FACES_VERT};
use crate::shadow::plan::{CasterKey, FaceUpdate};

pub(in crate::shadow) struct FacesPass {
    solid: Pipeline,
    cutout: Pipeline,
}

/// What the draws of one pass share.
struct Painter<'a> {
    pipelines: &'a FacesPass,
    scene: &'a Scene,
    assets: &'a Assets,
    materials: HashMap<MaterialId, Bound>,
}

impl FacesPass {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let pipeline = |vertex, fragment, streams| {
            Pipeline::raster(gpu, &RasterSpec { vertex, fragment, streams, colors: &[], unwritten: None })
        };
        Ok(Self {
            solid: pipeline(&FACES_VERT, None, GpuMesh::SOLID)?,
            cutout: pipeline(&FACES_CUTOUT_VERT, Some(&FACES_CUTOUT_FRAG), GpuMesh::CUTOUT)?,
        })
    }

    pub fn record(
        &self,
        frame: &mut Frame,
        (scene, assets): (&Scene, &Assets),
        mut updates: Vec<FaceUpdate>,
        atlas: &Atlas,
    ) -> Result<()> {
        let mut painter = Painter { pipelines: self, scene, assets, materials: HashMap::new() };
        if updates.iter().any(|update| update.clears) {
            frame.raster("shadow faces", &[], (&atlas.depth, Load::Keep), |pass| {
                // Clears between draws would each end a batch.
                pass.clear_depth(updates.iter().filter(|update| update.clears).map(|update| update.region));
                painter.draw_layer(pass, &mut updates, |update| &mut update.resting)
            })?;
        }
        let saves = Vec::from_iter(updates.iter().filter_map(|update| update.save));
        let restores = Vec::from_iter(updates.iter().filter_map(|update| update.restore));
        if !(saves.is_empty() && restores.is_empty()) {
            frame.pass("shadow cache", PassKind::Transfer, |frame| {
                frame.copy_rects(&atlas.depth, &atlas.cache, &saves);
                frame.copy_rects(&atlas.cache, &atlas.depth, &restores);
                Ok(())
            })?;
        }
        if updates.iter().any(|update| !update.moving.is_empty()) {
            frame.raster("moving casters", &[], (&atlas.depth, Load::Keep), |pass| {
                painter.draw_layer(pass, &mut updates, |update| &mut update.moving)
            })?;
        }
        Ok(())
    }
}

impl Painter<'_> {
    fn draw_layer(
        &mut self,
        pass: &mut RasterPass,
        updates: &mut [FaceUpdate],
        layer: impl Fn(&mut FaceUpdate) -> &mut Batcher<CasterKey>,
    ) -> Result<()> {
        let lights = self.scene.lights().enumerate().map(|(number, (id, light))| (id, (number, &light.name)));
        let lights = SecondaryMap::from_iter(lights);
        for faces in updates.chunk_by_mut(|a, b| a.light == b.light) {
            let (number, name) = lights[faces[0].light];
            pass.labelled(format!("light {number} {name}").trim_end(), |pass| {
                faces.iter_mut().try_for_each(|face| {
                    let casters = std::mem::take(layer(face));
                    if casters.is_empty() {
                        Ok(())
                    } else {
                        pass.labelled(face.name, |pass| self.draw(pass, face, casters))
                    }
                })
            })?;
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut RasterPass, face: &FaceUpdate, casters: Batcher<CasterKey>) -> Result<()> {
        let (batches, placements) = casters.finish();
        let (placements, FacesPass { solid, cutout }) = (pass.upload(&placements)?, self.pipelines);
        pass.viewport(face.region, face.changed);
        pass.push(solid, &face.params);
        for batch in batches {
            match batch.key.one_sided {
                Some(mirrored) => pass.sides(Sides::Front, mirrored),
                None => pass.sides(Sides::Both, false),
            }
            let mesh = &self.assets.meshes[batch.key.mesh];
            let streams = self.assets.streams(batch.key.mesh, batch.key.posed, placements);
            if let Some(id) = batch.key.cutout {
                let bound = match self.materials.entry(id) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => *entry.insert(self.assets.materials.prepare(
                        pass,
                        cutout,
                        self.scene,
                        &self.scene.materials[id],
                        &[],
                    )?),
                };
                pass.bind(cutout, Some(bound));
                pass.draw(&streams, mesh.indices(), batch.triangles, batch.instances);
            } else {
                pass.bind(solid, None);
                let indices = if batch.key.posed.is_some() { mesh.indices() } else { mesh.proxy_indices() };
                pass.draw(&streams[..2], indices, batch.triangles, batch.instances);
            }
        }
        Ok(())
    }
}
