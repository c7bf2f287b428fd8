//! Culling casters, chunk by chunk, for the faces of one light, and choosing their levels of detail.

use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DVec3};

use crate::assets::CasterPlacement;
use crate::draw::{DrawList, Run};
use crate::gpu::Gpu;
use crate::scene::{AlphaMode, CHUNK_TRIANGLES, InstanceId, Keeps, MaterialId, Scene, SceneIndex};
use crate::shadow::Shortcuts;
use crate::shadow::plan::{FaceJob, Lens, Tangents, faces_in};
use crate::space::Aabb;

/// How far a simplified caster may be from the true one, in texels, by the sum of the simplifier's estimates. It moves
/// mostly inwards, so the filter's clearance keeps a surface from being shaded by its own stand-in.
const SIMPLIFYING_TEXELS: f32 = 0.3;
/// No guard band is wider than a third of what its face covers.
const WIDEST_REGION: f32 = 1.34;
/// How far a corner may be moved, in steps of the rasterizer's grid: one by that grid, and the rest by floats.
const ROUNDING_STEPS: f32 = 1.5;

/// Makes any position in a face positive, so that truncating it rounds down, which is quicker than `floor`.
const ABOVE_ZERO: f32 = 4096.0;

/// The state that a draw of a caster needs. Solid ones come first, and hide some of what is costly to draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct CasterKey {
    /// The material, if the draw needs a fragment shader.
    pub shaded: Option<MaterialId>,
    /// Whether some of it may be inside the light or beyond a section plane.
    pub trims: bool,
    /// Whether it is mirrored, if its front faces hide all of its back faces.
    pub one_sided: Option<bool>,
}

pub(super) type Casters = DrawList<CasterKey, CasterPlacement>;

/// What holds for all the casters of a frame.
#[derive(Clone, Copy)]
pub(super) struct Culling<'a> {
    scene: &'a Scene,
    index: &'a SceneIndex,
    /// Whether anything is left out at all.
    culls: bool,
    /// Whether solid casters need a fragment shader too.
    shades_all: bool,
    /// How far the rasterizer may move a corner.
    rounding_texels: f32,
}

impl<'a> Culling<'a> {
    pub fn new(gpu: &Gpu, scene: &'a Scene, index: &'a SceneIndex, shortcuts: Shortcuts) -> Self {
        let rounding_texels = ROUNDING_STEPS * gpu.raster_step();
        Self { scene, index, culls: shortcuts.culling, shades_all: gpu.has_coarse_raster(), rounding_texels }
    }
}

/// A face that casters are drawn into.
#[derive(Clone, Copy)]
struct Target<'a> {
    job: &'a FaceJob,
    face_from_relative: Affine3A,
    placement: CasterPlacement,
}

pub(super) struct Culler<'a> {
    culling: Culling<'a>,
    lens: &'a Lens,
    targets: [Option<Target<'a>>; 6],
}

impl<'a> Culler<'a> {
    /// Each job comes with the place of its `CasterFace` record.
    pub fn new(culling: Culling<'a>, lens: &'a Lens, jobs: impl IntoIterator<Item = (&'a FaceJob, u32)>) -> Self {
        let (mut targets, near_m) = ([None; 6], lens.sun_m().map_or(lens.near_m(), |distance| -distance));
        for (job, record) in jobs {
            let half_side = job.region.size().x / 2;
            let placement = CasterPlacement::in_face(record, job.region.min + half_side, half_side, near_m);
            let face_from_relative = lens.projection(job.index, job.window);
            targets[job.index] = Some(Target { job, face_from_relative, placement });
        }
        Self { culling, lens, targets }
    }

    /// Adds the resting casters of the faces that are cleared.
    pub fn add_resting(&self, casters: &mut Casters) {
        let cleared = || self.targets.iter().flatten().map(|target| target.job).filter(|job| job.clears);
        let faces: u32 = cleared().map(|job| 1 << job.index).sum();
        let moving_in = faces_of_movers(cleared());
        let narrow = |bounds: &Aabb, faces| {
            let relative = Aabb { min: bounds.min - self.lens.position, max: bounds.max - self.lens.position };
            Some(self.faces_near(&relative, faces)).filter(|&faces| faces != 0)
        };
        self.culling.index.query_with(
            |bounds| narrow(bounds, faces),
            |placed, faces| {
                if self.culling.scene.instances[placed.id].is_caster(self.culling.scene) {
                    self.add(placed.id, faces & !moving_in.get(&placed.id).unwrap_or(&0), casters);
                }
            },
        );
    }

    /// Adds the casters that each face draws last.
    pub fn add_moving(&self, casters: &mut Casters) {
        for (id, faces) in faces_of_movers(self.targets.iter().flatten().map(|target| target.job)) {
            self.add(id, faces, casters);
        }
    }

    /// Those of `faces` that a box, relative to the light, may lie before. It is a quick first test.
    fn faces_near(&self, bounds: &Aabb, faces: u32) -> u32 {
        if !self.culling.culls {
            return faces;
        }
        if bounds.distance_squared(DVec3::ZERO) >= self.lens.range_m.powi(2) || self.lens.cuts.remove(bounds) {
            return 0;
        }
        faces & self.lens.faces_facing(bounds.centre().as_vec3(), bounds.half().as_vec3(), WIDEST_REGION)
    }

    /// Those of them in which it may cover the centre of a texel. Whatever covers none draws nothing.
    fn faces_touched(&self, bounds: &Aabb, faces: u32) -> u32 {
        let (centre, half) = (bounds.centre().as_vec3(), bounds.half().as_vec3());
        let sees = |&face: &usize| {
            let Target { job, .. } = self.targets[face].as_ref().expect("only the jobs' faces are asked for");
            let seen = self.lens.tangents(face, centre, half, Tangents::of(job.window));
            // Counted from the region's middle, which is a corner of four texels.
            let [low, high] = [seen.low, seen.high].map(|tangents| (tangents - job.window.centre) * job.scale - 0.5);
            // A window that is far off its axis has tangents too coarse to place a texel.
            let margin =
                self.culling.rounding_texels + 4.0 * f32::EPSILON * job.window.centre.abs().max_element() * job.scale;
            !seen.is_empty() && (high + margin + ABOVE_ZERO).as_ivec2().as_vec2().cmpge(low - margin + ABOVE_ZERO).all()
        };
        let near = self.faces_near(bounds, faces);
        if self.culling.culls { faces_in(near).filter(sees).map(|face| 1 << face).sum() } else { near }
    }

    /// Adds each run of the instance's triangles once for each of `faces` that it may be seen in.
    fn add(&self, id: InstanceId, faces: u32, casters: &mut Casters) {
        let (Culling { scene, culls, shades_all, .. }, lens) = (self.culling, self.lens);
        let instance = &scene.instances[id];
        let (mesh, posed) = (&scene.meshes[instance.mesh], instance.deformation().map(|_| id));
        let DAffine3 { matrix3: axes, translation } = instance.world_from_object;
        let relative = DAffine3 { matrix3: axes, translation: translation - lens.position };
        let has_holes = scene.materials[instance.material].alpha != AlphaMode::Opaque;
        // These wait until some of the instance is seen.
        let mut traits = None;
        let find_traits = || {
            let whole = mesh.bounds().transformed(&relative);
            let clear_m = f64::from(lens.radius_m + 3.0 * lens.near_m());
            let outside = lens.sun_m().is_some() || whole.distance_squared(DVec3::ZERO) > clear_m * clear_m;
            let solid = mesh.proxy.is_solid && !has_holes && !lens.cuts.touch(&whole);
            (instance.stretch() as f32, (culls && solid && outside).then(|| instance.is_mirrored()))
        };
        let mut close = |face: usize, (key, run): (CasterKey, Run)| {
            let target = self.targets[face].as_ref().expect("only the jobs' faces are touched");
            casters.add(key, run, target.placement.with(target.face_from_relative * relative.as_affine3a()));
        };
        // For each face, the last run, which the next may go on from.
        let mut open: [Option<(CasterKey, Run)>; 6] = [None; 6];
        let accept = |bounds: &Aabb| {
            let bounds = bounds.transformed(&relative);
            Some((self.faces_touched(&bounds, faces), bounds)).filter(|(touched, _)| *touched != 0)
        };
        instance.visit_runs(mesh, CHUNK_TRIANGLES, accept, |chunk, (touched, bounds)| {
            let (stretch, one_sided) = *traits.get_or_insert_with(find_traits);
            let distance_m = lens.sun_m().unwrap_or_else(|| bounds.distance_squared(DVec3::ZERO).sqrt() as f32);
            let trims = distance_m < lens.radius_m || lens.cuts.touch(&bounds);
            let discards = has_holes || trims;
            let key = CasterKey { shaded: (discards || shades_all).then_some(instance.material), trims, one_sided };
            let (levels, keeps) =
                (mesh.proxy.chunk_of(chunk.start), if has_holes { Keeps::Surface } else { Keeps::Shape });
            for face in faces_in(touched) {
                let scale = self.targets[face].as_ref().expect("only the jobs' faces are touched").job.scale;
                let error = SIMPLIFYING_TEXELS * distance_m / (scale * stretch);
                let simplified = levels.filter(|_| !trims).and_then(|levels| levels.simplified(keeps, error));
                let run = Run::new(instance.mesh, posed, simplified.unwrap_or(chunk.clone()));
                if !open[face].as_mut().is_some_and(|last| last.0 == key && last.1.join(run))
                    && let Some(last) = open[face].replace((key, run))
                {
                    close(face, last);
                }
            }
        });
        if traits.is_some() {
            open.into_iter()
                .enumerate()
                .filter_map(|(face, last)| Some((face, last?)))
                .for_each(|(face, last)| close(face, last));
        }
    }
}

/// Each mover of the jobs, with a bit for each face that it is one in.
fn faces_of_movers<'a>(jobs: impl Iterator<Item = &'a FaceJob>) -> HashMap<InstanceId, u32> {
    let mut faces = HashMap::default();
    for job in jobs {
        job.movers.iter().for_each(|&id| *faces.entry(id).or_default() |= 1 << job.index);
    }
    faces
}
