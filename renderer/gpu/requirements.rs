//! What a host must provide when it creates the instance and the device.

use ash::vk;

use super::adapter::{Adapter, DeviceReport};

/// What the library needs of a host's device. It needs no extension.
#[derive(Clone, Copy, Debug)]
pub struct Requirements;

impl Requirements {
    /// The least `apiVersion` to create the instance with.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;

    /// Describes a device, and lists what it lacks.
    ///
    /// # Safety
    /// `device` comes from `instance`, which was created with at least [`API_VERSION`](Self::API_VERSION).
    pub unsafe fn examine(instance: &ash::Instance, device: vk::PhysicalDevice) -> DeviceReport {
        Adapter::new(instance, device, (|_| true, "")).report
    }

    /// Whether frames can be submitted to a queue of this family.
    pub fn suits_queue(family: &vk::QueueFamilyProperties) -> bool {
        family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            && family.timestamp_valid_bits > 0
    }

    /// Turns on the features that the library uses, and leaves the host's as they are.
    pub fn enable(
        v10: &mut vk::PhysicalDeviceFeatures,
        v11: &mut vk::PhysicalDeviceVulkan11Features,
        v12: &mut vk::PhysicalDeviceVulkan12Features,
        v13: &mut vk::PhysicalDeviceVulkan13Features,
    ) {
        v10.independent_blend = vk::TRUE;
        v11.storage_buffer16_bit_access = vk::TRUE;
        v12.scalar_block_layout = vk::TRUE;
        v13.dynamic_rendering = vk::TRUE;
        v13.synchronization2 = vk::TRUE;
    }
}
