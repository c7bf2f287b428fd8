//! The `antumbra` command line. It uses only the library's public interface.

mod atlas;
mod bench;
mod capture;
mod check;
mod compare;
mod devices;
mod encode;
mod options;
mod output;
mod permissions;
mod pipeline_cache;
mod render;
mod rig;
mod stage;
mod temporary;
mod terminal;
mod view;

use std::process::ExitCode;

use clap::Parser;

/// Renders glTF scenes with soft point and spot shadows.
#[derive(Parser)]
#[command(name = "antumbra", version)]
enum Command {
    /// Render one frame to a PNG or EXR file
    Render(render::Render),
    /// Open a window, to look around and edit the lights
    View(view::Viewing),
    /// Record one frame as a RenderDoc capture
    Capture(capture::Capture),
    /// Time frames and their passes
    Bench(bench::Bench),
    /// Score one frame's shadows against ray-traced ones
    Compare(compare::Compare),
    /// Show the shadow atlas's layout, and where each light's faces went
    Atlas(atlas::Atlas),
    /// Render built-in scenes on a device, and score them against ray tracing
    Check(check::Check),
    /// List the Vulkan devices, and what an unusable one lacks
    Devices,
}

fn main() -> ExitCode {
    let outcome = match terminal::parse_arguments() {
        Command::Render(command) => command.run(),
        Command::View(command) => command.run(),
        Command::Capture(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Atlas(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Devices => devices::run(),
    };
    outcome.inspect_err(terminal::error).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
