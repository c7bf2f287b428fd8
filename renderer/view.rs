//! What one picture of a scene keeps from frame to frame.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use crate::atlas::{Layout, PlacedLight};
use crate::error::{Error, Result};
use crate::gpu::{Depth, Fate, Frame, Gpu, Image, ImageSpec};
use crate::passes::{CullBuffers, DebugView, GBuffer, Layers};
use crate::scene::{Camera, LightId, SceneError, Viewpoint};
use crate::shadow::{FaceResolution, ShadowSystem};

/// Which picture of a frame to present.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Show {
    /// The lit and tone-mapped one.
    #[default]
    Lit,
    /// One of its shadows, for all lights or for one.
    Debug(DebugView, Option<LightId>),
}

/// The images of one size that a frame draws into.
pub(crate) struct Targets {
    pub gbuffer: GBuffer,
    pub culling: CullBuffers,
    pub luminance: Image,
    pub display: Image,
    /// The display before anti-aliasing, while that is on.
    pub aliased: Option<Image>,
    /// From the first frame that shows a blended or unlit surface.
    pub layers: Option<Layers>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: UVec2, antialias: bool) -> Result<Self> {
        let image = |name, format| Image::new(gpu, name, ImageSpec::new(size, format, ImageUsageFlags::STORAGE));
        Ok(Self {
            gbuffer: GBuffer::new(gpu, size)?,
            culling: CullBuffers::new(gpu)?,
            luminance: image("luminance", Format::R32G32B32A32_SFLOAT)?,
            display: image("display", Format::R8G8B8A8_UNORM)?,
            aliased: antialias.then(|| image("aliased display", Format::R8G8B8A8_UNORM)).transpose()?,
            layers: None,
        })
    }
}

/// One viewport's images and cached shadows, from [`Renderer::view`](crate::Renderer::view).
pub struct View {
    pub(crate) camera: Option<Camera>,
    pub(crate) shadows: ShadowSystem,
    pub(crate) targets: Option<Targets>,
    /// `None` unless the last frame was recorded to its end.
    pub(crate) last: Option<(Viewpoint, Fate)>,
}

impl View {
    /// Gives the view a camera of its own. With `None`, as at first, it uses the scene's.
    pub fn set_camera(&mut self, camera: Option<Camera>) -> std::result::Result<(), SceneError> {
        camera.as_ref().map(Camera::check).transpose()?;
        self.camera = camera;
        Ok(())
    }

    /// The last frame's, for an overlay to draw with.
    pub fn viewpoint(&self) -> Result<Viewpoint> {
        self.last.as_ref().filter(|(_, fate)| !fate.is_abandoned()).map(|last| last.0).ok_or(Error::NoFrame)
    }

    /// Makes the last frame's depth ready for the host's commands that follow in `frame`.
    pub fn depth(&self, frame: &mut Frame) -> Result<Depth<'_>> {
        frame.admit("view", self.shadows.gpu())?;
        Ok(Depth::new(frame, &self.drawn()?.gbuffer.depth))
    }

    /// The faces that the last frame used. A light's `id` is its position in
    /// [`Scene::lights`](crate::scene::Scene::lights).
    pub fn atlas(&self) -> Result<(Layout, Vec<PlacedLight>)> {
        self.drawn().and_then(|_| self.shadows.layout())
    }

    /// The side that each of those faces got and why, in the order of the layout's regions.
    pub fn resolutions(&self) -> Result<Vec<FaceResolution>> {
        self.drawn().and_then(|_| self.shadows.resolutions())
    }

    pub(crate) fn drawn(&self) -> Result<&Targets> {
        self.viewpoint().and(self.targets.as_ref().ok_or(Error::NoFrame))
    }
}
