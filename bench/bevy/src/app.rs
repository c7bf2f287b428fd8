//! Bevy's plugins and settings, for an app with no window.

use std::time::Duration;

use bevy::app::{PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::asset::AssetMetaCheck;
use bevy::light::cluster::GlobalClusterSettings;
use bevy::light::{DirectionalLightShadowMap, PointLightShadowMap};
use bevy::log::{Level, LogPlugin};
use bevy::pbr::DefaultOpaqueRendererMethod;
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::GpuPreprocessingSupport;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::{Backends, InstanceFlags, WgpuSettings};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderStartup, RenderSystems, init_gpu_resource};
use bevy::window::ExitCondition;

use crate::facts::{SharedFacts, finish_frame};
use crate::options::Options;

pub fn build_app(options: &Options, folder: String, facts: SharedFacts) -> App {
    let wgpu = WgpuSettings {
        backends: Some(Backends::VULKAN),
        // Leaves out the checks on indirect draws, which cost GPU time.
        instance_flags: InstanceFlags::empty().with_env(),
        ..default()
    };
    let mut plugins = DefaultPlugins
        .set(LogPlugin { level: Level::WARN, filter: "wgpu=error,bevy_render::renderer=error".into(), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(AssetPlugin { file_path: folder, meta_check: AssetMetaCheck::Never, ..default() })
        .set(RenderPlugin { render_creation: wgpu.into(), synchronous_pipeline_compilation: true, ..default() })
        .disable::<TerminalCtrlCHandlerPlugin>();
    if !options.pipelined {
        plugins = plugins.disable::<PipelinedRenderingPlugin>();
    }

    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(ClearColor(Color::BLACK)).insert_resource(GlobalAmbientLight::NONE);
    if options.deferred {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    }
    if let Some(size) = options.map_size {
        app.insert_resource(PointLightShadowMap { size });
    }
    // Spot lights share the texture array of the directional lights.
    if let Some(size) = options.spot_map_size.or(options.map_size) {
        app.insert_resource(DirectionalLightShadowMap { size });
    }

    let render_app = app.sub_app_mut(RenderApp);
    render_app.insert_resource(facts).add_systems(Render, finish_frame.after(RenderSystems::PostCleanup));
    if let Some(max_supported_mode) = options.draws {
        // Bevy reads this while its plugins finish and detects it anew at
        // render start-up, so it has to be set at both moments.
        let support = GpuPreprocessingSupport { max_supported_mode };
        render_app.insert_resource(support).add_systems(
            RenderStartup,
            (move |world: &mut World| world.insert_resource(support))
                .after(init_gpu_resource::<GpuPreprocessingSupport>),
        );
    }

    while app.plugins_state() == PluginsState::Adding {
        std::thread::sleep(Duration::from_millis(1));
    }
    app.finish();
    app.cleanup();
    if options.cpu_clusters {
        let mut clusters = app.world_mut().resource_mut::<GlobalClusterSettings>();
        clusters.gpu_clustering = None;
    }
    app
}
