//! What can go wrong while rendering.

use ash::vk;
use glam::UVec2;

const INSTALL_LOADER: &str = if cfg!(target_os = "macos") {
    "install the Vulkan SDK, or Homebrew's vulkan-loader and molten-vk"
} else if cfg!(windows) {
    "it comes with the graphics driver, so install or update that"
} else {
    "on Debian and Ubuntu, install libvulkan1"
};

const INSTALL_RENDERDOC: &str = if cfg!(target_os = "macos") {
    "RenderDoc does not run on macOS"
} else {
    "install RenderDoc (on Debian and Ubuntu, the renderdoc package; after unpacking it by hand, run \
     `renderdoccmd vulkanlayer --register --user`)"
};

/// Why a device could not be opened or a frame drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader is not installed.
    #[error("no usable Vulkan device: the loader is missing ({})", INSTALL_LOADER)]
    NoLoader(#[source] ash::LoadingError),
    /// No device has what the renderer needs.
    #[error("no usable Vulkan device: {0}")]
    NoDevice(String),
    /// Validation was asked for, but its layer is not installed.
    #[error("the Vulkan validation layer is missing (on Debian and Ubuntu, install vulkan-validationlayers)")]
    NoValidationLayer,
    /// A capture was asked for, but RenderDoc's layer is not installed, or the device was opened without it.
    #[error("RenderDoc's Vulkan layer is not loaded: {}", INSTALL_RENDERDOC)]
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
    #[error(transparent)]
    Limit(#[from] Limit),
    /// An object that was made on one [`Gpu`](crate::gpu::Gpu) was used with a frame of another.
    #[error("the {0} belongs to another device than the frame")]
    OtherDevice(&'static str),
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

/// The limit that a setting or a scene is past. The renderer stays fit for a frame that is within it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// An image is empty, or larger than the device allows.
    #[error("{name:?} is {}×{}, but each side must be from 1 to {most}", size.x, size.y)]
    #[non_exhaustive]
    ImageSize {
        /// The image's name.
        name: String,
        /// Its width and height.
        size: UVec2,
        /// The longest side that the device allows.
        most: u32,
    },
    /// A buffer is larger than a shader on this device can address.
    #[error("{name:?} needs {} MiB, but the device's shaders read {} MiB at most", bytes.div_ceil(1 << 20), most >> 20)]
    #[non_exhaustive]
    BufferSize {
        /// What the buffer holds.
        name: String,
        /// Its size.
        bytes: u64,
        /// The greatest size that the device allows.
        most: u64,
    },
    /// Too many lights reach the view at once.
    #[error("{count} lights reach the view, and the most that may is {most}")]
    #[non_exhaustive]
    Lights {
        /// How many do.
        count: usize,
        /// How many may.
        most: usize,
    },
    /// The faces that a frame draws are near too many clusters. A cluster counts once for each light that is near it.
    #[error("the shadows need over {most} pieces of instances culled; giving lights a range makes them fewer")]
    #[non_exhaustive]
    Draws {
        /// How many it may.
        most: usize,
    },
    /// The shadow budget leaves no room for an atlas beside the mask.
    #[error("a shadow budget of {budget_mib} MiB is too small for a picture of {}×{}", size.x, size.y)]
    #[non_exhaustive]
    BudgetForPicture {
        /// The budget.
        budget_mib: u32,
        /// The picture's width and height.
        size: UVec2,
    },
    /// The atlas that the shadow budget allows cannot hold every face, even at the least size.
    #[error("the shadow budget is too small for {faces} faces of the least size")]
    #[non_exhaustive]
    BudgetForFaces {
        /// How many faces the view needs.
        faces: usize,
    },
    /// [`ShadowSettings::mask_share`](crate::shadow::ShadowSettings::mask_share) is out of range.
    #[error("the mask's share of the shadow budget must be from 0 to 0.9")]
    MaskShare,
    /// [`Settings::exposure`](crate::Settings::exposure) is out of range.
    #[error("the exposure must be finite and above 0")]
    Exposure,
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
