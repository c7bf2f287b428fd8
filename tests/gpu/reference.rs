//! The ray tracer that other tests rely on, against closed forms.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use antumbra::glam::{Affine3A, DAffine3, DVec3, UVec2, Vec2, Vec3, Vec4, dvec3};
use antumbra::reference::Reference;
use antumbra::scene::*;
use antumbra::shapes;

use crate::fixtures::*;

const STRIP: UVec2 = UVec2::new(48, 8);

#[test]
fn an_edge_has_its_closed_form_at_any_place_and_scale() {
    for (scale, offset) in [(1.0, 0.0), (1e-3, 0.0), (1e4, 0.0), (1.0, 1e8)] {
        let mut scene = Edge::HALFWAY.scene(Kind::Spot, 0.05);
        let expected = Edge::HALFWAY.mask(&scene, STRIP);
        scene.transform(DAffine3::from_translation(DVec3::splat(offset)) * DAffine3::from_scale(DVec3::splat(scale)));
        let found = trace(&scene, STRIP).visibility;
        assert!(difference(&found, &expected) < 0.3 && worst(&found, &expected) < 1.5, "×{scale} at {offset} m");
    }
}

#[test]
fn flags_strength_and_a_lights_radius_are_heeded() {
    let shadow = |edit: &dyn Fn(&mut Base)| {
        let mut base = Base::new(Kind::Point);
        base.scene.look_down(dvec3(-1.0, 0.1, 0.0), 0.01);
        edit(&mut base);
        mean(&trace(&base.scene, STRIP).visibility)
    };
    let edit_floor = |base: &mut Base, edit: fn(&mut Instance)| {
        let (floor, _) = base.scene.instances().next().unwrap();
        base.scene.edit_instance(floor, edit).unwrap();
    };
    let housed = |base: &mut Base, radius_m| {
        base.edit_cube(|cube| cube.visible = false);
        base.scene.put(shapes::sphere(radius_m, 8), Base::LIGHT);
    };
    assert_eq!(shadow(&|_| ()), 0.0);
    assert_eq!(shadow(&|base| base.edit_cube(|cube| cube.casts_shadow = false)), 1.0);
    assert_eq!(shadow(&|base| base.edit_light(|light| light.casts_shadow = false)), 1.0);
    assert_eq!(shadow(&|base| edit_floor(base, |floor| floor.receives_shadow = false)), 1.0);
    assert_eq!([0.049, 0.07].map(|radius_m| shadow(&|base| housed(base, radius_m))), [1.0, 0.0]);
    assert!((shadow(&|base| base.edit_light(|light| light.shadow_strength = 0.25)) - 0.75).abs() < 1e-3);
}

/// The shadow's area in m², of a mesh that is 1 m up and halfway to a point light.
fn area(mesh: MeshData, material: Material, edit: impl FnOnce(&mut Instance)) -> f64 {
    let mut scene = floor();
    let id = scene.place(mesh, material, DAffine3::from_translation(DVec3::Y));
    scene.edit_instance(id, edit).unwrap();
    scene.add_light(Kind::Point.light(DVec3::Y * 2.0, DVec3::ZERO, 0.0)).unwrap();
    scene.look_down(DVec3::Y * 0.25, 4.0);
    16.0 * (1.0 - mean(&trace(&scene, UVec2::splat(8)).visibility))
}

#[test]
fn flattened_and_posed_triangles_cast_and_lines_do_not() {
    let (plate, plain) = (|| shapes::plane(Vec2::ONE), Material::default);
    assert_eq!(area(plate(), plain(), |flat| flat.world_from_object.matrix3.y_axis = DVec3::ZERO), 4.0);
    assert_eq!(area(MeshData { topology: Topology::Lines, ..plate() }, plain(), |_| ()), 0.0);

    let morph_targets = vec![MorphTarget { positions: plate().positions, ..MorphTarget::default() }];
    let influences = [0, 1].map(|joint| Influence { joint, weight: 0.5 }).repeat(4);
    // The morph halves each side, and the joints together triple one.
    let joints = vec![Affine3A::IDENTITY, Affine3A::from_scale(Vec3::new(5.0, 1.0, 1.0))];
    let pose = Some(Arc::new(Pose { joints, morph_weights: vec![-0.5] }));
    assert_eq!(area(MeshData { morph_targets, influences, ..plate() }, plain(), |posed| posed.pose = pose), 3.0);
}

#[test]
fn a_blended_surface_casts_where_it_stops_half_the_light() {
    for (opacity, transmission, expected) in [(0.6, 0.0, 4.0), (0.4, 0.0, 0.0), (0.6, 0.3, 0.0)] {
        let base_color = Vec4::ONE.with_w(opacity);
        let material = Material { base_color, transmission, alpha: AlphaMode::Blend, ..Material::default() };
        assert_eq!(area(shapes::plane(Vec2::ONE), material, |_| ()), expected);
    }
}

#[test]
fn a_directional_light_is_a_very_far_sphere() {
    let far = Edge { light_y: 1e6, radius_m: 5e4, ..Edge::HALFWAY };
    let mut scene = far.scene(Kind::Point, 0.05);
    let (id, _) = scene.lights().next().unwrap();
    let kind = LightKind::Directional { direction: Vec3::NEG_Y, angular_radius: 0.05 };
    scene.edit_light(id, |light| *light = Light { kind, range_m: 0.1, ..Light::point(DVec3::ZERO, 1.0) }).unwrap();
    assert!(difference(&trace(&scene, STRIP).visibility, &far.mask(&scene, STRIP)) < 0.3);
}

#[test]
fn tracing_is_repeatable_and_counts_every_pixel() {
    let (size, done) = (UVec2::new(45, 33), AtomicU64::new(0));
    let scene = Base::new(Kind::Point).scene;
    let reference = Reference::trace(&scene, size, |pixels| _ = done.fetch_add(pixels, Ordering::Relaxed));
    assert!(reference == trace(&scene, size) && done.into_inner() == 45 * 33);
    assert_eq!(Reference::trace(&Scene::new(), size, |_| ()).coded(), [0; 45 * 33]);
}
