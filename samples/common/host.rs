//! What any Vulkan application has already: a device, an allocator, a command buffer and images.

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use antumbra::ash::{self, vk};
use antumbra::glam::UVec2;
use antumbra::gpu::{Frame, FrameSlot, Gpu, Handles, HostDevice, HostImage, Requirements};
use antumbra::gpu_allocator::MemoryLocation;
use antumbra::gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use antumbra::scene::Scene;
use antumbra::{Assets, Picture};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Creates a device that meets the library's requirements, for as long as `run` takes.
pub fn with_device<T>(run: impl FnOnce(&Handles) -> Result<T>) -> Result<T> {
    // SAFETY: only supported features are asked for, and `run` destroys what it makes.
    unsafe {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
        let pointers = |names: Vec<&'static CStr>| Vec::from_iter(names.into_iter().map(CStr::as_ptr));
        let (flags, names) = Requirements::instance_extensions(&entry.enumerate_instance_extension_properties(None)?);
        let info = vk::InstanceCreateInfo::default().flags(flags).application_info(&application);
        let instance = entry.create_instance(&info.enabled_extension_names(&pointers(names)), None)?;
        let mut devices = instance.enumerate_physical_devices()?.into_iter();
        let physical_device = devices.find(|&device| Requirements::examine(&instance, device).missing.is_empty());
        let physical_device = physical_device.ok_or("no device is usable")?;
        let families = instance.get_physical_device_queue_family_properties(physical_device);
        let queue_family = families.iter().position(Requirements::suits_queue).ok_or("no queue is usable")? as u32;

        let (mut v10, mut v11, mut v12, mut v13) = Default::default();
        Requirements::enable(&mut v10, &mut v11, &mut v12, &mut v13);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&v10);
        let info = info.push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
        let names = Requirements::device_extensions(&instance.enumerate_device_extension_properties(physical_device)?);
        let device = instance.create_device(physical_device, &info.enabled_extension_names(&pointers(names)), None)?;
        let handles = Handles { instance, physical_device, device, queue_family };
        let result = run(&handles);
        handles.device.destroy_device(None);
        handles.instance.destroy_instance(None);
        result
    }
}

/// An application with one frame in flight.
pub struct Host {
    pub gpu: Gpu,
    pub device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    slot: FrameSlot,
    allocator: Arc<Mutex<Allocator>>,
    allocations: Vec<Allocation>,
    destructors: Vec<Destructor>,
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;

impl Host {
    pub fn new(handles: &Handles) -> Result<Self> {
        let device = handles.device.clone();
        let allocator = Arc::new(Mutex::new(Allocator::new(&AllocatorCreateDesc {
            instance: handles.instance.clone(),
            device: device.clone(),
            physical_device: handles.physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        })?));
        let shared = Some(Arc::clone(&allocator));
        let lent = HostDevice { handles: handles.clone(), allocator: shared, pipeline_cache: None, debug_utils: false };
        // SAFETY: the device meets the requirements, and outlives the host.
        unsafe {
            let (gpu, queue) = (Gpu::from_host(lent)?, device.get_device_queue(handles.queue_family, 0));
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(handles.queue_family);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let (commands, slot) = (device.allocate_command_buffers(&info)?[0], FrameSlot::new(&gpu)?);
            let (allocations, destructors) = Default::default();
            Ok(Self { gpu, device, queue, pool, commands, slot, allocator, allocations, destructors })
        }
    }

    /// Records a frame, submits it and waits. If `record` fails, the frame is abandoned.
    pub fn frame<T>(&mut self, record: impl FnOnce(&mut Frame, vk::CommandBuffer) -> Result<T>) -> Result<T> {
        // SAFETY: the last frame was waited for or abandoned, and this one is submitted at most once.
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default())?;
            self.device.begin_command_buffer(self.commands, &Default::default())?;
            let mut frame = self.slot.begin(self.commands)?;
            let recorded = record(&mut frame, self.commands)?;
            self.device.end_command_buffer(self.commands)?;
            let commands = [self.commands];
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            self.device.queue_submit(self.queue, &[submit], vk::Fence::null())?;
            frame.submitted();
            self.device.queue_wait_idle(self.queue)?;
            self.slot.finish()?;
            Ok(recorded)
        }
    }

    /// Uploads a large scene in frames of its own, so that the one which draws it need not stage it all at once.
    pub fn upload(&mut self, assets: &mut Assets, scene: &Scene) -> Result<()> {
        while assets.needs_batch(scene) {
            self.frame(|frame, _| Ok(assets.upload_batch(frame, scene)?))?;
        }
        Ok(())
    }

    /// Has an object destroyed with the host.
    pub fn on_drop(&mut self, destroy: impl FnOnce(&ash::Device) + 'static) {
        self.destructors.push(Box::new(destroy));
    }

    fn allocate(&mut self, requirements: vk::MemoryRequirements, linear: bool) -> Result<&mut Allocation> {
        let location = if linear { MemoryLocation::GpuToCpu } else { MemoryLocation::GpuOnly };
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted = AllocationCreateDesc { name: "host", requirements, location, linear, allocation_scheme };
        let allocation = self.allocator.lock().expect("no thread panicked").allocate(&wanted)?;
        Ok(self.allocations.push_mut(allocation))
    }

    /// A buffer for vertices or for reading back, and its bytes.
    pub fn buffer(&mut self, size: usize) -> Result<(vk::Buffer, &mut [u8])> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let (device, info) = (self.device.clone(), vk::BufferCreateInfo::default().size(size as u64).usage(usage));
        // SAFETY: the memory meets the buffer's requirements, and both last as long as the host.
        unsafe {
            let buffer = device.create_buffer(&info, None)?;
            self.on_drop(move |device| device.destroy_buffer(buffer, None));
            let memory = self.allocate(device.get_buffer_memory_requirements(buffer), true)?;
            device.bind_buffer_memory(buffer, memory.memory(), memory.offset())?;
            Ok((buffer, &mut memory.mapped_slice_mut().ok_or("the memory is not mapped")?[..size]))
        }
    }

    /// An attachment that stays in the `GENERAL` layout.
    pub fn image(&mut self, size: UVec2, format: vk::Format) -> Result<HostImage> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let (usage, aspect) = match format {
            vk::Format::D32_SFLOAT => (Usage::DEPTH_STENCIL_ATTACHMENT, Aspect::DEPTH),
            _ => (Usage::COLOR_ATTACHMENT, Aspect::COLOR),
        };
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format);
        let info = info.extent(extent(size).into()).mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let (device, layout) = (self.device.clone(), vk::ImageLayout::GENERAL);
        // SAFETY: the memory meets the image's requirements, and both last as long as the host.
        unsafe {
            let image = device.create_image(&info.usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC), None)?;
            self.on_drop(move |device| device.destroy_image(image, None));
            let memory = self.allocate(device.get_image_memory_requirements(image), false)?;
            device.bind_image_memory(image, memory.memory(), memory.offset())?;
            let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
            let view = device.create_image_view(&info.format(format).subresource_range(range), None)?;
            self.on_drop(move |device| device.destroy_image_view(view, None));
            let turn = [vk::ImageMemoryBarrier2::default().image(image).subresource_range(range).new_layout(layout)];
            self.frame(|_, commands| {
                device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&turn));
                Ok(HostImage { image, view, format, size, before: layout, after: layout })
            })
        }
    }

    /// The bytes of a colour image that is in its `after` layout.
    pub fn read(&mut self, from: HostImage) -> Result<Picture<[u8; 4]>> {
        let (device, bytes) = (self.device.clone(), from.size.element_product() as usize * 4);
        let (buffer, _) = self.buffer(bytes)?;
        let level = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(level).image_extent(extent(from.size).into());
        let (stages, source) = (vk::PipelineStageFlags2::ALL_COMMANDS, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        let (written, read) = (vk::AccessFlags2::MEMORY_WRITE, vk::AccessFlags2::MEMORY_READ);
        let range = vk::ImageSubresourceRange::default().aspect_mask(level.aspect_mask).level_count(1).layer_count(1);
        let turn = vk::ImageMemoryBarrier2::default().image(from.image).subresource_range(range);
        let turn = turn.src_stage_mask(stages).src_access_mask(written).dst_stage_mask(stages).dst_access_mask(read);
        let [there, back] =
            [(from.after, source), (source, from.after)].map(|(old, new)| [turn.old_layout(old).new_layout(new)]);
        let to_host = vk::MemoryBarrier2::default().src_stage_mask(stages).src_access_mask(written);
        let to_host = [to_host.dst_stage_mask(vk::PipelineStageFlags2::HOST).dst_access_mask(read)];
        let barriers = vk::DependencyInfo::default();
        // SAFETY: the buffer holds every texel.
        self.frame(|_, commands| unsafe {
            device.cmd_pipeline_barrier2(commands, &barriers.image_memory_barriers(&there));
            device.cmd_copy_image_to_buffer(commands, from.image, source, buffer, &[region]);
            device.cmd_pipeline_barrier2(commands, &barriers.image_memory_barriers(&back).memory_barriers(&to_host));
            Ok(())
        })?;
        let mapped = self.allocations.last().and_then(Allocation::mapped_slice).ok_or("the memory is not mapped")?;
        Ok(Picture { size: from.size, pixels: mapped[..bytes].as_chunks().0.to_vec() })
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: every frame was waited for.
        unsafe { self.device.destroy_command_pool(self.pool, None) };
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
        let mut allocator = self.allocator.lock().expect("no thread panicked");
        self.allocations.drain(..).for_each(|allocation| allocator.free(allocation).expect("it came from there"));
    }
}

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

/// Writes a PNG without alpha, to the path on the command line or else to `default`.
pub fn save(picture: &Picture<[u8; 4]>, default: &str) -> Result<()> {
    let rgb = Vec::from_iter(picture.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]));
    let path = std::env::args().nth(1).unwrap_or(default.into());
    Ok(image::save_buffer(path, &rgb, picture.size.x, picture.size.y, image::ColorType::Rgb8)?)
}
