//! The device, and a thin layer over ash that holds all of the library's `unsafe`.
//!
//! Every object has one owner and a name, and is destroyed once the frames that may use it have finished.
//! Every pass has a label and a timer. Barriers follow from what a command is given and what its shader declares.
//! Shaders are trusted: Rust cannot check their memory accesses.

#![allow(unsafe_code)]

mod access;
mod adapter;
mod arena;
mod buffer;
mod descriptors;
mod device;
mod frame;
mod garbage;
mod image;
mod instance;
mod pipeline;
mod queue;
mod raster;
mod timer;
mod transfer;

pub use adapter::{DeviceReport, devices};
pub(crate) use arena::Readback;
pub(crate) use buffer::{Buffer, Span};
pub(crate) use descriptors::Resource;
pub use device::{Gpu, GpuOptions};
pub(crate) use frame::{Finished, Frame, Groups};
pub(crate) use image::{Image, ImageSpec, Sampler};
pub(crate) use pipeline::{Binding, Pipeline, RasterSpec, Shader, Stream};
pub(crate) use queue::{Queue, Submitted};
pub(crate) use raster::{Bound, Load, RasterPass};
pub use timer::{PassKind, PassTime};
