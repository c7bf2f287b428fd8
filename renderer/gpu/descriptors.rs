//! Descriptor sets: most last for one frame, and a host's for as long as it is kept.

use ash::vk;

use super::buffer::{Buffer, Span};
use super::device::Gpu;
use super::image::{Image, Sampler};
use super::owned::Owned;
use super::pipeline::Layout;
use crate::error::{During, Result};

const SETS_PER_POOL: u32 = 64;
/// Of each type.
const DESCRIPTORS_PER_SET: u32 = 16;

/// Something to bind to a slot. How it is used is for the shader to declare.
#[derive(Clone, Copy)]
pub(crate) enum Resource<'a> {
    Buffer(&'a Buffer),
    Span(Span),
    /// Stored to, or read texel by texel.
    Image(&'a Image),
    /// An image that [`Frame::fill_texture`](super::Frame::fill_texture) sealed.
    Texture(&'a Image, &'a Sampler),
}

impl<'a> From<&'a Buffer> for Resource<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<'a> From<&'a Image> for Resource<'a> {
    fn from(image: &'a Image) -> Self {
        Self::Image(image)
    }
}

impl From<Span> for Resource<'_> {
    fn from(span: Span) -> Self {
        Self::Span(span)
    }
}

/// What `resources` offers for a slot. It may offer more than a shader wants.
pub(super) fn find<'a>(layout: &Layout, resources: &[(u32, Resource<'a>)], slot: u32) -> Resource<'a> {
    let found = resources.iter().find(|(offered, _)| *offered == slot);
    found.unwrap_or_else(|| panic!("{} was given nothing for binding {slot}", layout.name)).1
}

pub(super) struct Descriptors {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets: u32,
    exact: Sampler,
}

/// A set with a pool of its own, which outlasts the frame that made it.
pub(crate) struct LastingSet {
    pub raw: vk::DescriptorSet,
    _pool: Descriptors,
}

impl LastingSet {
    /// It must be dropped no later than the resources.
    pub fn new(gpu: &Gpu, layout: &Layout, resources: &[(u32, Resource)]) -> Result<Self> {
        let mut pool = Descriptors::new(gpu)?;
        Ok(Self { raw: pool.write(gpu, layout, resources)?, _pool: pool })
    }
}

impl Descriptors {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { pools: Vec::new(), sets: 0, exact: Sampler::exact(gpu)? })
    }

    /// # Safety
    /// The frame that used the sets must have finished.
    pub unsafe fn reset(&mut self, gpu: &Gpu) -> Result<()> {
        self.sets = 0;
        // SAFETY: the caller's promise.
        let reset = |pool: &Owned<_>| unsafe { gpu.raw().reset_descriptor_pool(pool.raw, Default::default()) };
        self.pools.iter().try_for_each(reset).during("a descriptor pool")
    }

    pub fn write(&mut self, gpu: &Gpu, layout: &Layout, resources: &[(u32, Resource)]) -> Result<vk::DescriptorSet> {
        let set = self.allocate(gpu, layout)?;
        let infos = Vec::from_iter(layout.bindings.iter().map(|binding| {
            let buffer = |span: Span| {
                let info = vk::DescriptorBufferInfo { buffer: span.buffer, offset: span.offset, range: span.size };
                ([info], [vk::DescriptorImageInfo::default()])
            };
            let image = |image: &Image, sampler: &Sampler| {
                let image_layout = match binding.kind {
                    vk::DescriptorType::STORAGE_IMAGE => vk::ImageLayout::GENERAL,
                    _ => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
                };
                let info = vk::DescriptorImageInfo { sampler: sampler.0.raw, image_view: image.view, image_layout };
                ([vk::DescriptorBufferInfo::default()], [info])
            };
            match find(layout, resources, binding.slot) {
                Resource::Buffer(whole) => buffer(whole.whole()),
                Resource::Span(span) => buffer(span),
                Resource::Image(whole) => image(whole, &self.exact),
                Resource::Texture(whole, sampler) => image(whole, sampler),
            }
        }));
        gpu.check_storage(layout.name, infos.iter().map(|([buffer], _)| buffer.range).max().unwrap_or(0))?;
        let writes = Vec::from_iter(layout.bindings.iter().zip(&infos).map(|(binding, (buffer, image))| {
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.slot);
            write.descriptor_type(binding.kind).buffer_info(buffer).image_info(image)
        }));
        // SAFETY: the set is new, and Vulkan reads only the info that suits each type.
        unsafe { gpu.raw().update_descriptor_sets(&writes, &[]) };
        Ok(set)
    }

    fn allocate(&mut self, gpu: &Gpu, layout: &Layout) -> Result<vk::DescriptorSet> {
        use vk::DescriptorType as Type;
        let index = (self.sets / SETS_PER_POOL) as usize;
        if index == self.pools.len() {
            let sizes = [Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::STORAGE_IMAGE]
                .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: SETS_PER_POOL * DESCRIPTORS_PER_SET });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: no count is 0.
            self.pools.push(gpu.own("descriptors", unsafe { gpu.raw().create_descriptor_pool(&info, None) })?);
        }
        self.sets += 1;
        let layouts = [layout.set.raw];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[index].raw).set_layouts(&layouts);
        // SAFETY: `&mut self` keeps other threads from the pool.
        let set = unsafe { gpu.raw().allocate_descriptor_sets(&info) }.during(layout.name)?[0];
        gpu.set_name(set, layout.name);
        Ok(set)
    }
}
