//! The frame, from top to bottom.

use ash::vk::{Format, ImageUsageFlags};
use glam::UVec2;

use crate::assets::Assets;
use crate::draw::{Candidates, Sight};
use crate::error::{Limit, Result};
use crate::gpu::{Frame, Gpu, Image, ImageSpec, LazyPipeline, PassTime, Pending, Pipeline};
use crate::passes::{
    Antialias, BlendedPass, Composite, DebugView, EnvironmentPass, Exposure, GBufferPass, Hit, Layers, Lighting, Lit,
    Pick, Present, Shadowed, Tonemap, debug_view,
};
use crate::picture::Picture;
use crate::scene::{LightId, Scene};
use crate::shaders::{CullCounters, DEBUG_VIEW_COMP};
use crate::shadow::{Receivers, ShadowSettings, ShadowStats, ShadowSystem};
use crate::view::{Show, Targets, View};

/// How to draw a frame. Any of it may change from one frame to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// In pixels; 1280×720 by default.
    pub size: UVec2,
    /// Multiplies luminance, in cd/m², before tone mapping. By default each frame is metered.
    pub exposure: Option<f32>,
    /// Whether edges in the tone-mapped picture are smoothed; on by default. It needs no earlier frame.
    pub antialias: bool,
    /// Their quality and memory.
    pub shadows: ShadowSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: UVec2::new(1280, 720), exposure: None, antialias: true, shadows: ShadowSettings::default() }
    }
}

/// What a frame cost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameStats {
    /// Culling, planning and recording.
    pub cpu_ms: f64,
    /// In the order that they ran. A pass with nothing to do is left out.
    pub passes: Vec<PassTime>,
    /// Drawn into the G-buffer.
    pub triangles: u64,
    /// What the camera's culling left, and what it removed.
    pub clusters: ClusterStats,
    /// The Vulkan commands that were recorded, labels too.
    pub commands: u64,
    /// The shadow system's work.
    pub shadows: ShadowStats,
}

/// What became of the opaque clusters. A cluster is up to 1,024 primitives of one instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClusterStats {
    /// Drawn into the G-buffer.
    pub drawn: u64,
    /// Outside the view, cut away, or behind a wall.
    pub culled: u64,
    /// In view, but behind what was drawn.
    pub occluded: u64,
}

/// The deferred renderer: the pipelines and the scene's data on the device, which all of its [`View`]s share. It only
/// records. A call that fails leaves it, and the view, fit for the next frame. It refuses a frame, a view or a target
/// of another [`Gpu`].
pub struct Renderer {
    gpu: Gpu,
    assets: Assets,
    gbuffer: GBufferPass,
    /// Never recorded: each view has a share of it.
    shadows: ShadowSystem,
    lighting: Lighting,
    environment: EnvironmentPass,
    blended: BlendedPass,
    composite: Composite,
    tonemap: Tonemap,
    antialias: Antialias,
    present: Present,
    debug_view: LazyPipeline,
    pick: Pick,
}

impl Renderer {
    /// Compiles the pipelines that every frame needs. The others are compiled when a frame first needs them.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            assets: Assets::for_surfaces(),
            gbuffer: GBufferPass::new(gpu)?,
            shadows: ShadowSystem::new(gpu)?,
            lighting: Lighting::new(gpu)?,
            environment: EnvironmentPass::default(),
            blended: BlendedPass::default(),
            composite: Composite::default(),
            tonemap: Tonemap::new(gpu)?,
            antialias: Antialias::default(),
            present: Present::default(),
            debug_view: LazyPipeline::default(),
            pick: Pick::default(),
        })
    }

    /// A new view, which takes no memory until it is recorded.
    pub fn view(&self) -> View {
        View { camera: None, shadows: self.shadows.share(), targets: None, last: None }
    }

    /// The scene's data on the device, for a host that uploads a large scene [in batches](Assets::upload_batch).
    pub fn assets(&mut self) -> &mut Assets {
        &mut self.assets
    }

    /// Records a picture of the scene into the view's own images.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        view: &mut View,
        scene: &Scene,
        settings: &Settings,
    ) -> Result<Pending<FrameStats>> {
        let started = std::time::Instant::now();
        self.admit(frame, view)?;
        view.last = None;
        if settings.exposure.is_some_and(|exposure| !(exposure.is_finite() && exposure > 0.0)) {
            return Err(Limit::Exposure.into());
        }
        let Settings { size, antialias, .. } = *settings;
        let kept =
            view.targets.take().filter(|kept| (kept.display.size(), kept.aliased.is_some()) == (size, antialias));
        let targets = view.targets.insert(kept.map_or_else(|| Targets::new(frame.gpu, size, antialias), Ok)?);
        let Targets { gbuffer, culling, luminance, display, aliased, layers } = targets;

        let earlier_commands = frame.command_count();
        let first_pass = frame.start_timing()?;
        let world = self.assets.update(frame, scene)?;
        let viewpoint = view.camera.as_ref().unwrap_or(scene.camera()).viewpoint(size);
        let (index, catalogue) = (scene.index(), &world.clusters().catalogue);
        let sight = Sight::new(scene, &index, &viewpoint);
        let opaque = Candidates::find(&sight, catalogue, frame.gpu.is_debugged());
        let blended = sight.pieces_at(&catalogue.blended);
        self.gbuffer.record(frame, world, &sight, &opaque, culling, gbuffer)?;

        let bounds = &sight.receivers();
        let receivers = Receivers { viewpoint, depth: &gbuffer.depth, normals: Some(&gbuffer.receiver), bounds };
        let mut plan = view.shadows.plan(scene, &viewpoint, bounds, &settings.shadows)?;
        view.shadows.draw(frame, world, &mut plan)?;
        let (mask, shadows) = view.shadows.resolve(frame, plan, &receivers)?;

        let shadowed = Shadowed { gbuffer, mask };
        self.lighting.record(frame, scene, shadowed, luminance)?;
        self.environment.record(frame, scene, shadowed, luminance)?;
        let mut keys = opaque.draws.iter().map(|draw| draw.key).chain(blended.iter().map(|piece| piece.key));
        let (has_blended, has_unlit, mut unlit) = (!blended.is_empty(), keys.any(|key| key.may_be_unlit(scene)), None);
        if has_blended || has_unlit {
            let kept = layers.take().map_or_else(|| Layers::new(frame.gpu, size), Ok)?;
            let layers = &*layers.insert(kept);
            if has_blended {
                let lit = Lit { viewpoint: &viewpoint, shadowed, environment: &self.environment };
                self.blended.record(frame, world, &blended, lit, layers)?;
            }
            self.composite.record(frame, gbuffer, layers, has_blended, luminance)?;
            unlit = has_unlit.then_some(&layers.unlit);
        }
        let metered = if scene.environment().is_some() { Exposure::MeterAll } else { Exposure::MeterSurfaces };
        let exposure = settings.exposure.map_or(metered, Exposure::Fixed);
        self.tonemap.record(frame, luminance, unlit, exposure, aliased.as_ref().unwrap_or(display))?;
        if let Some(aliased) = aliased {
            self.antialias.record(frame, aliased, display)?;
        }

        let counters = frame.read_buffer::<CullCounters>(&culling.counters)?;
        let all_clusters = catalogue.shown.last().map_or(0, |end| u64::from(end.first));
        view.last = Some((viewpoint, frame.fate()));
        let (cpu_ms, passes) = (started.elapsed().as_secs_f64() * 1e3, first_pass..frame.next_pass());
        let commands = frame.command_count() - earlier_commands;
        Ok(frame.later(move |finished| {
            let shadows = shadows.take().expect("results arrive in the order that they were asked for");
            let (passes, counters) = (finished.passes(passes)?, finished.read(counters)[0]);
            let (drawn, occluded) = (counters.drawn.into(), counters.occluded.into());
            let clusters = ClusterStats { drawn, occluded, culled: all_clusters.saturating_sub(drawn + occluded) };
            Ok(FrameStats { cpu_ms, passes, triangles: counters.primitive_count(), clusters, commands, shadows })
        }))
    }

    /// Draws the view's last frame into `target`, pixel for pixel, with its top left corner at `origin`. The rest of
    /// the target is kept. The target is RGBA8 or BGRA8, sRGB or UNORM, and gets the same sRGB codes either way.
    pub fn present(&self, frame: &mut Frame, view: &View, show: Show, target: &Image, origin: UVec2) -> Result<()> {
        self.admit(frame, view)?;
        frame.borrowing(&[target], |frame| match show {
            Show::Lit => self.present.record(frame, &view.drawn()?.display, target, origin),
            Show::Debug(which, light) => {
                let picture = self.debug_view(frame, view, which, light)?;
                self.present.record(frame, &picture, target, origin)
            }
        })
    }

    /// Reads back what [`present`](Self::present) would draw, as sRGB codes and an opaque alpha.
    pub fn screenshot(&self, frame: &mut Frame, view: &View, show: Show) -> Result<Pending<Picture<[u8; 4]>>> {
        let spec = ImageSpec::new(view.viewpoint()?.size, Format::R8G8B8A8_UNORM, ImageUsageFlags::COLOR_ATTACHMENT);
        let image = Image::new(frame.gpu, "screenshot", spec)?;
        self.present(frame, view, show, &image, UVec2::ZERO)?;
        Picture::read(frame, &image)
    }

    /// Asks what a pixel shows from the viewpoint of the view's last frame. Outside the picture there is nothing.
    pub fn pick(
        &mut self,
        frame: &mut Frame,
        view: &View,
        scene: &Scene,
        pixel: UVec2,
    ) -> Result<Pending<Option<Hit>>> {
        self.admit(frame, view)?;
        let (viewpoint, world) = (view.viewpoint()?, self.assets.update(frame, scene)?);
        self.pick.record(frame, world, &viewpoint, pixel)
    }

    fn admit(&self, frame: &Frame, view: &View) -> Result<()> {
        frame.admit("renderer", &self.gpu).and_then(|()| frame.admit("view", view.shadows.gpu()))
    }

    pub(crate) fn debug_view(
        &self,
        frame: &mut Frame,
        view: &View,
        which: DebugView,
        light: Option<LightId>,
    ) -> Result<Image> {
        let pipeline = self.debug_view.get(|| Pipeline::compute(frame.gpu, &DEBUG_VIEW_COMP))?;
        debug_view(
            frame,
            pipeline,
            Shadowed { gbuffer: &view.drawn()?.gbuffer, mask: view.shadows.mask()? },
            which,
            light,
        )
    }
}
