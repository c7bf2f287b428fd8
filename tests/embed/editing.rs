//! Section planes and picking.

use antumbra::glam::{DAffine3, DVec3, UVec2, Vec3};
use antumbra::scene::{AlphaMode, Instance, Material, Mesh, Section};
use antumbra::{DebugView, Offscreen, shapes};

use crate::support::*;

/// Takes off the top half of the samples' cube, and leaves the light where it is.
const HALF_WAY: Section = Section { point: DVec3::new(0.0, 0.5, 0.0), normal: DVec3::new(0.0, 3.0, 0.0) };

#[test]
fn a_cut_cube_casts_the_shadow_of_a_low_one_until_the_plane_goes() {
    validated(|gpu| {
        let (mut scene, mut offscreen) = (scene(), Offscreen::new(gpu)?);
        offscreen.render(&scene, &settings())?;
        let whole = offscreen.display()?;
        scene.set_sections(&[HALF_WAY])?;
        assert!(offscreen.render(&scene, &settings())?.shadows.faces_drawn > 0);
        assert_eq!(offscreen.render(&scene, &settings())?.shadows.faces_drawn, 0);
        let cut = offscreen.debug_view(DebugView::Shadow, None)?;
        assert!(color_at(&offscreen.display()?, SHADED)[0] > 30);
        scene.set_sections(&[])?;
        offscreen.render(&scene, &settings())?;
        assert_eq!(offscreen.display()?, whole);

        let (id, mesh) = scene.instances().last().map(|(id, cube)| (id, cube.mesh)).unwrap();
        scene.replace_mesh(mesh, Mesh::new(shapes::cuboid(Vec3::new(1.0, 0.5, 1.0)))?)?;
        scene.edit_instance(id, |cube| cube.world_from_object = DAffine3::from_translation(DVec3::Y * 0.25))?;
        offscreen.render(&scene, &settings())?;
        let low = offscreen.debug_view(DebugView::Shadow, None)?;
        let along_the_floor = (0..20).map(|step| DVec3::new(-0.7 - 0.05 * f64::from(step), 0.0, 0.1));
        let at = along_the_floor
            .map(|point| pixel_of(scene.camera(), SIZE, point))
            .map(|at| (at.y * SIZE.x + at.x) as usize);
        let pairs = Vec::from_iter(at.map(|at| (cut.pixels[at].x, low.pixels[at].x)));
        assert!(pairs[0].0 == 0.0 && pairs[19].0 == 1.0 && pairs.iter().all(|(a, b)| (a - b).abs() < 0.2), "{pairs:?}");
        Ok(())
    });
}

#[test]
fn a_pick_goes_through_a_blended_surface_just_where_it_is_invisible() {
    validated(|gpu| {
        let (mut scene, mut offscreen) = (scene(), Offscreen::new(gpu)?);
        let mesh = scene.add_mesh(Mesh::new(shapes::cuboid(Vec3::splat(0.4)))?);
        let material = scene.add_material(Material { alpha: AlphaMode::Blend, ..Material::default() })?;
        let veil = scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(LIT)))?;
        for alpha in [0.1, 0.0] {
            scene.edit_material(material, |material| material.base_color.w = alpha)?;
            offscreen.render(&scene, &settings())?;
            let hit = offscreen.pick(&scene, pixel_of(scene.camera(), SIZE, LIT))?.unwrap();
            assert_eq!(hit.instance == veil, alpha > 0.0);
        }
        Ok(())
    });
}

#[test]
fn an_instance_whose_scale_carries_its_mesh_out_of_the_world_is_refused() {
    let mut scene = scene();
    let (floor, _) = scene.instances().next().unwrap();
    let refusal =
        scene.edit_instance(floor, |floor| floor.world_from_object = DAffine3::from_scale(DVec3::splat(1e15)));
    assert!(refusal.unwrap_err().to_string().contains("within 1e15 m"));
}

#[test]
fn bad_sections_are_refused() {
    let mut scene = scene();
    let (flat, lost) = (Section { normal: DVec3::ZERO, ..HALF_WAY }, Section { point: DVec3::NAN, ..HALF_WAY });
    for sections in [&[HALF_WAY; Section::MOST + 1][..], &[flat], &[lost]] {
        assert!(scene.set_sections(sections).is_err() && scene.sections().is_empty());
    }
}

#[test]
fn a_pick_finds_the_instance_and_the_point_that_the_pixel_shows() {
    validated(|gpu| {
        let (mut scene, mut offscreen) = (scene(), Offscreen::new(gpu)?);
        let (ids, camera) = (Vec::from_iter(scene.instances().map(|(id, _)| id)), *scene.camera());
        let top = DVec3::new(0.0, 1.0, -0.3);
        offscreen.render(&scene, &settings())?;
        for (point, id) in [(LIT, ids[0]), (top, ids[1])] {
            let pixel = pixel_of(&camera, SIZE, point);
            let hit = offscreen.pick(&scene, pixel)?.unwrap();
            assert_eq!((hit.instance, pixel_of(&camera, SIZE, hit.position)), (id, pixel));
            assert!((hit.position.y - point.y).abs() < 1e-3, "{hit:?}");
        }
        assert_eq!([offscreen.pick(&scene, UVec2::ZERO)?, offscreen.pick(&scene, SIZE)?], [None; 2]);
        scene.set_sections(&[HALF_WAY])?;
        assert_eq!(offscreen.pick(&scene, pixel_of(&camera, SIZE, top))?.unwrap().instance, ids[0]);
        Ok(())
    });
}
