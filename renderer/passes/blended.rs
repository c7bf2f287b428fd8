//! Draws and lights the surfaces that can be seen through, from back to front.

use super::surfaces::{SurfacePipelines, Surfaces, surface_spec};
use super::{EnvironmentPass, Layers, Shadowed};
use crate::assets::Uploaded;
use crate::draw::{DrawList, Piece, SurfaceKey};
use crate::error::Result;
use crate::gpu::{Buffer, Frame, Groups, Image, LazyPipeline, Pipeline, RasterSpec, Sides};
use crate::scene::Viewpoint;
use crate::shaders::{self, BlendedLightsParams, BlendedParams, MAX_LIGHTS, Placement, slot};
use crate::space::Aabb;

/// Beyond this many words of light bits, pieces share their boxes.
const MOST_WORDS: usize = 1 << 22;

/// The opaque picture that blended surfaces go over, with the light that they share.
pub(crate) struct Lit<'a> {
    pub viewpoint: &'a Viewpoint,
    pub shadowed: Shadowed<'a>,
    pub environment: &'a EnvironmentPass,
}

#[derive(Default)]
pub(crate) struct BlendedPass {
    find_lights: LazyPipeline,
    pipelines: SurfacePipelines,
    light_bits: Option<Buffer>,
}

impl BlendedPass {
    /// There must be some `pieces`.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        world: Uploaded,
        pieces: &[Piece],
        Lit { viewpoint, shadowed, environment }: Lit,
        layers: &Layers,
    ) -> Result<()> {
        let (mask, depth) = (shadowed.mask, &shadowed.gbuffer.depth);
        let words = world.scene.lights().len().clamp(1, MAX_LIGHTS as usize).div_ceil(32);
        let per_box = (pieces.len() * words).div_ceil(MOST_WORDS);
        let boxes = Vec::from_iter(pieces.chunks(per_box).map(|pieces| {
            let Aabb { min, max } = pieces.iter().map(|piece| piece.bounds).fold(Aabb::EMPTY, Aabb::union);
            shaders::Box { low: (min - viewpoint.eye).as_vec3(), high: (max - viewpoint.eye).as_vec3() }
        }));
        let count = boxes.len() * words;
        let kept = self.light_bits.take().filter(|bits| bits.capacity::<u32>() >= count);
        let new = || Buffer::new::<u32>(frame.gpu, "blended surfaces' lights", count.next_power_of_two());
        let light_bits = &*self.light_bits.insert(kept.map_or_else(new, Ok)?);
        let own = [(slot::BOXES, frame.upload(&boxes)?.into()), (slot::LIGHT_BITS, light_bits.into())];
        let resources = [&own[..], &mask.resources(), &environment.resources(frame)?].concat();

        let find_lights = self.find_lights.get(|| Pipeline::compute(frame.gpu, &shaders::BLENDED_LIGHTS_COMP))?;
        let params = BlendedLightsParams { boxes: boxes.len() as u32, words: words as u32 };
        frame.compute("blended lights", find_lights, &resources, &params, Groups::in_rows(count as u32))?;

        let targets = [&layers.lit, &layers.unlit, &layers.optical_depth];
        let (gpu, formats) = (frame.gpu, targets.map(Image::format));
        let spec =
            RasterSpec { fragment: Some(&shaders::BLENDED_FRAG), colors: &formats, blends: true, ..surface_spec() };
        let params = BlendedParams {
            clip_from_relative: viewpoint.clip_from_relative.as_mat4().to_cols_array(),
            ambient: world.scene.ambient(),
            brightest: layers.brightest(),
            words: words as u32,
            first_word: 0,
        };
        let (resources, draws) = (frame.for_draws(&resources), back_to_front(pieces, viewpoint));
        frame.blend("blended", &targets, depth, |pass| {
            let surfaces = Surfaces { gpu, world, viewpoint, pipelines: &self.pipelines, spec, resources: &resources };
            surfaces.draw(pass, draws, |(_, piece, key)| {
                (key, BlendedParams { first_word: (piece / per_box * words) as u32, ..params })
            })
        })
    }
}

/// Instances go by their centres. Within one, back faces go before front faces, which is right for a convex shape,
/// and then pieces by their centres. Each draw has its rank and the index of its piece.
fn back_to_front(pieces: &[Piece], viewpoint: &Viewpoint) -> DrawList<(usize, usize, SurfaceKey), Placement> {
    let mut draws = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let order = |turn: u8| {
            let [whole, part] = [piece.instance_centre, piece.bounds.centre()].map(|at| -viewpoint.remoteness(at));
            (whole, piece.instance, turn, part)
        };
        draws.extend((piece.key.sides == Sides::Both).then(|| (order(0), index, Sides::Back)));
        draws.push((order(1), index, Sides::Front));
    }
    draws.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("distances are finite"));
    let mut list = DrawList::default();
    for (rank, (_, index, sides)) in draws.into_iter().enumerate() {
        let Piece { key, run, placement, .. } = &pieces[index];
        list.add((rank, index, key.with_sides(sides)), *run, *placement);
    }
    list
}
