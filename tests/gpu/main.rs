//! The renderer on a real device, against physics, glTF and ray tracing.
//!
//! Every frame is drawn under the validation layer. A message, a leak or a missing device fails the test.
//! `--nocapture` prints each measured figure beside its limit.

mod accuracy;
mod antialiasing;
mod blending;
mod budget;
mod caching;
mod classification;
mod culling;
mod environment;
mod faults;
mod fixtures;
mod frames;
mod lighting;
mod penumbra;
mod poses;
mod random_edits;
mod reference;
mod stability;
mod sun;
mod surface;
mod unlit;
mod walls;
