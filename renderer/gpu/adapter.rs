//! Physical devices, and what the renderer needs of one.

use ash::vk;

use super::instance::{Instance, no_driver};
use super::requirements::Requirements;
use super::surface::Surface;
use crate::error::{During, Error, Result};

/// A Vulkan device and whether the renderer can use it.
#[derive(Clone, Debug)]
pub struct DeviceReport {
    /// As the driver gives it.
    pub name: String,
    /// Such as `discrete GPU` or `software`.
    pub kind: String,
    /// The driver's name and version.
    pub driver: String,
    /// What it lacks; empty if it is usable.
    pub missing: Vec<&'static str>,
}

/// Every Vulkan device, in the order that [`GpuOptions::device`](super::GpuOptions::device) counts them.
pub fn devices() -> Result<Vec<DeviceReport>> {
    Ok(Adapter::all(&Instance::new(false, &[])?, None)?.into_iter().map(|adapter| adapter.report).collect())
}

/// From the most preferred.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "software"),
];

pub(super) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    pub subgroup_size: u32,
    pub report: DeviceReport,
    rank: usize,
}

impl Adapter {
    /// The device with that index, or else the fastest kind that is usable, and that can present to the surface.
    pub fn choose(instance: &Instance, index: Option<usize>, surface: Option<&Surface>) -> Result<Self> {
        let mut all = Self::all(instance, surface)?;
        if let Some(index) = index {
            let count = all.len();
            let absent = || Error::NoDevice(format!("there is no device {index}; there are {count}, counted from 0"));
            all = vec![all.into_iter().nth(index).ok_or_else(absent)?];
        }
        let (usable, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|adapter| adapter.report.missing.is_empty());
        let none = || Error::NoDevice(rest.iter().map(Self::lacks).collect::<Vec<_>>().join("; "));
        usable.into_iter().min_by_key(|adapter| adapter.rank).ok_or_else(none)
    }

    pub fn lacks(&self) -> String {
        format!("{} lacks {}", self.report.name, self.report.missing.join(", "))
    }

    fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        let examine = |raw| {
            let presents = |family| surface.is_none_or(|surface| surface.suits(raw, family));
            Self::new(&instance.raw, raw, (presents, "a queue that can present to the window"))
        };
        // SAFETY: the instance is alive.
        match unsafe { instance.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Err(no_driver()),
            Ok(found) if found.is_empty() => Err(no_driver()),
            found => Ok(found.during("the device list")?.into_iter().map(examine).collect()),
        }
    }

    /// Goes by feature bits, not by version: under RenderDoc a 1.3 device reports 1.2. Only a queue family that is
    /// `allowed` will do, and `otherwise` is what the device lacks if none is.
    pub fn new(
        instance: &ash::Instance,
        raw: vk::PhysicalDevice,
        (allowed, otherwise): (impl Fn(u32) -> bool, &'static str),
    ) -> Self {
        let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut features =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups).push_next(&mut driver);
        // SAFETY: `raw` came from this instance. A driver leaves structures that it does not know zeroed.
        let (families, unorm16) = unsafe {
            instance.get_physical_device_features2(raw, &mut features);
            instance.get_physical_device_properties2(raw, &mut properties);
            let unorm16 = instance.get_physical_device_format_properties(raw, vk::Format::R16G16B16A16_UNORM);
            (instance.get_physical_device_queue_family_properties(raw), unorm16.optimal_tiling_features)
        };
        let (v10, properties) = (features.features, properties.properties);
        let capable = Vec::from_iter((0..families.len()).filter(|&at| Requirements::suits_queue(&families[at])));
        let family = capable.iter().copied().find(|&family| allowed(family as u32));
        let needs = [
            (!capable.is_empty(), "a graphics and compute queue with timestamps"),
            (capable.is_empty() || family.is_some(), otherwise),
            (v10.independent_blend == vk::TRUE, "independentBlend"),
            (v13.dynamic_rendering == vk::TRUE, "dynamicRendering"),
            (v13.synchronization2 == vk::TRUE, "synchronization2"),
            (v12.scalar_block_layout == vk::TRUE, "scalarBlockLayout"),
            (v11.storage_buffer16_bit_access == vk::TRUE, "storageBuffer16BitAccess"),
            (subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::ARITHMETIC), "subgroup arithmetic"),
            (unorm16.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT), "RGBA16 UNORM attachments"),
        ];
        let text =
            |text: std::result::Result<&std::ffi::CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let rank = KINDS.iter().position(|(kind, _)| *kind == properties.device_type).unwrap_or(KINDS.len());
        let report = DeviceReport {
            name: text(properties.device_name_as_c_str()),
            kind: KINDS.get(rank).map_or("other", |(_, name)| name).into(),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            missing: needs.iter().filter(|(has, _)| !has).map(|(_, name)| *name).collect(),
        };
        let timestamp_bits = family.map_or(0, |family| families[family].timestamp_valid_bits);
        let (queue_family, subgroup_size) = (family.unwrap_or(0) as u32, subgroups.subgroup_size);
        Self { raw, properties, queue_family, timestamp_bits, subgroup_size, report, rank }
    }

    /// Creates a device with one queue and only the features that [`Adapter::new`] checked.
    pub fn open(&self, instance: &Instance, presents: bool) -> Result<ash::Device> {
        let (mut v10, mut v11, mut v12, mut v13) = Default::default();
        Requirements::enable(&mut v10, &mut v11, &mut v12, &mut v13);
        let extensions = presents.then_some(ash::khr::swapchain::NAME.as_ptr());
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&v10)
            .enabled_extension_names(extensions.as_slice())
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13);
        // SAFETY: the features, the extension and the queue family are supported.
        unsafe { instance.raw.create_device(self.raw, &info, None) }.during(&self.report.name)
    }
}
