//! A Vulkan renderer whose point and spot lights cast soft shadows that match ray tracing.

pub mod atlas;
pub mod import;
pub mod demo;
pub mod scene;
pub mod shapes;
mod space;

pub use glam;
pub use space::Aabb;
