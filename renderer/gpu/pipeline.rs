//! Pipelines, whose layouts come from what their shaders declare.

use std::sync::OnceLock;

use ash::vk;

use super::device::Gpu;
use super::lock::lock;
use super::owned::Owned;
use crate::error::Result;
use crate::scene::Topology;

/// The size that every device allows.
const PUSH_BYTES: u32 = 128;

/// Compiled GLSL, as `build.rs` describes it.
pub(crate) struct Shader {
    pub name: &'static str,
    pub bindings: &'static [Binding],
    pub spirv: &'static [u8],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Binding {
    pub slot: u32,
    pub kind: vk::DescriptorType,
    pub writes: bool,
}

/// One vertex buffer.
pub(crate) struct Stream<'a> {
    pub stride: usize,
    pub rate: vk::VertexInputRate,
    /// Each attribute's location, format and offset.
    pub attributes: &'a [(u32, vk::Format, usize)],
}

/// Depth, where there is any, is reversed. The viewport, scissor, culling and winding are set while drawing.
#[derive(Clone, Copy)]
pub(crate) struct RasterSpec<'a> {
    pub vertex: &'a Shader,
    pub fragment: Option<&'a Shader>,
    pub streams: &'a [Stream<'a>],
    pub colors: &'a [vk::Format],
    /// The index of an attachment that is left as it is.
    pub unwritten: Option<usize>,
    pub topology: Topology,
    /// Whether it leaves depth alone, and multiplies each target's colour by the alpha of its output before that
    /// output's colour is added.
    pub blends: bool,
    /// Turns on the shaders' rarely needed tests for fragments to discard.
    pub trims: bool,
}

impl<'a> RasterSpec<'a> {
    /// Draws the depth of opaque triangles.
    pub fn new(vertex: &'a Shader, streams: &'a [Stream<'a>]) -> Self {
        let topology = Topology::Triangles;
        Self { vertex, fragment: None, streams, colors: &[], unwritten: None, topology, blends: false, trims: false }
    }
}

pub(crate) struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
    pub(super) layout: Layout,
}

/// What a fragment does to the attachments.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    /// Replaces the colour. There is no depth.
    Paint,
    /// If it is the nearest, replaces colours and depth.
    Replace,
    /// If it is the nearest, multiplies each colour by its alpha and adds its own.
    Blend,
}

/// A pipeline that is compiled when it is first needed.
#[derive(Default)]
pub(crate) struct LazyPipeline(OnceLock<Pipeline>);

impl LazyPipeline {
    pub fn get(&self, make: impl FnOnce() -> Result<Pipeline>) -> Result<&Pipeline> {
        match self.0.get() {
            Some(pipeline) => Ok(pipeline),
            None => make().map(|pipeline| self.0.get_or_init(|| pipeline)),
        }
    }
}

pub(crate) struct Layout {
    pub(super) handle: Owned<vk::PipelineLayout>,
    pub(super) set: Owned<vk::DescriptorSetLayout>,
    pub bindings: Vec<Binding>,
    pub stages: vk::ShaderStageFlags,
    pub name: &'static str,
}

impl Layout {
    /// For the host's shaders, of any stage, to read what `example` does.
    pub fn shared(gpu: &Gpu, example: &Shader) -> Result<Self> {
        Self::new(gpu, &[example], vk::ShaderStageFlags::ALL)
    }

    pub(super) fn is_shared(&self) -> bool {
        self.stages == vk::ShaderStageFlags::ALL
    }

    pub fn set(&self) -> vk::DescriptorSetLayout {
        self.set.raw
    }

    fn new(gpu: &Gpu, shaders: &[&Shader], stages: vk::ShaderStageFlags) -> Result<Self> {
        let name = shaders[shaders.len() - 1].name;
        let mut bindings: Vec<_> = shaders.iter().flat_map(|shader| shader.bindings).copied().collect();
        bindings.sort_by_key(|binding| binding.slot);
        bindings.dedup();
        let entries = Vec::from_iter(bindings.iter().map(|binding| {
            let entry = vk::DescriptorSetLayoutBinding::default().binding(binding.slot).descriptor_type(binding.kind);
            entry.descriptor_count(1).stage_flags(stages)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        // SAFETY: a shader's slots are distinct.
        let set = gpu.own(name, unsafe { gpu.raw().create_descriptor_set_layout(&info, None) })?;
        let (sets, push) = ([set.raw], [vk::PushConstantRange::default().stage_flags(stages).size(PUSH_BYTES)]);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        // SAFETY: the set layout is alive.
        let handle = gpu.own(name, unsafe { gpu.raw().create_pipeline_layout(&info, None) })?;
        Ok(Self { handle, set, bindings, stages, name })
    }
}

fn module(gpu: &Gpu, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
    let recompiled = lock(&gpu.0.recompiled).get(shader.name).cloned();
    let words: Vec<u32> = recompiled.unwrap_or_else(|| bytemuck::pod_collect_to_vec(shader.spirv));
    let info = vk::ShaderModuleCreateInfo::default().code(&words);
    // SAFETY: the SPIR-V is shaderc's own output.
    gpu.own(shader.name, unsafe { gpu.raw().create_shader_module(&info, None) })
}

fn stage(module: &Owned<vk::ShaderModule>, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.raw).name(c"main")
}

/// Specialization constants, numbered from 0.
fn constants(values: &[u32]) -> vk::SpecializationInfo<'_> {
    const ENTRIES: &[vk::SpecializationMapEntry] = &[
        vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 },
        vk::SpecializationMapEntry { constant_id: 1, offset: 4, size: 4 },
    ];
    vk::SpecializationInfo::default().map_entries(&ENTRIES[..values.len()]).data(bytemuck::cast_slice(values))
}

impl Pipeline {
    /// The shader's constant 0 is the number of invocations that share a tile, as `include/team.glsl` has it.
    pub fn compute(gpu: &Gpu, shader: &Shader) -> Result<Self> {
        let team = [gpu.report().subgroup_size.clamp(16, 64)];
        let layout = Layout::new(gpu, &[shader], vk::ShaderStageFlags::COMPUTE)?;
        let module = module(gpu, shader)?;
        let constants = constants(&team);
        let stage = stage(&module, layout.stages).specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle.raw);
        // SAFETY: the layout was made from this shader.
        let made = unsafe { gpu.raw().create_compute_pipelines(*gpu.pipeline_cache(), &[info], None) };
        Ok(Self { handle: gpu.own(layout.name, made.map(|all| all[0]).map_err(|(_, error)| error))?, layout })
    }

    /// The shaders' constants are those of `include/variant.glsl`.
    pub fn raster(gpu: &Gpu, spec: &RasterSpec) -> Result<Self> {
        Self::graphics(gpu, spec, if spec.blends { Output::Blend } else { Output::Replace })
    }

    /// Runs a fragment shader on every pixel of the viewport, with no depth.
    pub fn screen(gpu: &Gpu, fragment: &Shader, color: vk::Format) -> Result<Self> {
        let spec = RasterSpec::new(&crate::shaders::SCREEN_VERT, &[]);
        Self::graphics(gpu, &RasterSpec { fragment: Some(fragment), colors: &[color], ..spec }, Output::Paint)
    }

    fn graphics(gpu: &Gpu, spec: &RasterSpec, output: Output) -> Result<Self> {
        use vk::{DynamicState as Dynamic, ShaderStageFlags as Stages};
        let shaders: Vec<_> = [spec.vertex].into_iter().chain(spec.fragment).collect();
        let layout = Layout::new(gpu, &shaders, Stages::VERTEX | Stages::FRAGMENT)?;
        let modules = shaders.iter().map(|shader| module(gpu, shader)).collect::<Result<Vec<_>>>()?;
        let values = [spec.topology.corners() as u32, spec.trims.into()];
        let constants = constants(&values);
        let stages = modules.iter().zip([Stages::VERTEX, Stages::FRAGMENT]);
        let stages = Vec::from_iter(stages.map(|(module, kind)| stage(module, kind).specialization_info(&constants)));
        let depth_format = (output != Output::Paint).then_some(vk::Format::D32_SFLOAT);

        let (mut streams, mut attributes) = (Vec::new(), Vec::new());
        for (binding, stream) in (0..).zip(spec.streams) {
            let (stride, input_rate) = (stream.stride as u32, stream.rate);
            streams.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.extend(stream.attributes.iter().map(|&(location, format, offset)| {
                vk::VertexInputAttributeDescription { location, binding, format, offset: offset as u32 }
            }));
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(match spec.topology {
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        });
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(depth_format.is_some())
            .depth_write_enable(output == Output::Replace)
            // A blended decal may lie in the very plane of what it is on.
            .depth_compare_op(if output == Output::Blend {
                vk::CompareOp::GREATER_OR_EQUAL
            } else {
                vk::CompareOp::GREATER
            });
        let target = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(output == Output::Blend)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::SRC_ALPHA);
        let mut targets = vec![target; spec.colors.len()];
        if let Some(index) = spec.unwritten {
            targets[index].color_write_mask = vk::ColorComponentFlags::empty();
        }
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let dynamic = [Dynamic::VIEWPORT, Dynamic::SCISSOR, Dynamic::CULL_MODE, Dynamic::FRONT_FACE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(spec.colors)
            .depth_attachment_format(depth_format.unwrap_or_default());
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.handle.raw)
            .push_next(&mut formats);
        // SAFETY: the layout was made from these shaders, and every state outlives the call.
        let made = unsafe { gpu.raw().create_graphics_pipelines(*gpu.pipeline_cache(), &[info], None) };
        Ok(Self { handle: gpu.own(layout.name, made.map(|all| all[0]).map_err(|(_, error)| error))?, layout })
    }
}
