//! Boxes, frusta and a hierarchy over boxes: what culling and atlas planning are made of.

mod aabb;
mod bvh;
mod frustum;
mod rect;

pub use aabb::Aabb;
pub(crate) use bvh::Bvh;
pub(crate) use frustum::Frustum;
pub(crate) use rect::Rect;
