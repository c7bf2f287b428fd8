//! A window as Vulkan sees it.

use std::sync::Arc;

use ash::khr::surface;
use ash::prelude::VkResult;
use ash::vk::{self, Format};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};

use super::instance::Instance;
use crate::error::{During, Error, Result};

const OBJECT: &str = "the window's surface";
/// From the most preferred: user interfaces blend as they were designed to in UNORM.
const FORMATS: [Format; 4] =
    [Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM, Format::B8G8R8A8_SRGB, Format::R8G8B8A8_SRGB];

pub(super) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub instance: Arc<Instance>,
    functions: surface::Instance,
    _window: Box<dyn HasWindowHandle>,
}

impl Surface {
    /// Also creates an instance that suits the window.
    pub fn new(window: impl HasWindowHandle + HasDisplayHandle + 'static, validate: bool) -> Result<Self> {
        let window = Box::new(window);
        let display = window.display_handle().map_err(Error::Window)?.as_raw();
        let handle = window.window_handle().map_err(Error::Window)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display).during(OBJECT)?;
        let instance = Arc::new(Instance::new(validate, extensions)?);
        // SAFETY: the surface keeps the window and the instance alive.
        let raw = unsafe { create(&instance, display, handle) };
        let functions = surface::Instance::new(instance.entry(), &instance.raw);
        Ok(Self { raw: raw.during(OBJECT)?, instance, functions, _window: window })
    }

    /// Whether a queue family can present to it.
    pub fn suits(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the device comes from the same instance, and has this family.
        unsafe { self.functions.get_physical_device_surface_support(device, family, self.raw) == Ok(true) }
    }

    pub fn format(&self, device: vk::PhysicalDevice) -> Result<vk::SurfaceFormatKHR> {
        // SAFETY: the device suits the surface.
        let offered = unsafe { self.functions.get_physical_device_surface_formats(device, self.raw) }.during(OBJECT)?;
        let wanted =
            FORMATS.map(|format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR });
        let found = wanted.into_iter().find(|format| offered.contains(format));
        found.ok_or_else(|| Error::NoDevice("the window offers no 8-bit sRGB format".into()))
    }

    pub fn capabilities(&self, device: vk::PhysicalDevice) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the device suits the surface.
        unsafe { self.functions.get_physical_device_surface_capabilities(device, self.raw) }.during(OBJECT)
    }
}

/// # Safety
/// The window, its display and the instance must outlive the surface.
unsafe fn create(instance: &Instance, display: RawDisplayHandle, window: RawWindowHandle) -> VkResult<vk::SurfaceKHR> {
    // ash-window replaces the view's layer with one whose scale is set once, and so is wrong on a display of another
    // density. This one follows the view's size and scale.
    #[cfg(target_os = "macos")]
    if let RawWindowHandle::AppKit(window) = window {
        // SAFETY: the view is alive, and keeps the layer. Off the main thread, asking for the layer panics.
        return unsafe {
            let layer = raw_window_metal::Layer::from_ns_view(window.ns_view);
            let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer.as_ptr().as_ptr());
            ash::ext::metal_surface::Instance::new(instance.entry(), &instance.raw).create_metal_surface(&info, None)
        };
    }
    // SAFETY: the caller's promise.
    unsafe { ash_window::create_surface(instance.entry(), &instance.raw, display, window, None) }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the swapchain that owns the surface has destroyed its chain.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
