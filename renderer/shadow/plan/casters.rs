//! Culling casters, chunk by chunk, for the faces of one light, and choosing their levels of detail.

use std::ops::Range;

use glam::{DAffine3, DVec3};

use super::face::Face;
use super::lens::{Lens, Tangents, faces_in};
use crate::assets::Placement;
use crate::scene::{AlphaMode, CHUNK_TRIANGLES, InstanceId, MaterialId, MeshId, Scene};
use crate::space::Aabb;

/// How far a simplified caster may be from the true one, in texels, by the sum of the simplifier's estimates. It moves
/// mostly inwards, so the filter's clearance keeps a surface from being shaded by its own stand-in.
const SIMPLIFYING_TEXELS: f32 = 0.3;

/// The state that a draw of a caster needs. Solid ones come first, and hide some of what is costly to draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::shadow) struct CasterKey {
    /// The material, if some fragments may have to be discarded. Otherwise, unless it is posed, the triangles are
    /// the proxy's, which holds only for the mesh at rest.
    pub cutout: Option<MaterialId>,
    /// Whether it is mirrored, if its front faces hide all of its back faces.
    pub one_sided: Option<bool>,
    pub mesh: MeshId,
    /// The instance, if it has vertices of its own.
    pub posed: Option<InstanceId>,
}

pub(super) struct Culler<'a> {
    scene: &'a Scene,
    pub lens: &'a Lens,
    /// What each face's whole region sees, and its texels for each unit of tangent.
    faces: [Option<(crate::atlas::Window, f32)>; 6],
    culling: bool,
}

impl<'a> Culler<'a> {
    pub fn new(scene: &'a Scene, lens: &'a Lens, faces: &[Option<Face>; 6], culling: bool) -> Self {
        let faces = faces.each_ref().map(|face| face.as_ref().map(|face| (face.guarded_window(), face.scale())));
        Self { scene, lens, faces, culling }
    }

    /// Those of `faces` that a box, relative to the light, may be seen in.
    fn faces_touched(&self, bounds: &Aabb, faces: u32) -> u32 {
        if !self.culling {
            return faces;
        }
        if bounds.distance_squared(DVec3::ZERO) >= self.lens.range_m.powi(2) || self.lens.cuts.remove(bounds) {
            return 0;
        }
        let (centre, half) = (bounds.centre().as_vec3(), bounds.half().as_vec3());
        let sees = |&face: &usize| {
            self.faces[face]
                .is_some_and(|(window, _)| !self.lens.tangents(face, centre, half, Tangents::of(window)).is_empty())
        };
        // No guard band is wider than a third of what its face covers.
        faces_in(faces & self.lens.faces_facing(centre, half, 1.34)).filter(sees).map(|face| 1 << face).sum()
    }

    /// Gives `add` each run of the instance's triangles once for each of `faces` that it may be seen in.
    pub fn cull(&self, id: InstanceId, faces: u32, mut add: impl FnMut(usize, CasterKey, Range<usize>, Placement)) {
        let instance = &self.scene.instances[id];
        let posed = instance.deformation().map(|_| id);
        let (mesh, relative) = (
            &self.scene.meshes[instance.mesh],
            DAffine3::from_translation(-self.lens.position) * instance.world_from_object,
        );
        let has_holes = self.scene.materials[instance.material].alpha != AlphaMode::Opaque;
        let axes = relative.matrix3;
        let stretch =
            axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared()).sqrt()
                as f32;
        let whole = mesh.bounds().transformed(&relative);
        let clear_m = f64::from(self.lens.radius_m + 3.0 * self.lens.near_m());
        let outside = self.lens.sun_m().is_some() || whole.distance_squared(DVec3::ZERO) > clear_m * clear_m;
        let solid = mesh.proxy.is_solid && posed.is_none() && !has_holes && !self.lens.cuts.touch(&whole);
        let one_sided = (self.culling && solid && outside).then(|| instance.is_mirrored());
        let mut placements = [None; 6];
        let accept = |bounds: &Aabb| {
            let bounds = bounds.transformed(&relative);
            Some((self.faces_touched(&bounds, faces), bounds)).filter(|(touched, _)| *touched != 0)
        };
        instance.visit_runs(mesh, CHUNK_TRIANGLES, accept, |chunk, (touched, bounds)| {
            let distance_m = self.lens.sun_m().unwrap_or_else(|| bounds.distance_squared(DVec3::ZERO).sqrt() as f32);
            let discards = has_holes || distance_m < self.lens.radius_m || self.lens.cuts.touch(&bounds);
            let key =
                CasterKey { cutout: discards.then_some(instance.material), mesh: instance.mesh, posed, one_sided };
            for face in faces_in(touched) {
                let (window, scale) = self.faces[face].expect("only held faces are drawn");
                let error = SIMPLIFYING_TEXELS * distance_m / (scale * stretch);
                let triangles =
                    if discards || posed.is_some() { chunk.clone() } else { mesh.proxy.simplified(&chunk, error) };
                let place = || Placement::new(self.lens.projection(face, window) * relative.as_affine3a(), false);
                add(face, key, triangles, *placements[face].get_or_insert_with(place));
            }
        });
    }
}
