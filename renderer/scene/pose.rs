//! Skinning and morphing, and boxes that follow them without visiting a vertex.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DAffine3, DVec3, Mat4, Vec3};

use super::instance::WORLD_LIMIT;
use super::{Mesh, MeshData, Result, check};
use crate::space::Aabb;

/// Boxes grow by this share of their coordinates, as the GPU poses vertices in `f32`.
const ROUNDING: f64 = 16.0 * f32::EPSILON as f64;

/// One joint's hold on one vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Influence {
    /// In [`Pose::joints`], even where the weight is 0.
    pub joint: u32,
    /// Its share of the vertex.
    pub weight: f32,
}

/// What a morph weight of 1 adds to a mesh's attributes. Each is either empty or has a value for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Added to the mesh's normals, if it has them.
    pub normals: Vec<Vec3>,
    /// Added to the `xyz` of the mesh's tangents, if it has them.
    pub tangents: Vec<Vec3>,
}

/// How an instance deforms its mesh. Vertices are morphed, then skinned, then placed in the world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// Each takes the bind pose to the object's space. Empty leaves the mesh unskinned.
    pub joints: Vec<Affine3A>,
    /// One for each of the mesh's morph targets.
    pub morph_weights: Vec<f32>,
}

/// What each joint and each morph target of a mesh can move.
#[derive(Clone, Debug, Default)]
pub(super) struct Reach {
    /// One more than the greatest joint that an influence names.
    joint_count: usize,
    /// For each joint that has weight, the box of its vertices.
    joints: BTreeMap<u32, Aabb>,
    /// For each target, the box of its displacements.
    targets: Vec<Aabb>,
}

impl Reach {
    pub fn new(data: &MeshData) -> Self {
        let mut reach = Self::default();
        for (vertex, position) in data.influences.chunks(data.influences_per_vertex().max(1)).zip(&data.positions) {
            for &Influence { joint, weight } in vertex {
                reach.joint_count = reach.joint_count.max(joint as usize + 1);
                if weight > 0.0 {
                    let bounds = reach.joints.entry(joint).or_insert(Aabb::EMPTY);
                    *bounds = bounds.union(Aabb::of_points([position.as_dvec3()]));
                }
            }
        }
        let displacements = |target: &MorphTarget| Aabb::of_points(target.positions.iter().map(|by| by.as_dvec3()));
        reach.targets = data.morph_targets.iter().map(displacements).collect();
        reach
    }
}

impl Pose {
    /// Where a vertex goes, in the object's space.
    pub(crate) fn position(&self, mesh: &MeshData, vertex: usize) -> Vec3 {
        let morphed = mesh.positions[vertex] + self.displacement(mesh, vertex, |by| &by.positions);
        self.skin(mesh, vertex).transform_point3(morphed)
    }

    /// What the morph targets add to one attribute of a vertex.
    pub(crate) fn displacement(&self, mesh: &MeshData, vertex: usize, attribute: fn(&MorphTarget) -> &[Vec3]) -> Vec3 {
        let targets = mesh.morph_targets.iter().zip(&self.morph_weights);
        targets.filter_map(|(target, weight)| Some(attribute(target).get(vertex)? * weight)).sum()
    }

    /// The weighted mean of a vertex's joints.
    pub(crate) fn skin(&self, mesh: &MeshData, vertex: usize) -> Mat4 {
        if self.joints.is_empty() {
            return Mat4::IDENTITY;
        }
        let each = mesh.influences_per_vertex();
        let pull = |by: &Influence| Mat4::from(self.joints[by.joint as usize]) * by.weight;
        mesh.influences[vertex * each..][..each].iter().map(pull).sum()
    }

    /// A box that holds the posed mesh after `transform`. A skinned vertex is a weighted mean of where its joints
    /// would each put it, so it lies in any box that holds all those places.
    pub(super) fn bounds(&self, mesh: &Mesh, transform: &DAffine3) -> Aabb {
        let (mut shift, mut spread) = (DVec3::ZERO, DVec3::ZERO);
        for (target, &weight) in mesh.reach.targets.iter().zip(&self.morph_weights).filter(|(by, _)| !by.is_empty()) {
            shift += target.centre() * f64::from(weight);
            spread += (target.half() + target.centre().abs() * ROUNDING) * f64::from(weight.abs());
        }
        let posed = |bounds: &Aabb, joint: DAffine3| {
            let morphed = Aabb::around(bounds.centre() + shift, bounds.half() + spread);
            let terms = joint.matrix3.abs() * (morphed.centre().abs() + morphed.half()) + joint.translation.abs();
            let placed = morphed.transformed(&(*transform * joint));
            Aabb::around(placed.centre(), placed.half() + transform.matrix3.abs() * terms * ROUNDING)
        };
        if self.joints.is_empty() {
            return posed(&mesh.bounds(), DAffine3::IDENTITY);
        }
        let joints = mesh.reach.joints.iter();
        joints.map(|(&at, bounds)| posed(bounds, self.joints[at as usize].as_daffine3())).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Refuses a pose that does not fit `mesh`, naming its `instance`.
    pub(crate) fn check(&self, mesh: &Mesh, instance: &str) -> Result<()> {
        let Reach { joint_count, targets, .. } = &mesh.reach;
        let mut terms = self.joints.iter().flat_map(Affine3A::to_cols_array).chain(self.morph_weights.iter().copied());
        let rules = [
            (self.joints.is_empty() || *joint_count > 0, "its pose has joints, but its mesh has no influences"),
            (self.joints.is_empty() || self.joints.len() >= *joint_count, "its pose lacks a joint that its mesh names"),
            (
                self.morph_weights.len() == targets.len(),
                "its pose needs one weight for each of its mesh's morph targets",
            ),
            (terms.all(|term| term.abs() <= WORLD_LIMIT as f32), "its pose must be finite, with no term above 1e15"),
        ];
        check("instance", instance, &rules)?;
        let bounded = mesh.primitive_count() == 0 || self.bounds(mesh, &DAffine3::IDENTITY).is_within(WORLD_LIMIT);
        check("instance", instance, &[(bounded, "its pose must keep its mesh within 1e15 m")])
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{DQuat, Quat};

    use super::*;
    use crate::scene::{Instance, InstanceId, Material, Scene, Topology};

    fn points(positions: Vec<Vec3>, influences: Vec<Influence>, morph_targets: Vec<MorphTarget>) -> Result<Mesh> {
        let (indices, topology) = ((0..positions.len() as u32).collect(), Topology::Points);
        Mesh::new(MeshData { positions, indices, topology, influences, morph_targets, ..MeshData::default() })
    }

    fn whole(joint: u32) -> Influence {
        Influence { joint, weight: 1.0 }
    }

    fn show(mesh: Mesh, pose: Pose, world_from_object: DAffine3) -> Result<(Scene, InstanceId)> {
        let mut scene = Scene::new();
        let instance = Instance::new(scene.add_mesh(mesh), scene.add_material(Material::default())?, world_from_object);
        let id = scene.add_instance(Instance { pose: Some(Arc::new(pose)), ..instance })?;
        Ok((scene, id))
    }

    #[test]
    fn the_box_holds_every_posed_vertex() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (count, each, targets) = (rng.usize(1..20), rng.usize(0..4), rng.usize(0..4));
            let influence = |_| Influence { joint: rng.u32(0..5), weight: rng.f32() + 0.01 };
            let influences = (0..count * each).map(influence).collect();
            let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 4.0 - 2.0;
            let mut vectors = || (0..count).map(|_| vector()).collect();
            let morphs = (0..targets).map(|_| MorphTarget { positions: vectors(), ..MorphTarget::default() }).collect();
            let mesh = points(vectors(), influences, morphs).unwrap();
            let joint =
                |_| Affine3A::from_scale_rotation_translation(vector(), Quat::from_scaled_axis(vector()), vector());
            let joints = (0..5 * each.min(1)).map(joint).collect();
            let pose = Pose { joints, morph_weights: (0..targets).map(|_| vector().x).collect() };
            let world = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(vector().into()), DVec3::X * 1e7);
            let (data, bounds) = (mesh.data(), show(mesh.clone(), pose.clone(), world).unwrap().0.bounds());
            for at in 0..count {
                let deltas = data.morph_targets.iter().zip(&pose.morph_weights);
                let morphed = data.positions[at] + deltas.map(|(by, weight)| by.positions[at] * weight).sum::<Vec3>();
                let pull = |by: &Influence| pose.joints[by.joint as usize].transform_point3(morphed) * by.weight;
                let posed =
                    if each == 0 { morphed } else { data.influences[at * each..][..each].iter().map(pull).sum() };
                assert_eq!(bounds.distance_squared(world.transform_point3(posed.into())), 0.0, "seed {seed}");
            }
        }
    }

    #[test]
    fn the_box_leaves_the_bind_pose_behind_and_follows_an_edit() {
        let lift = MorphTarget { positions: vec![Vec3::Y; 2], ..MorphTarget::default() };
        let mesh = points(vec![Vec3::ZERO, Vec3::X], vec![whole(0), whole(2)], vec![lift]).unwrap();
        let pose = |z: f32, weight| Pose {
            joints: [z, 99.0, z + 1.0].map(|z| Affine3A::from_translation(Vec3::Z * z)).into(),
            morph_weights: vec![weight],
        };
        let (mut scene, id) = show(mesh, pose(0.0, 0.0), DAffine3::IDENTITY).unwrap();
        assert!(scene.bounds().max.abs_diff_eq(DVec3::new(1.0, 0.0, 1.0), 1e-4));
        scene.edit_instance(id, |instance| instance.pose = Some(Arc::new(pose(5.0, -2.0)))).unwrap();
        assert!(scene.bounds().min.abs_diff_eq(DVec3::new(0.0, -2.0, 5.0), 1e-4));
        assert!(scene.bounds().max.abs_diff_eq(DVec3::new(1.0, -2.0, 6.0), 1e-4));
    }

    #[test]
    fn a_pose_must_fit_its_mesh_and_any_that_replaces_it() {
        let mesh = |influences| points(vec![Vec3::splat(1e9)], influences, Vec::new()).unwrap();
        let pose =
            |scale, count| Pose { joints: vec![Affine3A::from_scale(Vec3::splat(scale)); count], ..Pose::default() };
        for (pose, problem) in [
            (pose(1.0, 1), "lacks a joint"),
            (pose(f32::NAN, 2), "finite"),
            (pose(1e9, 2), "within 1e15"),
            (Pose { morph_weights: vec![0.0], ..Pose::default() }, "one weight for each"),
        ] {
            let error = show(mesh(vec![whole(1)]), pose, DAffine3::IDENTITY).unwrap_err();
            assert!(error.to_string().contains(problem), "{error}");
        }
        let (mut scene, id) = show(mesh(vec![whole(1)]), pose(1.0, 2), DAffine3::IDENTITY).unwrap();
        let id = scene.instance(id).unwrap().mesh;
        let replaced = [vec![whole(2)], vec![], vec![whole(0)]].map(|by| scene.replace_mesh(id, mesh(by)).is_ok());
        assert_eq!(replaced, [false, false, true]);
    }

    #[test]
    fn influences_and_targets_must_fit_the_vertices() {
        let weighing = |weight| vec![Influence { joint: 0, weight }; 2];
        for influences in [vec![whole(0); 3], vec![whole(0); 66], weighing(0.0), weighing(-1.0), weighing(f32::NAN)] {
            assert!(points(vec![Vec3::ZERO; 2], influences, Vec::new()).is_err());
        }
        for normals in [vec![Vec3::X], vec![Vec3::NAN; 2]] {
            assert!(
                points(vec![Vec3::ZERO; 2], Vec::new(), vec![MorphTarget { normals, ..Default::default() }]).is_err()
            );
        }
    }
}
