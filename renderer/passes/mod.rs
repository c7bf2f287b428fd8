//! The deferred renderer's passes, each beside the shader of the same name.

mod debug_view;
mod gbuffer;
mod lighting;
mod pick;
mod present;
mod surfaces;
mod tonemap;

pub use debug_view::DebugView;
pub(crate) use debug_view::debug_view;
pub(crate) use gbuffer::{GBuffer, GBufferPass};
pub(crate) use lighting::Lighting;
pub use pick::Hit;
pub(crate) use pick::Pick;
pub(crate) use present::Present;
pub(crate) use tonemap::Tonemap;
