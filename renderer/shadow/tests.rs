//! Shadows from depth alone, against those from true normals.

use glam::{UVec2, Vec4};

use super::{Receivers, ShadowSettings, ShadowSystem};
use crate::demo::Demo;
use crate::draw::{Candidates, Sight};
use crate::gpu::{Frame, Gpu, GpuOptions, Pipeline, Queue};
use crate::passes::{CullBuffers, DebugView, GBuffer, GBufferPass, Shadowed, debug_view};
use crate::shaders::DEBUG_VIEW_COMP;
use crate::{Assets, Picture};

#[test]
fn normals_from_depth_are_right_on_the_demos_floor_and_fair_on_its_bars_and_leaves() {
    let (scene, size) = (Demo::lanterns().scene, UVec2::new(640, 360));
    let gpu = Gpu::new(GpuOptions { validate: true, device: None }).unwrap();
    let (mut queue, mut assets) = (Queue::new(&gpu).unwrap(), Assets::for_surfaces());
    let (mut shadows, pipeline) =
        (ShadowSystem::new(&gpu).unwrap(), Pipeline::compute(&gpu, &DEBUG_VIEW_COMP).unwrap());
    let (gbuffer, pass) = (GBuffer::new(&gpu, size).unwrap(), GBufferPass::new(&gpu).unwrap());
    let (index, mut culling) = (scene.index(), CullBuffers::new(&gpu).unwrap());
    let [given, derived] = [Some(&gbuffer.receiver), None].map(|normals| {
        let record = |frame: &mut Frame| {
            let (world, viewpoint) = (assets.update(frame, &scene)?, scene.camera().viewpoint(size));
            let sight = Sight::new(&scene, &index, &viewpoint);
            let candidates = Candidates::find(&sight, &world.clusters().catalogue, false);
            pass.record(frame, world, &sight, &candidates, &mut culling, &gbuffer)?;
            let receivers = Receivers { viewpoint, depth: &gbuffer.depth, normals, bounds: &sight.receivers() };
            let (mask, _) = shadows.record(frame, world, &receivers, &ShadowSettings::default())?;
            let picture = debug_view(frame, &pipeline, Shadowed { gbuffer: &gbuffer, mask }, DebugView::Shadow, None)?;
            Picture::<Vec4>::read(frame, &picture)
        };
        let picture = queue.submit(record).unwrap();
        queue.wait().unwrap();
        picture.take().unwrap().pixels
    });
    gpu.check().unwrap();
    assert!(given.iter().filter(|pixel| pixel.x < 0.5).count() > given.len() / 20, "there are shadows");
    let errors = Vec::from_iter(given.iter().zip(&derived).map(|(a, b)| (a.x - b.x).abs()));
    // The last rows show only the floor. Depth cannot give the normal of what is a pixel or two wide.
    for (rows, allowed) in [(20, 1e-3), (size.y, 1e-2)] {
        let count = (rows * size.x) as usize;
        let error = errors.iter().rev().take(count).sum::<f32>() / count as f32;
        assert!(error < allowed, "the mean difference over {rows} rows is {error}");
    }
}
