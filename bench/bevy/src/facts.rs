//! The end of a frame: the wait on the device, and what the render world reports.

use std::sync::{Arc, Mutex};

use bevy::pbr::{LightEntity, ShadowView};
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::{GpuPreprocessingMode, GpuPreprocessingSupport};
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, PollType};
use bevy::render::renderer::RenderDevice;

/// What the render world saw in its latest frame.
#[derive(Clone, Default)]
pub struct FrameFacts {
    pub pipelines: usize,
    pub pipelines_waiting: usize,
    pub pipelines_failed: usize,
    pub shadowed_lights: usize,
    pub shadow_views: usize,
    pub draws: &'static str,
}

#[derive(Resource, Clone, Default)]
pub struct SharedFacts(pub Arc<Mutex<FrameFacts>>);

pub fn wait_for(device: &RenderDevice) {
    device.poll(PollType::wait_indefinitely()).expect("waiting for the device");
}

/// The last system of each frame in the render world.
pub fn finish_frame(
    device: Res<RenderDevice>,
    cache: Res<PipelineCache>,
    support: Res<GpuPreprocessingSupport>,
    views: Query<&LightEntity, With<ShadowView>>,
    shared: Res<SharedFacts>,
) {
    wait_for(&device);

    let pipelines_waiting = cache.waiting_pipelines().count();
    let unusable = cache.pipelines().filter(|p| !matches!(p.state, CachedPipelineState::Ok(_))).count();
    let first_view_of_light =
        |view: &&LightEntity| matches!(view, LightEntity::Point { face_index: 0, .. } | LightEntity::Spot { .. });
    *shared.0.lock().unwrap() = FrameFacts {
        pipelines: cache.pipelines().count(),
        pipelines_waiting,
        pipelines_failed: unusable.saturating_sub(pipelines_waiting),
        shadowed_lights: views.iter().filter(first_view_of_light).count(),
        shadow_views: views.iter().count(),
        draws: match support.max_supported_mode {
            GpuPreprocessingMode::Culling => "indirect",
            GpuPreprocessingMode::PreprocessingOnly => "direct",
            GpuPreprocessingMode::None => "cpu",
        },
    };
}
