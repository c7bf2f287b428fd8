//! From a scene to draws: what the camera may see, what section planes remove, and gathering what is left into a few
//! indirect draws. The camera's passes and the shadow faces share it.

mod cuts;
mod list;
mod visible;

pub(crate) use list::{DrawList, Run};
pub(crate) use visible::{Piece, SurfaceKey, Visible, visit_pieces};
