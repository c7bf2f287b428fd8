//! Physical devices, and what the renderer needs of one.

use std::ffi::CStr;

use ash::vk;

use super::instance::{Instance, no_driver};
use super::requirements::Requirements;
use super::surface::Surface;
use crate::error::{During, Error, Result};

/// A Vulkan device and whether the renderer can use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceReport {
    /// As the driver gives it.
    pub name: String,
    /// Such as `discrete GPU` or `software`.
    pub kind: String,
    /// The driver's name and version.
    pub driver: String,
    /// The version of Vulkan that it reports, such as `1.3.230`.
    pub api_version: String,
    /// The PCI numbers of its vendor and model.
    pub ids: (u32, u32),
    /// How many invocations of a shader run in step.
    pub subgroup_size: u32,
    /// The bits of a pixel's fraction to which it rounds a triangle's corners.
    pub sub_pixel_bits: u32,
    /// What it lacks; empty if it is usable.
    pub missing: Vec<&'static str>,
}

/// Every Vulkan device, in the order that [`GpuOptions::device`](super::GpuOptions::device) counts them.
pub fn devices() -> Result<Vec<DeviceReport>> {
    Ok(Adapter::all(&Instance::new(false, &[])?, None)?.into_iter().map(|adapter| adapter.report).collect())
}

impl Requirements {
    /// Describes a device, and lists what it lacks.
    ///
    /// # Safety
    /// `device` comes from `instance`, which was created with at least [`API_VERSION`](Self::API_VERSION).
    pub unsafe fn examine(instance: &ash::Instance, device: vk::PhysicalDevice) -> DeviceReport {
        Adapter::new(instance, device, |_| true, "").report
    }
}

/// The most storage buffers that one of our shaders binds. Vulkan promises only 4, but desktop drivers have 31 or more.
pub(super) const STORAGE_BUFFERS: u32 = 12;
/// Our largest workgroup, which is `tonemap.comp`'s. Vulkan promises only 128.
const WORKGROUP_INVOCATIONS: u32 = 256;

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
    /// Whether a tool that records commands for a person to read, such as RenderDoc, is attached.
    pub is_debugged: bool,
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
            Self::new(&instance.raw, raw, presents, "a queue that can present to the window")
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
        allowed: impl Fn(u32) -> bool,
        otherwise: &'static str,
    ) -> Self {
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: `raw` came from this instance. An older device is not asked what it could not answer.
        let (v10, properties, families, unorm16) = unsafe {
            let properties = instance.get_physical_device_properties(raw);
            if properties.api_version >= vk::API_VERSION_1_2 {
                let features = vk::PhysicalDeviceFeatures2::default();
                instance.get_physical_device_features2(raw, &mut features.push_next(&mut v12).push_next(&mut v13));
                let more = vk::PhysicalDeviceProperties2::default();
                instance
                    .get_physical_device_properties2(raw, &mut more.push_next(&mut subgroups).push_next(&mut driver));
            }
            let unorm16 = instance.get_physical_device_format_properties(raw, vk::Format::R16G16B16A16_UNORM);
            let families = instance.get_physical_device_queue_family_properties(raw);
            (instance.get_physical_device_features(raw), properties, families, unorm16.optimal_tiling_features)
        };
        let (limits, version) = (&properties.limits, properties.api_version);
        let capable = Vec::from_iter((0..families.len()).filter(|&at| Requirements::suits_queue(&families[at])));
        let family = capable.iter().copied().find(|&family| allowed(family as u32));
        let needs = [
            (!capable.is_empty(), "a graphics and compute queue with timestamps"),
            (capable.is_empty() || family.is_some(), otherwise),
            (v10.draw_indirect_first_instance == vk::TRUE, "drawIndirectFirstInstance"),
            (v10.independent_blend == vk::TRUE, "independentBlend"),
            (v10.multi_draw_indirect == vk::TRUE, "multiDrawIndirect"),
            (v10.shader_clip_distance == vk::TRUE, "shaderClipDistance"),
            (v13.dynamic_rendering == vk::TRUE, "dynamicRendering (Vulkan 1.3)"),
            (v13.synchronization2 == vk::TRUE, "synchronization2 (Vulkan 1.3)"),
            (v12.scalar_block_layout == vk::TRUE, "scalarBlockLayout"),
            (limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS, "12 storage buffers in a shader"),
            (limits.max_compute_work_group_invocations >= WORKGROUP_INVOCATIONS, "workgroups of 256 invocations"),
            (unorm16.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT), "RGBA16 UNORM attachments"),
        ];
        let text = |text: std::result::Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let rank = KINDS.iter().position(|(kind, _)| *kind == properties.device_type).unwrap_or(KINDS.len());
        let report = DeviceReport {
            name: text(properties.device_name_as_c_str()),
            kind: KINDS.get(rank).map_or("other", |(_, name)| name).into(),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            api_version: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(version).to_string())
                .join("."),
            ids: (properties.vendor_id, properties.device_id),
            subgroup_size: subgroups.subgroup_size,
            sub_pixel_bits: limits.sub_pixel_precision_bits,
            missing: needs.iter().filter(|(has, _)| !has).map(|(_, name)| *name).collect(),
        };
        let offers_tools = v13.dynamic_rendering == vk::TRUE;
        // SAFETY: the query is a part of Vulkan 1.3.
        let is_debugged = offers_tools && unsafe { has_tracing_tool(instance, raw) };
        let timestamp_bits = family.map_or(0, |family| families[family].timestamp_valid_bits);
        Self { raw, properties, queue_family: family.unwrap_or(0) as u32, timestamp_bits, is_debugged, report, rank }
    }

    /// Creates a device with one queue and only the features that [`Adapter::new`] checked.
    pub fn open(&self, instance: &Instance, presents: bool) -> Result<ash::Device> {
        let (mut v10, mut v11, mut v12, mut v13) = Default::default();
        Requirements::enable(&mut v10, &mut v11, &mut v12, &mut v13);
        // SAFETY: the adapter came from this instance.
        let offered =
            unsafe { instance.raw.enumerate_device_extension_properties(self.raw) }.during(&self.report.name)?;
        let names = Requirements::device_extensions(&offered).into_iter();
        let extensions = Vec::from_iter(names.chain(presents.then_some(ash::khr::swapchain::NAME)).map(CStr::as_ptr));
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&v10)
            .enabled_extension_names(&extensions)
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13);
        // SAFETY: the features, the extensions and the queue family are supported.
        unsafe { instance.raw.create_device(self.raw, &info, None) }.during(&self.report.name)
    }
}

/// # Safety
/// `device` comes from `instance`, and both have Vulkan 1.3.
unsafe fn has_tracing_tool(instance: &ash::Instance, device: vk::PhysicalDevice) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        let mut tools = vec![Default::default(); instance.get_physical_device_tool_properties_len(device).unwrap_or(0)];
        let traces = |tool: &vk::PhysicalDeviceToolProperties| tool.purposes.contains(vk::ToolPurposeFlags::TRACING);
        instance.get_physical_device_tool_properties(device, &mut tools).is_ok() && tools.iter().any(traces)
    }
}
