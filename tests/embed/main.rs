//! The library inside other programs: the samples, and the contract of `docs/embedding.md`.

// Each sample is a whole program, with a `main` and its own copy of the common modules.
#![allow(clippy::duplicate_mod)]

mod capture;
mod editing;
mod frames;
mod memory;
mod pipelines;
mod samples;
mod soundness;
mod support;
mod views;
mod window;

#[allow(dead_code)]
#[path = "../../samples/embedded.rs"]
mod embedded;
