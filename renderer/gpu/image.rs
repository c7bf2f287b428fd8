//! Images and samplers.

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::access::{Access, Tracked};
use super::device::Gpu;
use super::memory::Memory;
use super::owned::Owned;
use crate::error::{During, Limit, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageSpec {
    pub size: UVec2,
    pub format: vk::Format,
    /// Besides sampling and copying, which every image allows.
    pub usage: vk::ImageUsageFlags,
    pub mips: u32,
}

impl ImageSpec {
    pub fn new(size: UVec2, format: vk::Format, usage: vk::ImageUsageFlags) -> Self {
        Self { size, format, usage, mips: 1 }
    }

    pub fn depth(size: UVec2) -> Self {
        Self::new(size, vk::Format::D32_SFLOAT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)
    }

    fn aspect(&self) -> vk::ImageAspectFlags {
        use vk::{Format, ImageAspectFlags as Aspect};
        match self.format {
            Format::D32_SFLOAT | Format::D16_UNORM | Format::X8_D24_UNORM_PACK32 => Aspect::DEPTH,
            Format::D32_SFLOAT_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D16_UNORM_S8_UINT => {
                Aspect::DEPTH | Aspect::STENCIL
            }
            _ => Aspect::COLOR,
        }
    }

    pub(super) fn all_levels(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default().aspect_mask(self.aspect()).level_count(self.mips).layer_count(1)
    }

    /// # Safety
    /// `image` must have been made to this spec.
    pub(super) unsafe fn view_of(&self, gpu: &Gpu, name: &str, image: vk::Image) -> Result<Owned<vk::ImageView>> {
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
        let info = info.format(self.format).subresource_range(self.all_levels());
        // SAFETY: the caller's promise.
        gpu.own(name, unsafe { gpu.raw().create_image_view(&info, None) })
    }

    pub(super) fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).mip_level(level).layer_count(1)
    }
}

pub(super) fn extent(size: UVec2) -> vk::Extent3D {
    vk::Extent3D { width: size.x, height: size.y, depth: 1 }
}

pub(super) fn offset(at: UVec2) -> vk::Offset3D {
    vk::Offset3D { x: at.x as i32, y: at.y as i32, z: 0 }
}

/// One of the host's images, for [`Image::from_host`].
#[derive(Clone, Copy, Debug)]
pub struct HostImage {
    /// Two-dimensional, with one sample to a pixel. Only its first level and layer are used.
    pub image: vk::Image,
    /// Of that level and layer, and of the depth aspect alone if there is also a stencil.
    pub view: vk::ImageView,
    /// The view's.
    pub format: vk::Format,
    /// In pixels.
    pub size: UVec2,
    /// The layout in which each call that is given the image finds it. `UNDEFINED` discards the contents.
    pub before: vk::ImageLayout,
    /// The layout in which each call leaves it.
    pub after: vk::ImageLayout,
}

/// A 2D image and its one view: the library's own, or one that the host lends with [`Image::from_host`].
pub struct Image {
    pub(super) raw: vk::Image,
    pub(super) view: vk::ImageView,
    pub(super) spec: ImageSpec,
    pub(super) history: Tracked,
    pub(super) owner: Owner,
    /// The device that it is on. For an image that a host lends, that is the host's promise.
    pub(super) gpu: Option<Gpu>,
}

pub(super) enum Owner {
    Library { _handles: (Owned<vk::ImageView>, Owned<vk::Image>), memory: Memory },
    Host(HostImage),
}

impl Image {
    pub(crate) fn new(gpu: &Gpu, name: &str, spec: ImageSpec) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let is_attachment = spec.usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT);
        let most = if is_attachment { gpu.longest_attachment_side() } else { gpu.limits().max_image_dimension2_d };
        let size = spec.size;
        if size.min_element() == 0 || size.max_element() > most {
            return Err(Limit::ImageSize { name: name.into(), size, most }.into());
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(extent(size))
            .mip_levels(spec.mips)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(spec.usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the size is within the device's limit, and the memory meets the new image's requirements.
        unsafe {
            let handle = gpu.own(name, gpu.raw().create_image(&info, None))?;
            let requirements = gpu.raw().get_image_memory_requirements(handle.raw);
            let memory = gpu.allocate(name, requirements, MemoryLocation::GpuOnly, false)?;
            let (block, offset) = (memory.allocation.memory(), memory.allocation.offset());
            gpu.raw().bind_image_memory(handle.raw, block, offset).during(name)?;
            let view = spec.view_of(gpu, name, handle.raw)?;
            let (raw, history) = (handle.raw, Tracked::default());
            let (view, owner) = (view.raw, Owner::Library { _handles: (view, handle), memory });
            Ok(Self { raw, view, spec, history, owner, gpu: Some(gpu.clone()) })
        }
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.spec.size
    }

    /// That of its view.
    pub fn format(&self) -> vk::Format {
        self.spec.format
    }

    pub(crate) fn is_depth(&self) -> bool {
        self.spec.aspect().contains(vk::ImageAspectFlags::DEPTH)
    }

    /// Whether draws may sample it. False if the frame that filled it was abandoned.
    pub(crate) fn is_sealed(&self) -> bool {
        self.history.is_sealed_for(Access::TEXTURE)
    }

    pub(crate) fn bytes(&self) -> u64 {
        match &self.owner {
            Owner::Library { memory, .. } => memory.allocation.size(),
            Owner::Host(_) => 0,
        }
    }
}

pub(crate) struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    pub fn new(gpu: &Gpu, name: &str, info: &vk::SamplerCreateInfo) -> Result<Self> {
        // SAFETY: callers use no optional feature.
        gpu.own(name, unsafe { gpu.raw().create_sampler(info, None) }).map(Self)
    }

    /// For fetching and gathering texels.
    pub(super) fn exact(gpu: &Gpu) -> Result<Self> {
        let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        Self::new(gpu, "exact", &vk::SamplerCreateInfo::default().address_mode_u(clamp).address_mode_v(clamp))
    }
}
