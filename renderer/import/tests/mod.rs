//! Tests of [`load`](super::load), on files that they generate.

mod animation;
mod approximations;
mod codecs;
mod compression;
mod containers;
mod deformation;
mod encodings;
mod file;
mod folders;
mod materials;
mod memory;
mod messages;
mod mutations;
mod nodes;
mod panoramas;
mod refusals;
mod slips;
mod tangents;
