//! Carries link flags to Antumbra's build script, which cannot choose its own. See `build.rs`.
