//! Captures, through RenderDoc's in-application API.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::device::{Gpu, GpuOptions};
use super::instance::Instance;
use crate::error::{Error, Result};

impl Gpu {
    /// Opens a device under RenderDoc's layer, for [`capture`](Self::capture). No variable needs to be set. There is
    /// no RenderDoc for macOS, so there this always gives [`Error::NoRenderDoc`].
    pub fn with_renderdoc(options: GpuOptions) -> Result<Self> {
        if cfg!(target_vendor = "apple") {
            return Err(Error::NoRenderDoc);
        }
        Self::open(Instance::with_renderdoc(options.validate)?, options.device)
    }

    /// Writes all that `submit` submits to the device as a RenderDoc capture. The device comes from
    /// [`with_renderdoc`](Self::with_renderdoc), or else RenderDoc started the program.
    ///
    /// The capture replaces the file at `path`, or the one that it links to, in one step and keeps its permissions.
    /// A failure leaves that file as it was, and nothing beside it.
    pub fn capture<T>(&self, path: &Path, submit: impl FnOnce() -> Result<T>) -> Result<T> {
        let failed = |source| Error::Capture { path: path.into(), source };
        let destination = Destination::new(path).map_err(failed)?;
        let (submitted, written) = api::record(self, &destination.template, submit)?;
        let written = written.ok_or_else(|| failed(io::Error::other("RenderDoc made none")))?;
        destination.replace_with(&written).map_err(failed)?;
        Ok(submitted)
    }
}

/// Where a capture is to go, and where RenderDoc writes it first.
struct Destination {
    path: PathBuf,
    /// RenderDoc adds a suffix of its own to this, and overwrites any file of the name that results.
    template: String,
    /// It holds the template's file, and is on the same file system as `path`, as a rename needs.
    _folder: TempDir,
}

impl Destination {
    fn new(path: &Path) -> io::Result<Self> {
        let path = if path.try_exists()? { path.canonicalize()? } else { path::absolute(path)? };
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let builder = &mut tempfile::Builder::new();
        // The file that is replaced may be private, so its successor is private until it has the same permissions.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder =
            builder.tempdir_in(path.ancestors().find(|above| above.is_dir()).ok_or(io::ErrorKind::NotFound)?)?;
        let template = folder.path().join("frame").to_str().ok_or(io::ErrorKind::InvalidFilename)?.into();
        Ok(Self { path, template, _folder: folder })
    }

    fn replace_with(self, written: &Path) -> io::Result<()> {
        match fs::metadata(&self.path) {
            Ok(old) => fs::set_permissions(written, old.permissions())?,
            Err(_) => self.path.parent().map_or(Ok(()), fs::create_dir_all)?,
        }
        fs::rename(written, &self.path)
    }
}

#[cfg(not(target_vendor = "apple"))]
mod api {
    use std::ffi::c_void;
    use std::panic::{self, AssertUnwindSafe};
    use std::ptr;
    use std::sync::Mutex;

    use ash::vk::Handle;
    use renderdoc::{RenderDoc, V141};

    use super::{Error, Gpu, PathBuf, Result};
    use crate::gpu::lock::lock;

    /// RenderDoc makes one capture at a time in a process.
    static CAPTURING: Mutex<()> = Mutex::new(());

    /// Also gives the file that RenderDoc wrote, if it wrote one.
    pub fn record<T>(gpu: &Gpu, template: &str, submit: impl FnOnce() -> Result<T>) -> Result<(T, Option<PathBuf>)> {
        let _alone = lock(&CAPTURING);
        let mut renderdoc = RenderDoc::<V141>::new().map_err(|_| Error::NoRenderDoc)?;
        // SAFETY: a dispatchable handle points to the loader's table, by which RenderDoc knows the instance.
        let device = unsafe { *(gpu.0.instance.raw.handle().as_raw() as *const *const c_void) };
        let number = renderdoc.get_num_captures();
        renderdoc.start_frame_capture(device, ptr::null());
        if !renderdoc.is_frame_capturing() {
            return Err(Error::NoRenderDoc);
        }
        let outcome = panic::catch_unwind(AssertUnwindSafe(submit));
        // Captures that are made later from RenderDoc's own window must go where they did before.
        let earlier = renderdoc.get_capture_file_path_template().to_owned();
        renderdoc.set_capture_file_path_template(template);
        // A failed capture is written too, and removed with its folder: RenderDoc 1.24 can crash in discarding one.
        renderdoc.end_frame_capture(device, ptr::null());
        renderdoc.set_capture_file_path_template(earlier);
        let submitted = outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))?;
        Ok((submitted, renderdoc.get_capture(number).map(|(written, _)| written)))
    }
}

/// The `renderdoc` crate refuses to compile for Apple's systems.
#[cfg(target_vendor = "apple")]
mod api {
    use super::{Error, Gpu, PathBuf, Result};

    pub fn record<T>(_: &Gpu, _: &str, _: impl FnOnce() -> Result<T>) -> Result<(T, Option<PathBuf>)> {
        Err(Error::NoRenderDoc)
    }
}
