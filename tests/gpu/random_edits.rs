//! Whatever is done to a scene, a cached and culled frame equals one drawn from nothing.

use antumbra::glam::{DAffine3, DQuat, DVec3, UVec2, dvec3};
use antumbra::scene::*;
use antumbra::shapes;
use fastrand::Rng;

use crate::fixtures::*;

fn point(rng: &mut Rng, height_m: f64) -> DVec3 {
    dvec3(rng.f64() * 6.0 - 3.0, height_m + rng.f64(), rng.f64() * 6.0 - 3.0)
}

fn mesh(rng: &mut Rng) -> MeshData {
    let size = 0.3 + rng.f32();
    match rng.u32(..3) {
        0 => cube(size),
        1 => shapes::sphere(size / 2.0, 10),
        // Large enough to be culled in pieces.
        _ => shapes::torus(size, 0.2, 36),
    }
}

fn light(rng: &mut Rng) -> Light {
    if rng.u32(..4) == 0 {
        return Light::directional(point(rng, -3.0).as_vec3(), 10.0);
    }
    let light = Kind::BOTH[rng.usize(..2)].light(point(rng, 2.0), point(rng, -1.0), rng.u8(..3) as f32 * 0.06);
    Light { range_m: 4.0 + 8.0 * rng.f32(), ..light }
}

/// The floor stays, and so do one prop and one light. The first prop is edited most, as a real mover is.
fn edit(scene: &mut Scene, rng: &mut Rng, texture: TextureId) {
    let props = Vec::from_iter(scene.instances().skip(1).map(|(id, _)| id));
    let lights = Vec::from_iter(scene.lights().map(|(id, _)| id));
    let (prop, lamp) = (props[rng.usize(..props.len()) * rng.usize(..2)], lights[rng.usize(..lights.len())]);
    let (&Instance { mesh: shape, material, .. }, nudge) = (scene.instance(prop).unwrap(), point(rng, -0.5) * 0.05);
    let cut_out = |material: &mut Material| {
        material.base_color_texture = Some(texture.into());
        material.alpha =
            if material.alpha == AlphaMode::Opaque { AlphaMode::Mask { cutoff: 0.5 } } else { AlphaMode::Opaque };
    };
    let anywhere = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(point(rng, 0.0)), point(rng, 0.2));
    match rng.u32(..20) {
        0 => scene.edit_instance(prop, |prop| prop.world_from_object = anywhere),
        1 => scene.edit_instance(prop, |prop| prop.visible ^= true),
        2 => scene.edit_instance(prop, |prop| prop.casts_shadow ^= true),
        3 => scene.edit_instance(prop, |prop| prop.receives_shadow ^= true),
        4 => scene.add_instance(Instance::new(shape, material, anywhere)).map(drop),
        5 if props.len() > 1 => scene.remove_instance(prop).map(drop),
        6 => scene.replace_mesh(shape, Mesh::new(mesh(rng)).unwrap()),
        7 => scene.edit_material(material, cut_out),
        8 => scene.replace_texture(texture, checker(rng.u32(2..6))),
        9 => scene.edit_light(lamp, |lamp| lamp.position += nudge),
        10 => scene.edit_light(lamp, |lamp| *lamp = Light { position: lamp.position, ..light(rng) }),
        11 => scene.edit_light(lamp, |lamp| lamp.range_m = 3.0 + 9.0 * rng.f32()),
        12 if lights.len() < 4 => scene.add_light(light(rng)).map(drop),
        13 if lights.len() > 1 => scene.remove_light(lamp).map(drop),
        14 => scene.set_camera(Camera::looking_at(point(rng, 3.0) * 1.5, point(rng, -1.0) * 0.5)),
        15 => scene.set_camera(Camera { position: scene.camera().position + nudge, ..*scene.camera() }),
        _ => scene.edit_instance(prop, |prop| prop.world_from_object.translation += nudge),
    }
    .unwrap();
}

#[test]
fn each_frame_equals_one_drawn_from_nothing() {
    let size = UVec2::new(80, 56);
    for seed in 0..3 {
        let (mut rig, mut uncached) = (Rig::sized(size), Rig::uncached(size));
        let (mut rng, mut scene) = (Rng::with_seed(seed), floor());
        let texture = scene.add_texture(checker(4));
        for _ in 0..8 {
            scene.put(mesh(&mut rng), point(&mut rng, 0.2));
        }
        for _ in 0..2 {
            scene.add_light(light(&mut rng)).unwrap();
        }
        scene.look(dvec3(1.0, 5.0, 5.0), DVec3::ZERO);
        let (mut cached, mut shadowed) = (0, 0);
        for frame in 0..60 {
            (0..rng.u32(..4)).for_each(|_| edit(&mut scene, &mut rng, texture));
            cached += rig.render(&scene).faces_cached;
            let (found, expected) = (rig.last_mask(None), uncached.mask(&scene));
            let miss = worst(&found, &expected);
            assert!(
                miss <= 100.0 / 255.0,
                "seed {seed}, frame {frame}: {miss}%, {}% in the mean",
                difference(&found, &expected)
            );
            rig.offscreen.atlas().0.verify().unwrap();
            shadowed += u32::from(mean(&expected) < 0.99);
        }
        assert!(cached > 60 && shadowed > 30, "seed {seed} tries too little: {cached} faces, {shadowed} frames");
    }
}
