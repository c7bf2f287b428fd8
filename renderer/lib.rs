//! A Vulkan renderer whose point and spot lights cast soft shadows that match ray tracing.
//!
//! Build a [`Scene`](scene::Scene) in code or [`import`] one, and draw it with an [`Offscreen`]:
//!
//! ```
//! use antumbra::gpu::{Gpu, GpuOptions};
//! use antumbra::{Offscreen, Settings, demo::Demo, glam::UVec2};
//!
//! let gpu = Gpu::new(GpuOptions::default())?;
//! let mut offscreen = Offscreen::new(&gpu)?;
//! offscreen.render(&Demo::lanterns().scene, &Settings { size: UVec2::new(160, 90), ..Settings::default() })?;
//! assert_eq!(offscreen.display()?.pixels.len(), 160 * 90);
//! # Ok::<(), antumbra::Error>(())
//! ```
//!
//! For a window, a host's device, or shadows alone, see [`embedding`].

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod assets;
pub mod atlas;
pub mod demo;
mod draw;
mod error;
mod frame;
pub mod gpu;
pub mod import;
mod offscreen;
mod passes;
mod picture;
#[cfg(feature = "reference")]
pub mod reference;
pub mod scene;
mod shaders;
pub mod shadow;
pub mod shapes;
mod space;
mod text;
mod upload;
mod view;

pub use assets::{Assets, Uploaded};
pub use error::{Error, Limit, Result};
pub use frame::{ClusterStats, FrameStats, Renderer, Settings};
pub use offscreen::Offscreen;
pub use passes::{DebugView, Hit};
pub use picture::Picture;
pub use space::Aabb;
pub use text::printable;
pub use view::{Show, View};
pub use {ash, glam, gpu_allocator};

#[doc = include_str!("../docs/embedding.md")]
pub mod embedding {}

#[doc = include_str!("../docs/renderdoc.md")]
pub mod capturing {}
