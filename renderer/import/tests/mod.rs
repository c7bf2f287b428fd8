//! Tests of [`load`](super::load), on files that they generate.

mod animation;
mod containers;
mod encodings;
mod file;
mod materials;
mod mutations;
mod nodes;
mod refusals;
