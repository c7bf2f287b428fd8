//! What can go wrong while rendering.

use ash::vk;

/// Why a device could not be opened or a frame drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader is not installed.
    #[error("no usable Vulkan device: the loader is missing (on Debian and Ubuntu, install libvulkan1)")]
    NoLoader(#[source] ash::LoadingError),
    /// No device has what the renderer needs.
    #[error("no usable Vulkan device: {0}")]
    NoDevice(String),
    /// Validation was asked for, but its layer is not installed.
    #[error("the Vulkan validation layer is missing (on Debian and Ubuntu, install vulkan-validationlayers)")]
    NoValidationLayer,
    /// A capture was asked for, but RenderDoc's layer is not installed, or the device was opened without it.
    #[error(
        "RenderDoc's Vulkan layer is not loaded: install RenderDoc (on Debian and Ubuntu, the renderdoc package; \
         after unpacking it by hand, run `renderdoccmd vulkanlayer --register --user`)"
    )]
    NoRenderDoc,
    /// RenderDoc's capture did not reach its file.
    #[error("cannot write the capture {}", path.display())]
    Capture {
        /// Where it was to go.
        path: std::path::PathBuf,
        /// Why it did not.
        source: std::io::Error,
    },
    /// GLSL did not compile at run time, or does not fit its pass.
    #[error("{file}: {problem}")]
    Shader {
        /// Such as `penumbra.comp`.
        file: &'static str,
        /// The compiler's messages, or what does not fit.
        problem: String,
    },
    /// A Vulkan call failed, as it does when the device is lost.
    #[error("Vulkan failed on {object}")]
    Vulkan {
        /// What was being made or done.
        object: String,
        /// What Vulkan returned.
        source: vk::Result,
    },
    /// Device memory ran out.
    #[error("no memory for {object}")]
    Memory {
        /// What needed it.
        object: String,
        /// What the allocator returned.
        source: gpu_allocator::AllocationError,
    },
    /// A setting or the scene is past a limit of the renderer or the device.
    #[error("{0}")]
    Limit(String),
    /// The window gave no handle.
    #[error("the window cannot be drawn into: {0}")]
    Window(raw_window_handle::HandleError),
    /// What a host passed does not suit the call.
    #[error("{0}")]
    Host(String),
    /// A picture was asked for when no frame has been drawn, or the last one failed or was abandoned.
    #[error("there is no frame to read")]
    NoFrame,
    /// The validation layer reported these.
    #[error("validation failed:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
    /// The device was closed while this many objects still used it.
    #[error("{0} object(s) outlived the device")]
    Leak(usize),
}

/// The result of anything that uses a device.
pub type Result<T> = std::result::Result<T, Error>;

/// Names the object that a Vulkan call was about.
pub(crate) trait During<T> {
    fn during(self, object: &str) -> Result<T>;
}

impl<T> During<T> for ash::prelude::VkResult<T> {
    fn during(self, object: &str) -> Result<T> {
        self.map_err(|source| Error::Vulkan { object: object.into(), source })
    }
}
