//! Vulkan objects that cross between a host and the library.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::access::{Access, History, Tracked};
use super::adapter::Adapter;
use super::device::Gpu;
use super::frame::Frame;
use super::image::{HostImage, Image, ImageSpec, Owner};
use super::instance::Instance;
use crate::error::{Error, Result};

/// A device and what it was made from.
#[derive(Clone)]
pub struct Handles {
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The logical device.
    pub device: ash::Device,
    /// That of the queue which frames are submitted to.
    pub queue_family: u32,
}

/// A host's device, for [`Gpu::from_host`].
#[derive(Clone)]
pub struct HostDevice {
    /// Created to meet the [`Requirements`](super::Requirements).
    pub handles: Handles,
    /// Without it, the library makes its own. The host must not hold the lock while it calls the library.
    pub allocator: Option<Arc<Mutex<Allocator>>>,
    /// Without it, the library makes its own.
    pub pipeline_cache: Option<vk::PipelineCache>,
    /// Whether the instance has `VK_EXT_debug_utils`, so that objects can be named and passes labelled.
    pub debug_utils: bool,
}

impl Gpu {
    /// Runs on a host's device, on which the library only records. Fails if the device lacks something.
    ///
    /// # Safety
    /// The handles are valid, and belong together. The device has the features that
    /// [`Requirements::enable`](super::Requirements::enable) turns on. All of it outlives the `Gpu` and whatever is
    /// made from that, which [`close`](Self::close) confirms. A shared pipeline cache is internally synchronized, and
    /// the host leaves it alone during [`load_pipelines`](Self::load_pipelines).
    pub unsafe fn from_host(host: HostDevice) -> Result<Self> {
        let Handles { instance, physical_device, device, queue_family } = host.handles;
        let otherwise = "graphics, compute or timestamps in the host's queue family";
        let adapter = Adapter::new(&instance, physical_device, |family| family == queue_family, otherwise);
        if !adapter.report.missing.is_empty() {
            return Err(Error::NoDevice(adapter.lacks()));
        }
        let instance = Arc::new(Instance::of_host(instance, host.debug_utils));
        Self::assemble(instance, adapter, device, Some((host.allocator, host.pipeline_cache)))
    }

    /// The device, for another renderer to share, such as that of a user interface.
    ///
    /// # Safety
    /// The handles, and whatever is made from them, are used only while a clone of this `Gpu` is alive. Some safe
    /// functions of ash and other crates call the driver through them.
    pub unsafe fn handles(&self) -> Handles {
        let (instance, adapter) = (self.0.instance.raw.clone(), &self.0.adapter);
        Handles {
            instance,
            physical_device: adapter.raw,
            device: self.raw().clone(),
            queue_family: adapter.queue_family,
        }
    }

    /// The allocator, for the same purpose.
    ///
    /// # Safety
    /// It is dropped before the device is destroyed.
    pub unsafe fn allocator(&self) -> Arc<Mutex<Allocator>> {
        Arc::clone(&self.0.allocator)
    }
}

impl Image {
    /// Lends an image to the library. A call that uses it waits for all earlier commands, and all later ones wait for
    /// the call, so the host needs no barrier of its own.
    ///
    /// # Safety
    /// The description is true. The image was made for `COLOR_ATTACHMENT` use if it is drawn into, and `SAMPLED` if it
    /// is read. It outlives the frames that use it, and belongs to their device and queue family.
    pub unsafe fn from_host(host: HostImage) -> Self {
        let spec = ImageSpec::new(host.size, host.format, vk::ImageUsageFlags::empty());
        let (history, owner) = (Tracked::default(), Owner::Host(host));
        Self { raw: host.image, view: host.view, spec, history, owner, gpu: None }
    }
}

impl Frame<'_> {
    /// Takes those of the images that are the host's from their stated layouts, and hands them back even on failure.
    pub(crate) fn borrowing<T>(&mut self, images: &[&Image], record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        images.iter().flat_map(|image| &image.gpu).try_for_each(|gpu| self.admit("image", gpu))?;
        let lent = Vec::from_iter(images.iter().filter_map(|&image| match &image.owner {
            Owner::Host(host) => Some((image, host)),
            Owner::Library { .. } => None,
        }));
        if lent.iter().any(|(_, host)| host.after == vk::ImageLayout::UNDEFINED || host.size.min_element() == 0) {
            return Err(Error::Host("a host's image needs a size, and a layout to be left in".into()));
        }
        for (image, host) in &lent {
            let mut history = History::default();
            history.then(Access::anything(host.before));
            image.history.set(history);
        }
        let result = record(self);
        lent.iter().for_each(|(image, host)| self.use_image(image, Access::anything(host.after)));
        self.barrier();
        result
    }
}
