//! The CPU's part in turning a scene into draws. It culls opaque instances in batches, and leaves their clusters to the
//! device. Only blended surfaces, which must be sorted, and picking go piece by piece.

mod batches;
mod cuts;
mod list;
mod pieces;
mod sight;

pub(crate) use batches::Candidates;
pub(crate) use list::{DrawList, Run};
pub(crate) use pieces::{Piece, SurfaceKey};
pub(crate) use sight::Sight;
