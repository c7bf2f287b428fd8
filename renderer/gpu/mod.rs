//! The device, and a thin layer over ash that holds all of the library's `unsafe`.
//!
//! Every object has one owner and a name, and is destroyed once the frames that may use it have finished.
//! Every pass has a label and a timer. Barriers follow from what a command is given and what its shader declares.
//! Shaders are trusted: Rust cannot check their memory accesses.

#![allow(unsafe_code)]

mod access;
mod adapter;
mod allocator;
mod arena;
mod buffer;
mod capture;
mod commands;
mod descriptors;
mod device;
mod frame;
mod garbage;
mod host;
mod image;
mod instance;
mod loader;
mod lock;
mod memory;
mod overlay;
mod owned;
mod pipeline;
mod pipeline_cache;
mod queue;
mod raster;
#[cfg(feature = "shader-compiler")]
mod recompile;
mod requirements;
mod scratch;
mod slot;
mod surface;
mod swapchain;
#[cfg(test)]
mod tests;
mod timer;
mod transfer;

pub use adapter::{DeviceReport, devices};
pub(crate) use buffer::{Buffer, Span};
pub(crate) use descriptors::{LastingSet, Resource};
pub use device::{Gpu, GpuOptions};
pub use frame::Frame;
pub(crate) use frame::Groups;
pub use host::{Handles, HostDevice};
pub use image::{HostImage, Image};
pub(crate) use image::{ImageSpec, Sampler};
pub(crate) use lock::lock;
pub use overlay::Depth;
pub(crate) use pipeline::{Binding, Layout, LazyPipeline, Pipeline, RasterSpec, Shader, Stream};
pub(crate) use queue::Queue;
pub(crate) use raster::{Bound, Geometry, Load, RasterPass, Sides, Written};
#[cfg(feature = "shader-compiler")]
pub use recompile::Shaders;
pub use requirements::Requirements;
pub(crate) use scratch::Fate;
pub use slot::{FrameSlot, Pending};
pub use swapchain::Swapchain;
pub use timer::{PassKind, PassTime};
