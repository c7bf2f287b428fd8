//! Where shadow faces lie in one depth image, and how they are projected.
//!
//! A [`Layout`] is plain data with no GPU state. Any renderer can serialize one, [`verify`](Layout::verify) it and
//! [`place`](Layout::place) lights in it.
//!
//! ```
//! use antumbra::atlas::{Layout, Region, Request};
//! use antumbra::glam::{DVec3, UVec2};
//! use antumbra::scene::Light;
//!
//! let regions = (0..6).map(|i| Region { origin: UVec2::new(256 * i, 0), size: 256, covered: 240 });
//! let layout = Layout::new(UVec2::new(1536, 256), regions.collect());
//! let placed = layout.place(Request::new(7, &Light::point(DVec3::Y, 100.0)).as_slice())?;
//! assert_eq!(placed[0].faces.len(), 6);
//! # Ok::<(), antumbra::atlas::AtlasError>(())
//! ```

mod error;
mod face;
mod layout;
mod place;
mod verify;

pub use error::AtlasError;
pub use face::{Basis, PlacedFace, Region, Window};
pub use layout::{Culling, Depth, DepthFormat, DepthTest, Layout, NearRule, ProjectionTerms, RasterState};
pub use place::{Cone, PlacedLight, Request, WIDEST_SPOT};

type Result<T> = std::result::Result<T, AtlasError>;
