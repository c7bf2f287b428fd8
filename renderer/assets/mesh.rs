//! Meshes on the device.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use slotmap::SecondaryMap;

use super::pages::{Amount, INDEX_BYTES, Page, PageId, Pages, Room};
use super::poses::Deformers;
use super::vertex::Attributes;
use crate::error::Result;
use crate::gpu::{Buffer, Fate, Frame, Geometry, Span};
use crate::scene::{Mesh, MeshId, Scene, Stamp};
use crate::shaders::DrawCommand;

pub(super) struct GpuMesh {
    pub stamp: Stamp,
    pub deformers: Option<Deformers>,
    /// Its indices are the mesh's own, and then its proxy's.
    room: Room,
    corners: u32,
    /// That of the frame which uploaded it.
    fate: Fate,
}

impl GpuMesh {
    fn is_fresh(&self, scene: &Scene, id: MeshId) -> bool {
        scene.meshes.stamp(id) == Some(self.stamp) && !self.fate.is_abandoned()
    }
}

#[derive(Default)]
pub(crate) struct Meshes {
    held: SecondaryMap<MeshId, GpuMesh>,
    pages: Pages,
}

/// For each page, the uploads to copy into it and their offsets there.
type Copies = BTreeMap<PageId, Vec<(Span, u64)>>;

impl Meshes {
    pub(super) fn get(&self, id: MeshId) -> Option<&GpuMesh> {
        self.held.get(id)
    }

    pub(super) fn can_be_posed(&self) -> bool {
        self.held.values().any(|mesh| mesh.deformers.is_some())
    }

    fn missing<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = (MeshId, &'a Mesh)> {
        let is_held = |id| self.held.get(id).is_some_and(|held| held.is_fresh(scene, id));
        scene.meshes.iter().filter(move |&(id, mesh)| mesh.primitive_count() > 0 && !is_held(id))
    }

    /// The vertices and indices that [`Self::update`] has yet to upload.
    pub(super) fn missing_bytes(&self, scene: &Scene) -> usize {
        self.missing(scene).map(|(_, mesh)| amount_of(mesh).offsets()[2] as usize).sum()
    }

    /// Uploads no further mesh once it has staged `room` bytes. Gives how much of that room is left.
    pub(super) fn update(&mut self, frame: &mut Frame, scene: &Scene, room: usize) -> Result<usize> {
        self.held.retain(|id, held| {
            let stays = held.is_fresh(scene, id);
            if !stays {
                self.pages.give_back(held.room.clone());
            }
            stays
        });
        let mut copies = Copies::new();
        // The meshes that were staged before a failure are held, so they are copied all the same.
        let left = self.stage_missing(frame, scene, room, &mut copies);
        copies.iter().for_each(|(&page, uploads)| frame.scatter(&self.pages[page].buffer, uploads));
        frame.seal_geometry(copies.keys().map(|&page| &self.pages[page].buffer));
        self.pages.drop_empty();
        left
    }

    fn stage_missing(
        &mut self,
        frame: &mut Frame,
        scene: &Scene,
        mut left: usize,
        copies: &mut Copies,
    ) -> Result<usize> {
        let missing = Vec::from_iter(self.missing(scene));
        let mut coming = missing.iter().fold(Amount::default(), |all, (_, mesh)| all.plus(amount_of(mesh)));
        for (id, mesh) in missing {
            if left == 0 {
                break;
            }
            let (wanted, data) = (amount_of(mesh), mesh.data());
            let (staged, deformers) = (stage(frame, mesh)?, Deformers::new(frame, data)?);
            let room = match deformers {
                Some(_) => self.pages.take_whole(frame.gpu, &format!("mesh {}", data.name), wanted)?,
                None => self.pages.take(frame.gpu, wanted, coming)?,
            };
            copies
                .entry(room.page)
                .or_default()
                .extend(staged.into_iter().zip(self.pages[room.page].offsets_of(&room)));
            let stamp = scene.meshes.stamp(id).expect("the mesh is in the scene");
            let corners = data.topology.corners() as u32;
            self.held.insert(id, GpuMesh { stamp, deformers, room, corners, fate: frame.fate() });
            coming = coming.minus(wanted);
            left = left.saturating_sub(wanted.offsets()[2] as usize);
        }
        Ok(left)
    }

    pub fn page_of(&self, id: MeshId) -> PageId {
        self.held[id].room.page
    }

    pub(super) fn page(&self, id: MeshId) -> &Page {
        &self.pages[self.page_of(id)]
    }

    /// That of the mesh's whole page. `posed` replaces the page's own vertices.
    pub(super) fn geometry(&self, id: MeshId, posed: Option<&Buffer>) -> Geometry {
        let Page { buffer, size, .. } = self.page(id);
        let positions = posed.unwrap_or(buffer).geometry();
        // Indices count from the start of the page, as lavapipe 22 ignores an index buffer's offset in indirect draws.
        Geometry { positions, attributes: positions.from(size.offsets()[0]), indices: buffer.geometry() }
    }

    /// Draws some of a mesh's primitives, once for each of `placements`, from its page's [geometry](Self::geometry).
    pub fn command(&self, id: MeshId, primitives: Range<u32>, placements: Range<u32>) -> DrawCommand {
        let GpuMesh { room, corners, .. } = &self.held[id];
        assert!(primitives.end * corners <= room.indices.len() as u32, "the primitives are the mesh's or its proxy's");
        DrawCommand {
            index_count: primitives.len() as u32 * corners,
            instance_count: placements.len() as u32,
            first_index: (self.pages[room.page].offsets_of(room)[2] / INDEX_BYTES) as u32 + primitives.start * corners,
            first_vertex: room.vertices.start,
            first_instance: placements.start,
        }
    }
}

fn amount_of(mesh: &Mesh) -> Amount {
    let indices = mesh.data().indices.len() + mesh.proxy.indices.len();
    Amount { vertices: mesh.data().positions.len() as u32, indices: indices as u32 }
}

/// Uploads the mesh's positions, attributes and indices, laid out as a page of just that size.
fn stage(frame: &mut Frame, mesh: &Mesh) -> Result<[Span; 3]> {
    let (data, [first_attribute, first_index, end]) = (mesh.data(), amount_of(mesh).offsets());
    let staged = frame.upload_with(end as usize, |bytes: &mut [u8]| {
        let (vertices, indices) = bytes.split_at_mut(first_index as usize);
        let (positions, attributes) = vertices.split_at_mut(first_attribute as usize);
        let (own, proxys) = indices.split_at_mut(size_of_val(&data.indices[..]));
        positions.copy_from_slice(cast_slice(&data.positions));
        cast_slice_mut(attributes).iter_mut().zip(0..).for_each(|(place, at)| *place = Attributes::of(data, at));
        own.copy_from_slice(cast_slice(&data.indices));
        proxys.copy_from_slice(cast_slice(&mesh.proxy.indices));
    })?;
    let (vertices, indices) = staged.split_at(first_index);
    let (positions, attributes) = vertices.split_at(first_attribute);
    Ok([positions, attributes, indices])
}
