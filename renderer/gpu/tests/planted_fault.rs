//! Proves that synchronization validation is on.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use super::VALIDATED;
use crate::error::Error;
use crate::gpu::{Buffer, Frame, Gpu, Groups, Image, ImageSpec, Pipeline, Queue};
use crate::shaders::{EXPOSURE_COMP, TonemapParams, slot};

#[test]
#[ignore = "needs synchronization validation"]
fn synchronization_validation_reports_a_missing_barrier() {
    let gpu = Gpu::new(VALIDATED).unwrap();
    let mut queue = Queue::new(&gpu).unwrap();
    let spec = ImageSpec::new(UVec2::splat(8), Format::R8G8B8A8_UNORM, ImageUsageFlags::empty());
    let (source, exposure) =
        (Image::new(&gpu, "source", spec).unwrap(), Buffer::new::<f32>(&gpu, "exposure", 1).unwrap());
    let pipeline = Pipeline::compute(&gpu, &EXPOSURE_COMP).unwrap();
    let resources =
        [(slot::LUMINANCE, (&source).into()), (slot::UNLIT, (&source).into()), (slot::EXPOSURE, (&exposure).into())];
    let mut run = |forget: bool| {
        let record = |frame: &mut Frame| {
            frame.dispatch(&pipeline, &resources, &TonemapParams::default(), Groups::Grid(UVec2::ONE))?;
            if forget {
                exposure.history.set(Default::default());
            }
            frame.read_buffer::<f32>(&exposure)
        };
        queue.submit(record).unwrap();
        queue.wait().unwrap();
        gpu.check()
    };
    run(false).unwrap();
    // The layer sees a shader's write only with its shader-access heuristic on.
    assert!(matches!(run(true), Err(Error::Validation(messages)) if messages[0].contains("READ_AFTER_WRITE")));
}
