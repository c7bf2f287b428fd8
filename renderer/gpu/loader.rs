//! Finding the system's Vulkan loader.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Where macOS has Vulkan, which is not a part of that system, and which its `dlopen` no longer finds in
/// `/usr/local/lib`: an application's bundle, the search path, the SDK's or Intel Homebrew's folder, Apple silicon
/// Homebrew's, and MacPorts'.
const MACOS_FOLDERS: [&str; 5] =
    ["@executable_path/../Frameworks", "", "/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"];

/// The loader comes first. MoltenVK can stand in for it, but then there are no layers.
const MACOS_LIBRARIES: [&str; 2] = ["libvulkan.1.dylib", "libMoltenVK.dylib"];

/// The libraries to try on macOS, in order. `sdk` is the value of `VULKAN_SDK`.
fn macos_paths(sdk: Option<&Path>) -> Vec<PathBuf> {
    let mut folders = Vec::from(MACOS_FOLDERS.map(PathBuf::from));
    folders.splice(1..1, sdk.map(|sdk| sdk.join("lib")));
    MACOS_LIBRARIES.iter().flat_map(|library| folders.iter().map(move |folder| folder.join(library))).collect()
}

/// The first of `paths` that loads, or else the library of the system's usual name.
fn load_first(paths: &[PathBuf]) -> Result<ash::Entry> {
    // SAFETY: the system's Vulkan loader is trusted, and an instance keeps its entry.
    let found = paths.iter().find_map(|path| unsafe { ash::Entry::load_from(path) }.ok());
    // SAFETY: as above.
    found.map_or_else(|| unsafe { ash::Entry::load() }, Ok).map_err(Error::NoLoader)
}

pub(super) fn load() -> Result<ash::Entry> {
    let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
    load_first(&if cfg!(target_os = "macos") { macos_paths(sdk.as_deref()) } else { Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_macos_a_bundled_loader_comes_first_and_moltenvk_alone_last() {
        let paths = macos_paths(Some(Path::new("/sdk")));
        let place = |path| paths.iter().position(|other| other == Path::new(path)).expect(path);
        let in_order = [
            "@executable_path/../Frameworks/libvulkan.1.dylib",
            "/sdk/lib/libvulkan.1.dylib",
            "libvulkan.1.dylib",
            "/usr/local/lib/libvulkan.1.dylib",
            "/opt/homebrew/lib/libvulkan.1.dylib",
            "@executable_path/../Frameworks/libMoltenVK.dylib",
            "/opt/homebrew/lib/libMoltenVK.dylib",
        ];
        assert!(in_order.map(place).is_sorted());
        // Places that hold nothing are passed over.
        load_first(&paths).unwrap();
    }
}
