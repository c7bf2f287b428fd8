//! Skinned and morphed meshes, against meshes that were made in that shape.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use antumbra::glam::{Affine3A, DAffine3, DVec3, Quat, Vec2, Vec3, dvec3, vec3};
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

/// A cube whose top follows joint 1, and whose one morph target widens it and leans its normals.
fn figure() -> MeshData {
    let rest = cube(1.0);
    let influences = rest.positions.iter().flat_map(|at| {
        let top = if at.y > 0.0 { 1.0 } else { 0.25 };
        [Influence { joint: 0, weight: 1.0 - top }, Influence { joint: 1, weight: top }]
    });
    let positions = rest.positions.iter().map(|at| Vec3::X * at.x).collect();
    let target = MorphTarget { positions, normals: vec![Vec3::Z * 0.4; rest.normals.len()], tangents: Vec::new() };
    MeshData { influences: influences.collect(), morph_targets: vec![target], ..rest }
}

/// Far from the bind pose, so that boxes which ignored it would cull the mesh.
fn pose(turn: f32, weight: f32) -> Pose {
    let base = Affine3A::from_translation(Vec3::X * 50.0);
    let top = base * Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), Vec3::Y * 0.3);
    Pose { joints: vec![base, top], morph_weights: vec![weight] }
}

/// glTF's formulas.
fn baked(pose: &Pose) -> MeshData {
    let mut mesh = figure();
    let (influences, target) = (std::mem::take(&mut mesh.influences), mesh.morph_targets.remove(0));
    for (at, pair) in influences.chunks(2).enumerate() {
        let [a, b] = [0, 1].map(|joint| antumbra::glam::Mat4::from(pose.joints[joint]) * pair[joint].weight);
        let (skin, weight) = (a + b, pose.morph_weights[0]);
        mesh.positions[at] = skin.transform_point3(mesh.positions[at] + target.positions[at] * weight);
        let normal = mesh.normals[at] + target.normals[at] * weight;
        mesh.normals[at] = skin.inverse().transpose().transform_vector3(normal).normalize();
    }
    mesh
}

fn stage(mesh: MeshData) -> (Scene, InstanceId) {
    let mut scene = floor();
    let id = scene.put(mesh, dvec3(-50.0, 0.5, 0.0));
    scene.add_light(Light { range_m: 20.0, ..Light::point(dvec3(2.0, 3.0, 1.0), 100.0) }).unwrap();
    scene.look(dvec3(0.5, 3.0, 4.0), DVec3::ZERO);
    (scene, id)
}

fn set_pose(scene: &mut Scene, id: InstanceId, pose: Pose) {
    scene.edit_instance(id, |instance| instance.pose = Some(Arc::new(pose))).unwrap();
}

#[test]
fn each_new_pose_is_lit_and_casts_as_a_mesh_of_that_shape() {
    let (mut rig, mut fresh, (mut scene, id)) = (Rig::new(), Rig::uncached(SIZE), stage(figure()));
    for pose in [pose(0.0, 0.0), pose(0.6, 0.0), pose(0.6, 1.0), pose(-0.4, -0.5)] {
        let expected = stage(baked(&pose)).0;
        set_pose(&mut scene, id, pose);
        let green = |rig: &mut Rig, scene| Vec::from_iter(rig.luminance(scene).iter().map(|pixel| pixel.y / 3.0));
        let (found, expected) = (green(&mut rig, &scene), green(&mut fresh, &expected));
        assert!(difference(&found, &expected) < SAME, "{}", difference(&found, &expected));
        assert!(difference(&rig.last_mask(None), &fresh.last_mask(None)) < 2.0 * SAME);
    }
}

#[test]
fn a_pose_that_is_unchanged_costs_no_pass_and_no_face() {
    let (mut rig, (mut scene, id)) = (Rig::new(), stage(figure()));
    let mut work = |turn| {
        set_pose(&mut scene, id, pose(turn, 0.5));
        let stats = rig.offscreen.render(&scene, &rig.settings).unwrap();
        (stats.passes.iter().any(|pass| pass.name == "pose"), stats.shadows.faces_drawn > 0)
    };
    assert_eq!([0.1, 0.1, 0.2, 0.2].map(&mut work), [(true, true), (false, false), (true, true), (false, false)]);
}

#[test]
fn instances_of_one_mesh_keep_their_own_poses() {
    let square = shapes::plane(Vec2::ONE);
    let slide = MorphTarget { positions: vec![Vec3::X; 4], ..MorphTarget::default() };
    let mut scene = Scene::new();
    let first = scene.put(MeshData { morph_targets: vec![slide], ..square }, DVec3::ZERO);
    let second = scene.add_instance(scene.instance(first).unwrap().clone()).unwrap();
    for (id, weight) in [(first, -1.0), (second, 1.0)] {
        set_pose(&mut scene, id, Pose { joints: Vec::new(), morph_weights: vec![weight] });
    }
    scene.look_down(DVec3::Y, 3.0);
    let mut rig = Rig::sized([3, 3].into());
    rig.render(&scene);
    let hits = [0, 1, 2].map(|x| rig.offscreen.pick(&scene, [x, 1].into()).unwrap().map(|hit| hit.instance));
    assert_eq!(hits, [Some(first), None, Some(second)]);
}

#[test]
fn a_joint_turns_the_tangents_that_a_normal_texture_follows() {
    let mut scene = Scene::new();
    let leaning = scene.add_texture(Texture::new("normal", 1, 1, vec![204, 128, 230, 255]).unwrap());
    let material = Material { normal_texture: Some(leaning.into()), ..Material::default() };
    let (tangents, influences) = (vec![Vec3::X.extend(1.0); 4], vec![Influence { joint: 0, weight: 1.0 }; 4]);
    let square = MeshData { tangents, influences, ..shapes::plane(Vec2::ONE) };
    let id = scene.place(square, material.clone(), DAffine3::IDENTITY);
    set_pose(&mut scene, id, Pose { joints: vec![Affine3A::from_rotation_y(FRAC_PI_2)], ..Pose::default() });
    let to_light = vec3(0.0, 0.6, -0.8);
    scene.add_light(Light::point(to_light.as_dvec3() * 10.0, 100.0)).unwrap();
    scene.look_down(DVec3::Y, 1.0);
    let expected = reflected(&material, vec3(0.0, 0.804, -0.6).normalize(), Vec3::Y, to_light);
    assert_near(centre(&Rig::sized([3, 3].into()).luminance(&scene)), expected);
}
