//! Light from the surroundings, and the background.

use std::sync::Arc;

use glam::Vec3;

use super::Shadowed;
use crate::error::Result;
use crate::gpu::{Buffer, Fate, Frame, Groups, Image, LazyPipeline, PassKind, Pipeline, Resource};
use crate::scene::{Environment, Scene};
use crate::shaders::{ENVIRONMENT_COMP, EnvironmentData, TILE, slot};

#[derive(Default)]
pub(crate) struct EnvironmentPass {
    pipeline: LazyPipeline,
    /// With its texels, and the frame that uploaded them.
    current: Option<(Arc<Environment>, Buffer, Fate)>,
}

impl EnvironmentPass {
    /// Does nothing for a scene without an environment.
    pub fn record(&mut self, frame: &mut Frame, scene: &Scene, shadowed: Shadowed, luminance: &Image) -> Result<()> {
        let Some(environment) = scene.environment() else {
            self.current = None;
            return Ok(());
        };
        self.current.take_if(|(held, _, fate)| !Arc::ptr_eq(held, environment) || fate.is_abandoned());
        if self.current.is_none() {
            let texels = Vec::from_iter(environment.levels().iter().flatten().map(|texel| texel.truncate()));
            let buffer = Buffer::new::<Vec3>(frame.gpu, "environment", texels.len())?;
            frame.pass("environment upload", PassKind::Transfer, |frame| frame.write(&buffer, &texels))?;
            self.current = Some((Arc::clone(environment), buffer, frame.fate()));
        }
        let pipeline = self.pipeline.get(|| Pipeline::compute(frame.gpu, &ENVIRONMENT_COMP))?;
        let target = [(slot::LUMINANCE, luminance.into())];
        let resources = [&shadowed.resources()[..], &self.resources(frame)?, &target].concat();
        frame.compute("environment", pipeline, &resources, &(), Groups::covering(luminance.size(), TILE))
    }

    /// What `include/environment.glsl` binds, as last recorded. Without an environment its width is 0.
    pub fn resources(&self, frame: &mut Frame) -> Result<[(u32, Resource<'_>); 2]> {
        let (data, texels) = match &self.current {
            Some((held, texels, _)) => (
                EnvironmentData { irradiance: held.irradiance(), width: held.size().x, backdrop: held.backdrop },
                texels.into(),
            ),
            None => (EnvironmentData::default(), frame.upload(&[Vec3::ZERO])?.into()),
        };
        Ok([(slot::SURROUNDINGS, frame.upload(&[data])?.into()), (slot::ENVIRONMENT_TEXELS, texels)])
    }
}
