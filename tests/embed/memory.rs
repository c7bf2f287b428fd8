//! Device memory over a long run, and when it runs out.

use antumbra::glam::{DAffine3, DVec3, UVec2};
use antumbra::scene::{AlphaMode, Instance, Light, Material, Mesh, Texture, TextureRef};
use antumbra::{Assets, Offscreen, Settings, shapes};

use crate::support::*;

#[test]
fn two_thousand_frames_of_edits_and_resizes_keep_memory_flat() {
    validated(|gpu| {
        let (mut scene, mut offscreen) = (scene(), Offscreen::new(gpu)?);
        let material = scene.add_material(Material::default())?;
        let (mut added, mut used) = (std::collections::VecDeque::new(), Vec::new());
        for frame in 0..2000 {
            let place = DVec3::new(f64::from(frame % 5) - 2.0, 0.4, f64::from(frame % 4) - 2.0);
            let mesh = scene.add_mesh(Mesh::new(shapes::sphere(0.3, 4 + frame % 4))?);
            let instance = scene.add_instance(Instance::new(mesh, material, DAffine3::from_translation(place)))?;
            added.push_back((mesh, instance, scene.add_light(Light::point(place + DVec3::Y, 5.0))?));
            while added.len() > 1 + frame as usize % 2 {
                let (mesh, instance, light) = added.pop_front().unwrap();
                scene.remove_instance(instance)?;
                scene.remove_mesh(mesh)?;
                scene.remove_light(light)?;
            }
            let mut settings = Settings { size: UVec2::new(9, 7) + frame / 4 % 5 * 3, ..settings() };
            settings.shadows.budget_mib = Some(2);
            offscreen.submit(&scene, &settings)?;
            used.push(gpu.allocated_bytes());
        }
        // The edits repeat every 20 frames.
        assert_eq!(used[100..120], used[1980..]);
        Ok(())
    });
}

#[test]
fn casters_alone_upload_only_the_textures_that_make_holes() {
    validated(|gpu| {
        let (mut host, mut scene, mut casters) = (Host::new(&handles(gpu))?, scene(), Assets::for_casters());
        let (material, bytes) = (scene.instances().next().unwrap().1.material, 256 * 256 * 4);
        let mut used = Vec::new();
        let textures = [(); 2].map(|()| scene.add_texture(Texture::new("", 256, 256, vec![255; bytes]).unwrap()));
        let [color, normal] = textures.map(|texture| Some(TextureRef::from(texture)));
        let holes = AlphaMode::Mask { cutoff: 0.5 };
        for state in [(None, None, AlphaMode::Opaque), (color, normal, AlphaMode::Opaque), (color, normal, holes)] {
            scene.edit_material(material, |m| (m.base_color_texture, m.normal_texture, m.alpha) = state)?;
            host.frame(|frame, _| Ok(casters.update(frame, &scene).map(drop)?))?;
            used.push(host.gpu.allocated_bytes() as usize);
        }
        assert!(used[1] == used[0] && (used[2] - used[0]) / bytes == 1, "{used:?}");
        Ok(())
    });
}
