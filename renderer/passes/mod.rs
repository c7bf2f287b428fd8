//! The deferred renderer's passes, each beside the shader of the same name.

mod antialias;
mod blended;
mod composite;
mod cull;
mod debug_view;
mod environment;
mod gbuffer;
mod lighting;
mod pick;
mod present;
mod surfaces;
mod tonemap;

pub(crate) use antialias::Antialias;
pub(crate) use blended::{BlendedPass, Lit};
pub(crate) use composite::{Composite, Layers};
pub(crate) use cull::CullBuffers;
pub use debug_view::DebugView;
pub(crate) use debug_view::debug_view;
pub(crate) use environment::EnvironmentPass;
pub(crate) use gbuffer::{GBuffer, GBufferPass, Shadowed};
pub(crate) use lighting::Lighting;
pub use pick::Hit;
pub(crate) use pick::Pick;
pub(crate) use present::Present;
pub(crate) use tonemap::{Exposure, Tonemap};
