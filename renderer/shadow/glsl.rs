//! The GLSL with which a host's shaders read the mask and the atlas. Start from `shadows.glsl`.

/// Each file's name and text: those of the crate's `shaders/include`, and the generated `layouts.glsl`.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// The text of one of the [`FILES`], for a shader compiler's include callback.
pub fn include(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(file, _)| *file == name).map(|(_, text)| *text)
}
