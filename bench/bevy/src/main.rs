//! Renders or times a glTF scene with Bevy, without a window.
//!
//! The app is stepped by hand. Every frame ends with a wait on the device, so
//! the time one step takes is the time Bevy needs to finish that frame.

mod app;
mod bench;
mod facts;
mod harness;
mod options;
mod render;

use std::process::ExitCode;

use crate::harness::Harness;
use crate::options::{Options, USAGE, parse_options};

type Outcome<T> = Result<T, String>;

fn run(options: &Options) -> Outcome<()> {
    let mut harness = Harness::start(options)?;
    let command = if options.bench { bench::run } else { render::run };
    let bytes = command(&mut harness, options)?;
    std::fs::write(&options.output, bytes).map_err(|e| format!("{}: {e}", options.output.display()))
}

fn main() -> ExitCode {
    let outcome = parse_options(std::env::args().skip(1))
        .map_err(|complaint| format!("{complaint}\n\n{USAGE}"))
        .and_then(|options| run(&options));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("bevy-peer: {message}");
            ExitCode::FAILURE
        }
    }
}
