//! The shadow mask and everything that reading it takes. `include/mask_format.glsl` describes the format.

use std::sync::{Arc, OnceLock};

use ash::vk;
use glam::{DMat4, DVec3, DVec4, Vec2};

use super::ShadowSettings;
use super::budget::{CODES_PER_BLOCK, MaskSize};
use super::passes::Atlas;
use super::plan::Decisions;
use crate::error::Result;
use crate::gpu::{Buffer, Frame, Gpu, Groups, LastingSet, Layout, PassKind, Resource};
use crate::scene::{LightId, Viewpoint};
use crate::shaders::{
    CounterData, DispatchData, ENDLESS_M, FaceData, Job, LightData, Pair, Tile, TileList, TileWork, ViewData, Wanted,
    slot,
};

/// How many steps of the rasterizer's grid a surface may be off by. Rounding a corner gives up to 1.4, and the rest,
/// which was fitted by scoring against ray tracing, is for interpolating in floats.
const ROUNDING_STEPS: f32 = 5.0;

/// What is sized by the picture.
pub(super) struct Storage {
    pub size: MaskSize,
    pub tile_lists: Buffer,
    pub pairs: Buffer,
    pub blocks: Buffer,
    pub tiles: Buffer,
    pub tile_works: Buffer,
    pub wanted: Buffer,
    pub jobs: Buffer,
    pub block_jobs: Buffer,
    pub transposed_blocks: Buffer,
}

impl Storage {
    pub fn new(gpu: &Gpu, size: MaskSize) -> Result<Self> {
        let (tiles, blocks) = (size.tiles.element_product() as usize, size.blocks as usize);
        Ok(Self {
            size,
            tile_lists: Buffer::new::<TileList>(gpu, "shadow mask lists", tiles)?,
            pairs: Buffer::new::<Pair>(gpu, "shadow mask pairs", size.pairs as usize)?,
            blocks: Buffer::new::<[u16; CODES_PER_BLOCK]>(gpu, "shadow mask", blocks)?,
            tiles: Buffer::new::<Tile>(gpu, "tiles", tiles)?,
            tile_works: Buffer::new::<TileWork>(gpu, "tiles' work", tiles)?,
            wanted: Buffer::new::<Wanted>(gpu, "squares' counts", size.squares().element_product() as usize)?,
            jobs: Buffer::new::<Job>(gpu, "shadow jobs", size.jobs as usize)?,
            block_jobs: Buffer::new::<u32>(gpu, "shadow jobs of blocks", blocks)?,
            transposed_blocks: Buffer::new::<[u16; CODES_PER_BLOCK]>(gpu, "shadow mask, transposed", blocks)?,
        })
    }

    pub fn bytes(&self) -> u64 {
        let Self { size: _, tile_lists, pairs, blocks, tiles, tile_works, wanted, jobs, block_jobs, transposed_blocks } =
            self;
        [tile_lists, pairs, blocks, tiles, tile_works, wanted, jobs, block_jobs, transposed_blocks]
            .map(Buffer::size)
            .iter()
            .sum()
    }
}

/// What is written anew for each frame.
pub(super) struct Tables {
    view: Buffer,
    lights: Buffer,
    faces: Buffer,
    pub counters: Buffer,
    pub dispatches: Buffer,
    light_ids: Vec<LightId>,
}

impl Tables {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            view: Buffer::new::<ViewData>(gpu, "view", 1)?,
            lights: Buffer::new::<LightData>(gpu, "lights", 1)?,
            faces: Buffer::new::<FaceData>(gpu, "faces", 1)?,
            counters: Buffer::new::<CounterData>(gpu, "shadow counters", 1)?,
            dispatches: Buffer::new::<DispatchData>(gpu, "shadow dispatches", 1)?,
            light_ids: Vec::new(),
        })
    }
}

/// The shadow system's result: each light's shadow on each pixel, and the atlas that it came from.
pub struct Mask {
    gpu: Gpu,
    /// The host's descriptor set, from when it is first asked for until the next recording.
    set: OnceLock<LastingSet>,
    pub(super) atlas: Arc<Atlas>,
    pub(super) storage: Storage,
    pub(super) tables: Tables,
    reader: Arc<Layout>,
}

impl Mask {
    /// Gives the mask the size that a frame needs. Storage that has that size already is kept.
    pub(super) fn renew<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Gpu,
        reader: &Arc<Layout>,
        atlas: Arc<Atlas>,
        size: MaskSize,
    ) -> Result<&'a mut Self> {
        let (storage, tables) = match kept.take() {
            Some(Self { storage, tables, .. }) => (Some(storage), tables),
            None => (None, Tables::new(gpu)?),
        };
        let storage = storage.filter(|storage| storage.size == size).map_or_else(|| Storage::new(gpu, size), Ok)?;
        Ok(kept.insert(Self {
            gpu: gpu.clone(),
            set: OnceLock::new(),
            atlas,
            storage,
            tables,
            reader: Arc::clone(reader),
        }))
    }

    pub(super) fn size(&self) -> MaskSize {
        self.storage.size
    }

    /// The descriptor set that `shadows.glsl` reads, ready for any of the host's shaders that follow, in this frame and
    /// in later [`Frame`]s. It may be bound until the shadow system next plans or is dropped, or `frame` is
    /// abandoned.
    pub fn descriptor_set(&self, frame: &mut Frame) -> Result<vk::DescriptorSet> {
        frame.admit("mask", &self.gpu)?;
        let set = match self.set.get() {
            Some(set) => set,
            None => {
                LastingSet::new(&self.gpu, &self.reader, &self.resources()).map(|set| self.set.get_or_init(|| set))?
            }
        };
        frame.make_ready(&self.reader, &self.resources());
        Ok(set.raw)
    }

    /// All that `include/mask.glsl` binds, but for the receivers' two images.
    pub(crate) fn resources(&self) -> [(u32, Resource<'_>); 7] {
        [
            (slot::VIEW, (&self.tables.view).into()),
            (slot::LIGHTS, (&self.tables.lights).into()),
            (slot::FACES, (&self.tables.faces).into()),
            (slot::ATLAS, (&self.atlas.depth).into()),
            (slot::TILE_LISTS, (&self.storage.tile_lists).into()),
            (slot::PAIRS, (&self.storage.pairs).into()),
            (slot::BLOCKS, (&self.storage.blocks).into()),
        ]
    }

    /// Those, and what only the shadow passes and the debug views bind.
    pub(crate) fn all_resources(&self) -> Vec<(u32, Resource<'_>)> {
        let private = [
            (slot::TILES, &self.storage.tiles),
            (slot::TILE_WORKS, &self.storage.tile_works),
            (slot::WANTED_BY_SQUARE, &self.storage.wanted),
            (slot::JOBS, &self.storage.jobs),
            (slot::BLOCK_JOBS, &self.storage.block_jobs),
            (slot::COUNTERS, &self.tables.counters),
            (slot::DISPATCHES, &self.tables.dispatches),
            (slot::PYRAMID, &self.atlas.pyramid),
        ];
        self.resources().into_iter().chain(private.map(|(slot, buffer)| (slot, buffer.into()))).collect()
    }

    /// A workgroup for each tile if some shadows did not fit in the mask, and otherwise none.
    pub(crate) fn tiles_if_overflowed(&self) -> Groups<'_> {
        Groups::Indirect(&self.tables.dispatches, std::mem::offset_of!(DispatchData, overflow))
    }

    /// Where a light is in the shaders' `lights`, if it reaches the view.
    pub fn light_index(&self, id: LightId) -> Option<u32> {
        self.tables.light_ids.iter().position(|&listed| listed == id).map(|index| index as u32)
    }

    pub(super) fn write_tables(
        &mut self,
        frame: &mut Frame,
        viewpoint: &Viewpoint,
        settings: &ShadowSettings,
        Decisions { light_ids, lights, faces, .. }: &Decisions,
    ) -> Result<()> {
        let view = ViewData {
            light_count: lights.len() as u32,
            has_endless_lights: lights.iter().any(|light| light.range_m >= ENDLESS_M).into(),
            ..self.view(viewpoint, settings)
        };
        let tables = &mut self.tables;
        tables.light_ids.clone_from(light_ids);
        tables.lights.reserve::<LightData>(frame.gpu, "lights", lights.len())?;
        tables.faces.reserve::<FaceData>(frame.gpu, "faces", faces.len())?;
        frame.pass("light tables", PassKind::Transfer, |frame| {
            frame.write(&tables.view, &[view])?;
            frame.write(&tables.lights, lights)?;
            frame.write(&tables.faces, faces)?;
            frame.clear(&[&tables.counters, &tables.dispatches, &self.storage.wanted]);
            Ok(())
        })
    }

    fn view(&self, viewpoint: &Viewpoint, settings: &ShadowSettings) -> ViewData {
        let (clip_from_relative, preset, size) =
            (viewpoint.clip_from_relative, settings.quality.preset(), self.storage.size);
        let clip_from_pixel = DMat4::from_translation(DVec3::new(-1.0, -1.0, 0.0))
            * DMat4::from_scale((2.0 / viewpoint.size.as_dvec2()).extend(1.0));
        let relative_from_pixel = clip_from_relative.inverse() * clip_from_pixel;
        let axis = |row| clip_from_relative.row(row).truncate();
        // An orthographic eye is infinitely far away, against the direction in which depth runs to `far_depth`.
        let away = axis(2).normalize_or_zero() * if viewpoint.far_depth == 0.0 { 1.0 } else { -1.0 };
        let eye = if axis(3) == DVec3::ZERO { away.extend(0.0) } else { DVec4::W };
        ViewData {
            relative_from_pixel: relative_from_pixel.as_mat4().to_cols_array(),
            pixel_size: viewpoint.pixel_size_plane().as_vec4().into(),
            eye: eye.as_vec4().into(),
            right: axis(0).normalize_or_zero().as_vec3(),
            far_depth: viewpoint.far_depth,
            down: axis(1).normalize_or_zero().as_vec3(),
            light_count: 0,
            has_endless_lights: 0,
            size: viewpoint.size,
            tiles: size.tiles,
            atlas_texel: Vec2::ONE / self.atlas.depth.size().as_vec2(),
            pair_capacity: size.pairs,
            job_capacity: size.jobs,
            block_capacity: size.blocks,
            raster_error: ROUNDING_STEPS * self.gpu.raster_step(),
            effort: preset.effort,
            faint_share: preset.faint_share,
            search_taps: preset.search_taps,
            filter_taps: preset.filter_taps,
            taps_per_texel: preset.taps_per_texel,
            skips_tiles: settings.shortcuts.classification.into(),
            pyramid: self.atlas.shape,
        }
    }
}
