//! What a host must provide when it creates the instance and the device.

use std::ffi::CStr;

use ash::khr::{portability_enumeration, portability_subset};
use ash::vk;

/// What the library needs of a host's device. It needs no extension but those that Vulkan demands of any program on
/// a driver that is not fully conformant, such as MoltenVK.
#[derive(Clone, Copy, Debug)]
pub struct Requirements;

impl Requirements {
    /// The least `apiVersion` to create the instance with.
    pub const API_VERSION: u32 = vk::API_VERSION_1_3;

    /// The flags and extensions to create the instance with, given the instance extensions that are `offered`.
    /// Without them the loader hides MoltenVK.
    pub fn instance_extensions(offered: &[vk::ExtensionProperties]) -> (vk::InstanceCreateFlags, Vec<&'static CStr>) {
        match if_offered(portability_enumeration::NAME, offered) {
            Some(name) => (vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR, vec![name]),
            None => Default::default(),
        }
    }

    /// The extensions to create the device with, given those that it `offered`. The library uses none of the features
    /// that a portability subset may lack.
    pub fn device_extensions(offered: &[vk::ExtensionProperties]) -> Vec<&'static CStr> {
        Vec::from_iter(if_offered(portability_subset::NAME, offered))
    }

    /// Whether frames can be submitted to a queue of this family.
    pub fn suits_queue(family: &vk::QueueFamilyProperties) -> bool {
        family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            && family.timestamp_valid_bits > 0
    }

    /// Turns on the features that the library uses, and leaves the host's as they are.
    pub fn enable(
        v10: &mut vk::PhysicalDeviceFeatures,
        _v11: &mut vk::PhysicalDeviceVulkan11Features,
        v12: &mut vk::PhysicalDeviceVulkan12Features,
        v13: &mut vk::PhysicalDeviceVulkan13Features,
    ) {
        v10.draw_indirect_first_instance = vk::TRUE;
        v10.independent_blend = vk::TRUE;
        v10.multi_draw_indirect = vk::TRUE;
        v10.shader_clip_distance = vk::TRUE;
        v12.scalar_block_layout = vk::TRUE;
        v13.dynamic_rendering = vk::TRUE;
        v13.synchronization2 = vk::TRUE;
    }
}

fn if_offered(name: &'static CStr, offered: &[vk::ExtensionProperties]) -> Option<&'static CStr> {
    offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portability_subset_is_enabled_just_where_it_is_offered() {
        let offer = |name| vk::ExtensionProperties::default().extension_name(name).unwrap();
        let offered = [c"VK_KHR_swapchain", c"VK_KHR_portability_subset"].map(offer);
        assert_eq!(Requirements::device_extensions(&offered), [c"VK_KHR_portability_subset"]);
        assert!(Requirements::device_extensions(&offered[..1]).is_empty());
    }
}
