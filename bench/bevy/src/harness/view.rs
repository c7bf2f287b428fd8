//! The scene's lights and camera, set as the options ask.

use bevy::camera::{Exposure, Hdr, ManualTextureViewHandle, RenderTarget, ShadowLodOrigin};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::gltf::GltfExtras;
use bevy::light::ShadowFilteringMethod;
use bevy::prelude::*;
use bevy::render::texture::{ManualTextureView, ManualTextureViews};
use serde_json::Value;

use super::{Harness, TARGET_FORMAT};
use crate::Outcome;
use crate::options::{Filter, Options};

impl Harness {
    /// Returns whether every light has a radius above zero.
    pub(super) fn set_up_lights(&mut self, options: &Options) -> bool {
        let world = self.app.world_mut();
        let mut all_soft = true;
        // Point and spot lights are separate types with the same field names.
        macro_rules! set_up {
            ($kind:ty, $scale:expr) => {
                let mut query = world.query::<(&mut $kind, Option<&GltfExtras>)>();
                for (mut light, extras) in query.iter_mut(world) {
                    // The radius also shapes highlights, so it must not depend
                    // on whether shadows are on.
                    light.radius = source_radius(extras) * $scale;
                    light.shadow_maps_enabled = !options.no_shadows;
                    light.soft_shadows_enabled = options.filter == Filter::Pcss;
                    light.shadow_depth_bias = options.depth_bias.unwrap_or(light.shadow_depth_bias);
                    light.shadow_normal_bias = options.normal_bias.unwrap_or(light.shadow_normal_bias);
                    light.shadow_map_near_z = options.near.unwrap_or(light.shadow_map_near_z);
                    // glTF light colours are linear; the loader labels them sRGB.
                    if let Color::Srgba(c) = light.color {
                        light.color = Color::linear_rgb(c.red, c.green, c.blue);
                    }
                    all_soft &= light.radius > 0.0;
                    self.lights += 1;
                }
            };
        }
        set_up!(PointLight, options.soft_scale);
        set_up!(SpotLight, options.spot_soft_scale.unwrap_or(options.soft_scale));
        all_soft
    }

    pub(super) fn set_up_camera(&mut self, options: &Options, all_soft: bool) -> Outcome<()> {
        let world = self.app.world_mut();
        let handle = ManualTextureViewHandle(0);
        let view = ManualTextureView {
            texture_view: self.target.create_view(&default()),
            size: options.size,
            view_format: TARGET_FORMAT,
        };
        world.resource_mut::<ManualTextureViews>().insert(handle, view);

        let filter = match options.filter {
            Filter::Hard => ShadowFilteringMethod::Hardware2x2,
            _ if options.average > 1 => ShadowFilteringMethod::Temporal,
            // No light falls back on this filter, so take the smallest shader.
            Filter::Pcss if all_soft => ShadowFilteringMethod::Hardware2x2,
            _ => ShadowFilteringMethod::Gaussian,
        };
        let mut cameras = world.query::<(Entity, &Camera)>();
        let first = cameras.iter(world).find(|(_, camera)| camera.is_active);
        let entity = first.ok_or("the scene has no camera")?.0;
        let mut camera = world.entity_mut(entity);
        camera.insert((
            RenderTarget::TextureView(handle),
            ShadowLodOrigin,
            Hdr,
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
            // Bevy scales by 2^-ev100 / 1.2; this makes the factor 1.
            Exposure { ev100: -1.2f32.log2() },
            filter,
        ));
        if options.prepass || options.deferred {
            camera.insert(DepthPrepass);
        }
        if options.deferred {
            camera.insert(DeferredPrepass);
        }
        // Makes Bevy fit the projection to the new target.
        if let Some(mut projection) = camera.get_mut::<Projection>() {
            projection.set_changed();
        }
        Ok(())
    }
}

fn source_radius(extras: Option<&GltfExtras>) -> f32 {
    extras
        .and_then(|extras| serde_json::from_str::<Value>(&extras.value).ok())
        .and_then(|extras| extras.get("radius")?.as_f64())
        .unwrap_or(0.0) as f32
}
