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

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod assets;
pub mod atlas;
mod batch;
pub mod demo;
mod error;
mod frame;
pub mod gpu;
pub mod import;
mod offscreen;
mod passes;
pub mod scene;
mod shaders;
pub mod shadow;
pub mod shapes;
mod space;
mod visible;

pub use error::{Error, Result};
pub use frame::{FrameStats, Settings};
pub use glam;
pub use offscreen::{Offscreen, Picture};
pub use passes::DebugView;
pub use space::Aabb;
