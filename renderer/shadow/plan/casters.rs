//! Culling casters, piece by piece, for the faces of one light.

use glam::{Affine3A, DAffine3, Mat3, Vec3};

use super::source::{Lens, SPOT_FACE, cube_faces_touched, faces_in};
use crate::assets::Placement;
use crate::scene::{AlphaMode, InstanceId, MaterialId, MeshId, Scene};
use crate::space::Aabb;

/// The state that a draw of a caster needs. Solid ones come first, and hide some of what is costly to draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::shadow) struct CasterKey {
    /// The material, if some fragments may have to be discarded.
    pub cutout: Option<MaterialId>,
    pub mesh: MeshId,
    /// The instance, if it has vertices of its own.
    pub posed: Option<InstanceId>,
}

pub(super) struct Culler<'a> {
    pub scene: &'a Scene,
    pub lens: &'a Lens,
    /// That each face's region reaches to.
    pub tangents: [f32; 6],
    pub culling: bool,
}

impl Culler<'_> {
    /// The faces that a box, relative to the light, may be seen in.
    fn faces_touched(&self, bounds: &Aabb) -> u32 {
        let (centre, half) = (bounds.centre().as_vec3(), bounds.half().as_vec3() * 1.0001);
        let tangent = self.tangents.into_iter().fold(0.0, f32::max);
        if !self.culling {
            !0
        } else if bounds.distance_squared(glam::DVec3::ZERO) >= self.lens.range_m.powi(2)
            || self.lens.cuts.remove(bounds)
        {
            0
        } else if let Some((basis, _)) = self.lens.spot {
            let view = basis.view_from_relative();
            cube_faces_touched(view * centre, view.abs() * half, tangent) & 1 << SPOT_FACE
        } else {
            cube_faces_touched(centre, half, tangent)
        }
    }

    /// Gives `add` each run of the instance's triangles once for each of `faces` that it may be seen in.
    pub fn cull(
        &self,
        id: InstanceId,
        faces: u32,
        mut add: impl FnMut(usize, CasterKey, std::ops::Range<usize>, Placement),
    ) {
        let instance = &self.scene.instances[id];
        let relative = DAffine3::from_translation(-self.lens.position) * instance.world_from_object;
        let has_holes = self.scene.materials[instance.material].alpha != AlphaMode::Opaque;
        let mut placements = [None; 6];
        let accept = |bounds: &Aabb| {
            let bounds = bounds.transformed(&relative);
            Some((self.faces_touched(&bounds) & faces, bounds)).filter(|(touched, _)| *touched != 0)
        };
        instance.visit_pieces(&self.scene.meshes[instance.mesh], accept, |triangles, (touched, bounds)| {
            let in_light = bounds.distance_squared(glam::DVec3::ZERO) < f64::from(self.lens.radius_m).powi(2);
            let key = CasterKey {
                cutout: (has_holes || in_light || self.lens.cuts.touch(&bounds)).then_some(instance.material),
                mesh: instance.mesh,
                posed: instance.deformation().map(|_| id),
            };
            for face in faces_in(touched) {
                let placement = placements[face].get_or_insert_with(|| {
                    let zoom = self.tangents[face].recip();
                    let clip =
                        Mat3::from_diagonal(Vec3::new(zoom, zoom, 1.0)) * self.lens.basis(face).view_from_relative();
                    Placement::new(Affine3A::from_mat3(clip) * relative.as_affine3a(), false)
                });
                add(face, key, triangles.clone(), *placement);
            }
        });
    }
}
