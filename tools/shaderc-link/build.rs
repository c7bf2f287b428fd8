//! Debian 12's `libshaderc_combined.a` omits glslang and SPIRV-Tools. Where the system archive is
//! that incomplete one, link the missing archives too; anywhere else, do nothing.

use std::env;
use std::path::Path;

/// With either set, shaderc-sys takes its library from there and not from the system.
const OVERRIDES: [&str; 2] = ["SHADERC_LIB_DIR", "VULKAN_SDK"];

/// The incomplete archive is about 230 kB; a complete one is tens of megabytes.
const LEAST_COMPLETE_BYTES: u64 = 2 << 20;

/// In link order: each needs only those after it.
const OMITTED: &str =
    "glslang MachineIndependent OSDependent OGLCompiler GenericCodeGen SPIRV SPIRV-Tools-opt SPIRV-Tools";

fn main() {
    for name in OVERRIDES {
        println!("cargo:rerun-if-env-changed={name}");
    }
    let folder = Path::new("/usr/lib").join(format!("{}-linux-gnu", env::consts::ARCH));
    let archive = |name: &str| folder.join(format!("lib{name}.a"));
    let overridden = OVERRIDES.iter().any(|name| env::var_os(name).is_some());
    let incomplete = archive("shaderc_combined").metadata().is_ok_and(|file| file.len() < LEAST_COMPLETE_BYTES);
    if incomplete && !overridden {
        println!("cargo:rustc-link-search=native={}", folder.display());
        // Linking these dynamically succeeds and then crashes.
        for name in OMITTED.split(' ').filter(|name| archive(name).exists()) {
            println!("cargo:rustc-link-lib=static={name}");
        }
    }
}
