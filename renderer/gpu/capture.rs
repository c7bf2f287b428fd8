//! Captures, through RenderDoc's in-application API.

use std::ffi::c_void;
use std::path::Path;
use std::sync::Mutex;
use std::{fs, io, ptr};

use ash::vk::Handle;
use renderdoc::{RenderDoc, V141};

use super::device::{Gpu, GpuOptions};
use super::garbage::lock;
use super::instance::Instance;
use crate::error::{Error, Result};

/// RenderDoc makes one capture at a time in a process.
static CAPTURING: Mutex<()> = Mutex::new(());

impl Gpu {
    /// Opens a device under RenderDoc's layer, for [`capture`](Self::capture). No variable needs to be set.
    pub fn with_renderdoc(options: GpuOptions) -> Result<Self> {
        Self::open(Instance::with_renderdoc(options.validate)?, options.device)
    }

    /// Writes all that `submit` submits to the device as a RenderDoc capture, which replaces the file at `path` in one
    /// step. The device comes from [`with_renderdoc`](Self::with_renderdoc), or else RenderDoc started the program.
    pub fn capture<T>(&self, path: &Path, submit: impl FnOnce() -> Result<T>) -> Result<T> {
        let failed = |source| Error::Capture { path: path.into(), source };
        let template = path.to_str().filter(|text| !text.contains('\0'));
        let template = template.ok_or_else(|| failed(io::ErrorKind::InvalidFilename.into()))?;
        let _alone = lock(&CAPTURING);
        let mut renderdoc = RenderDoc::<V141>::new().map_err(|_| Error::NoRenderDoc)?;
        // SAFETY: a dispatchable handle points to the loader's table, by which RenderDoc knows the instance.
        let device = unsafe { *(self.0.instance.raw.handle().as_raw() as *const *const c_void) };
        let number = renderdoc.get_num_captures();
        renderdoc.set_capture_file_path_template(template);
        renderdoc.start_frame_capture(device, ptr::null());
        if !renderdoc.is_frame_capturing() {
            return Err(Error::NoRenderDoc);
        }
        let submitted = submit().inspect_err(|_| _ = renderdoc.discard_frame_capture(device, ptr::null()))?;
        renderdoc.end_frame_capture(device, ptr::null());
        // RenderDoc adds a suffix of its own to the name.
        let (written, _) =
            renderdoc.get_capture(number).ok_or_else(|| failed(io::Error::other("RenderDoc made none")))?;
        fs::rename(written, path).map_err(failed)?;
        Ok(submitted)
    }
}
