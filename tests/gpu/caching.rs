//! Only what changed is drawn, and a shadow is never stale.

use antumbra::glam::{DAffine3, DVec3, Vec3, dvec3};
use antumbra::scene::{AlphaMode, Instance, Mesh};
use antumbra::shapes;

use crate::fixtures::*;

#[test]
fn a_still_scene_draws_no_face() {
    let (mut rig, scene) = (Rig::new(), hall(8, false).scene);
    let first = rig.render(&scene);
    assert!(first.faces_drawn > 0 && first.faces_cached == 0);
    for _ in 0..3 {
        let stats = rig.render(&scene);
        assert_eq!((stats.faces_drawn, stats.triangles, stats.faces_cached), (0, 0, first.faces_drawn));
    }
}

#[test]
fn a_mover_does_not_redraw_its_resting_neighbours() {
    let mut limits = Limits::default();
    for (kind, budget_mib) in [(Kind::Point, 48), (Kind::Spot, 48), (Kind::Spot, 320)] {
        let mut rig = Rig::new();
        rig.settings.shadows.budget_mib = Some(budget_mib);
        let mut base = Base::new(kind);
        base.scene.put(shapes::sphere(0.4, 64), dvec3(-0.9, 0.4, 0.3));
        assert!(rig.render(&base.scene).triangles > 1000);
        let triangles = [(); 8].map(|()| {
            base.edit_cube(|cube| cube.world_from_object.translation.z += 0.01);
            rig.render(&base.scene).triangles
        });
        // The first move shows what is at rest. After it, each of at most six faces takes only the cube.
        assert!(!triangles.contains(&0));
        let most = *triangles[1..].iter().max().unwrap();
        limits.at_most(format!("{kind:?} in {budget_mib} MiB, triangles"), most as f64, 6.0 * 12.0);
    }
}

#[test]
fn moving_what_casts_nothing_or_is_out_of_range_draws_no_face() {
    let mut rig = Rig::new();
    for kind in Kind::BOTH {
        let mut base = Base::new(kind);
        let movers = [dvec3(-1.0, 0.3, 0.0), dvec3(-30.0, 0.3, 0.0)].map(|at| base.scene.put(cube(0.2), at));
        base.scene.edit_instance(movers[0], |ghost| ghost.casts_shadow = false).unwrap();
        assert!(rig.render(&base.scene).faces_drawn > 0);
        for id in movers.repeat(2) {
            base.scene.edit_instance(id, |mover| mover.world_from_object.translation.z += 0.05).unwrap();
            assert_eq!(rig.render(&base.scene).faces_drawn, 0, "{kind:?}");
        }
    }
}

#[test]
fn new_vertices_give_the_picture_of_a_new_mesh_and_bad_ones_change_nothing() {
    let (mut rig, mut fresh, mut limits) = (Rig::new(), Rig::uncached(SIZE), Limits::default());
    let (mut base, mut twin, mut ball) = (Base::new(Kind::Point), Base::new(Kind::Point), shapes::sphere(0.4, 48));
    let [own, twins] = [&base, &twin].map(|base| base.scene.instance(base.cube).unwrap().mesh);
    base.scene.replace_mesh(own, Mesh::new(ball.clone()).unwrap()).unwrap();
    let mut before = rig.mask(&base.scene);
    for _ in 0..3 {
        // It leaves its old box, and tears along its seam.
        let sheared = |(at, position): (usize, &mut Vec3)| *position += Vec3::new(-0.2, 0.0, at as f32 * 2e-4);
        ball.positions.iter_mut().enumerate().for_each(sheared);
        base.scene.set_vertices(own, ball.positions.clone(), ball.normals.clone()).unwrap();
        twin.scene.replace_mesh(twins, Mesh::new(ball.clone()).unwrap()).unwrap();
        let found = rig.mask(&base.scene);
        limits.same("the mask", &found, &fresh.mask(&twin.scene));
        assert!(difference(&found, &std::mem::replace(&mut before, found.clone())) > 1.0);
    }
    let count = ball.positions.len();
    for (positions, normals) in [
        (vec![Vec3::ZERO; count - 1], Vec::new()),
        (vec![Vec3::NAN; count], Vec::new()),
        (vec![Vec3::ZERO; count], vec![Vec3::Y]),
        (vec![Vec3::splat(1e15); count], Vec::new()),
    ] {
        base.edit_cube(|cube| cube.world_from_object.translation.y += 1e14);
        assert!(base.scene.set_vertices(own, positions, normals).is_err());
        base.edit_cube(|cube| cube.world_from_object.translation.y = 0.5);
        assert_eq!(base.scene.mesh(own).unwrap().data().positions, ball.positions);
    }
    limits.same("after the refusals", &rig.mask(&base.scene), &before);
}

#[test]
fn commands_grow_with_neither_lights_nor_meshes() {
    let commands = |count: u32| {
        let (mut rig, mut scene) = (Rig::new(), Base::new(Kind::Point).scene);
        let material = scene.instances().next().unwrap().1.material;
        for at in (0..count).map(|at| dvec3(-1.5 + 0.01 * f64::from(at), 0.2, 0.5)) {
            let mesh = scene.add_mesh(Mesh::new(cube(0.1)).unwrap());
            scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(at))).unwrap();
            scene.add_light(Kind::Point.light(at + DVec3::Y, at, 0.02)).unwrap();
        }
        rig.offscreen.render(&scene, &rig.settings).unwrap().commands
    };
    let (few, many) = (commands(2), commands(100));
    assert!(few > 50 && many < few + 30, "{few} and {many}");
}

#[test]
fn every_kind_of_change_shows_in_the_next_frame() {
    type Change = fn(&mut Base);
    fn set_alpha(base: &mut Base, alpha: f32) {
        let (id, mask) = (base.scene.instance(base.cube).unwrap().material, AlphaMode::Mask { cutoff: 0.5 });
        base.scene.edit_material(id, |material| (material.alpha, material.base_color.w) = (mask, alpha)).unwrap();
    }
    let changes: [(&str, Change); 12] = [
        ("hide", |base| base.edit_cube(|cube| cube.visible = false)),
        ("show", |base| base.edit_cube(|cube| cube.visible = true)),
        ("reshape", |base| {
            let id = base.scene.instance(base.cube).unwrap().mesh;
            base.scene.replace_mesh(id, Mesh::new(shapes::cuboid(Vec3::new(1.0, 1.0, 0.5))).unwrap()).unwrap();
        }),
        ("clear", |base| set_alpha(base, 0.2)),
        ("solid", |base| set_alpha(base, 0.8)),
        ("light's shadow off", |base| base.edit_light(|light| light.casts_shadow = false)),
        ("light's shadow on", |base| base.edit_light(|light| light.casts_shadow = true)),
        ("move the cube", |base| base.edit_cube(|cube| cube.world_from_object.translation += DVec3::Z * 0.3)),
        ("move the light", |base| base.edit_light(|light| light.position.z += 0.5)),
        ("cast nothing", |base| base.edit_cube(|cube| cube.casts_shadow = false)),
        ("cast", |base| base.edit_cube(|cube| cube.casts_shadow = true)),
        ("delete", |base| drop(base.scene.remove_instance(base.cube).unwrap())),
    ];
    let (mut rig, mut uncached, mut limits) = (Rig::new(), Rig::uncached(SIZE), Limits::default());
    for kind in Kind::BOTH {
        let mut base = Base::new(kind);
        let mut before = uncached.mask(&base.scene);
        for (name, change) in changes {
            for _ in 0..if name == "move the light" { 10 } else { 1 } {
                rig.render(&base.scene);
            }
            change(&mut base);
            let expected = uncached.mask(&base.scene);
            assert!(difference(&expected, &before) > 1.0, "{name} changes nothing");
            limits.at_most(format!("{kind:?}, {name}"), worst(&rig.mask(&base.scene), &expected), 100.0 / 255.0);
            before = expected;
        }
    }
}

#[test]
fn the_first_frame_after_a_cut_is_as_good_as_a_fresh_one() {
    let (mut rig, mut limits) = (Rig::new(), Limits::default());
    for kind in Kind::BOTH {
        let mut scene = Base::new(kind).scene;
        scene.look(dvec3(9.0, 15.0, 9.0), dvec3(6.0, 0.0, 0.0));
        rig.render(&scene);
        scene.look(dvec3(-1.2, 0.7, 1.3), dvec3(-0.7, 0.0, 0.5));
        let reference = trace(&scene, SIZE);
        let [cut, fresh] = [&mut rig, &mut Rig::new()].map(|rig| reference.score(&rig.mask(&scene)).error);
        limits.at_most(format!("{kind:?}"), cut, fresh + SAME);
    }
}
