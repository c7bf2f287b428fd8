//! A small forward renderer with conventional depth. Of Antumbra it knows only the GLSL and a descriptor set.

extern crate antumbra_shaderc_link as _;

use std::ops::Range;

use antumbra::ash::{self, vk};
use antumbra::glam::{Mat4, Vec3};
use antumbra::gpu::HostImage;
use antumbra::shadow::glsl;
use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

use super::host::{Host, Result, extent};

pub struct Forward {
    device: ash::Device,
    layout: vk::PipelineLayout,
    vertices: vk::Buffer,
    clip_from_relative: Mat4,
    depth: HostImage,
}

fn compile(name: &str, kind: ShaderKind) -> Result<Vec<u32>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.add_macro_definition(name, None);
    options.set_include_callback(|file, _, _, _| {
        Ok(ResolvedInclude { resolved_name: file.into(), content: glsl::include(file).ok_or("no such file")?.into() })
    });
    let source = include_str!("forward.glsl");
    Ok(Compiler::new()?.compile_into_spirv(source, kind, name, "main", Some(&options))?.as_binary().into())
}

impl Forward {
    /// `corners` are three to a triangle, relative to the eye.
    pub fn new(
        host: &mut Host,
        shadows: vk::DescriptorSetLayout,
        corners: &[Vec3],
        clip_from_relative: Mat4,
        depth: HostImage,
    ) -> Result<Self> {
        let (vertices, bytes) = host.buffer(size_of_val(corners))?;
        bytes.copy_from_slice(bytemuck::cast_slice(corners));
        let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(64)];
        let device = host.device.clone();
        // SAFETY: the objects last as long as the host.
        unsafe {
            // Set 0 is where the host's own materials would go.
            let sets = [device.create_descriptor_set_layout(&Default::default(), None)?, shadows];
            host.on_drop(move |device| device.destroy_descriptor_set_layout(sets[0], None));
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
            let layout = device.create_pipeline_layout(&info, None)?;
            host.on_drop(move |device| device.destroy_pipeline_layout(layout, None));
            Ok(Self { device, layout, vertices, clip_from_relative, depth })
        }
    }

    /// `shader` is `PREPASS`, which alone writes depth, `OPAQUE`, or `GLASS`, which blends.
    pub fn pipeline(&self, host: &mut Host, shader: &str, format: vk::Format) -> Result<vk::Pipeline> {
        use vk::{BlendFactor as Factor, ShaderStageFlags as Stage};
        let mut stage = |name, kind, stage| -> Result<_> {
            let spirv = compile(name, kind)?;
            let info = vk::ShaderModuleCreateInfo::default().code(&spirv);
            // SAFETY: the code is shaderc's, and the module lasts as long as the host.
            let module = unsafe {
                let module = self.device.create_shader_module(&info, None)?;
                host.on_drop(move |device| device.destroy_shader_module(module, None));
                module
            };
            Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
        };
        let stages = [
            stage("VERTEX", ShaderKind::Vertex, Stage::VERTEX)?,
            stage(shader, ShaderKind::Fragment, Stage::FRAGMENT)?,
        ];
        let stream = [vk::VertexInputBindingDescription::default().stride(12)];
        let position = [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default().vertex_binding_descriptions(&stream);
        let input = input.vertex_attribute_descriptions(&position);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let (size, scissor) = (self.depth.size.as_vec2(), [extent(self.depth.size).into()]);
        let viewport = [vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewport).scissors(&scissor);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true);
        let depth = depth.depth_write_enable(shader == "PREPASS").depth_compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let target = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(shader == "GLASS")
            .src_color_blend_factor(Factor::SRC_ALPHA)
            .dst_color_blend_factor(Factor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(Factor::ONE)];
        let (blend, formats) = (vk::PipelineColorBlendStateCreateInfo::default().attachments(&target), [format]);
        let formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let mut formats = formats.depth_attachment_format(self.depth.format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(self.layout)
            .push_next(&mut formats);
        // SAFETY: every state outlives the call, and the pipeline lasts as long as the host.
        unsafe {
            let made = self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = made.map_err(|(_, error)| error)?[0];
            host.on_drop(move |device| device.destroy_pipeline(pipeline, None));
            Ok(pipeline)
        }
    }

    /// Clears `target` and draws each range of corners. Without `shadows` it is the prepass, and clears depth too.
    pub fn pass(
        &self,
        commands: vk::CommandBuffer,
        target: HostImage,
        shadows: Option<vk::DescriptorSet>,
        draws: &[(vk::Pipeline, Range<u32>)],
    ) {
        use vk::AttachmentLoadOp as Load;
        let attach =
            |image: HostImage| vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(image.before);
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let depth =
            attach(self.depth).clear_value(far).load_op(if shadows.is_none() { Load::CLEAR } else { Load::LOAD });
        let (color, point) = ([attach(target).load_op(Load::CLEAR)], vk::PipelineBindPoint::GRAPHICS);
        let info = vk::RenderingInfo::default().render_area(extent(target.size).into()).layer_count(1);
        let (device, push) = (&self.device, bytemuck::bytes_of(&self.clip_from_relative));
        // SAFETY: the pipelines were made for these attachments, and the ranges lie inside the vertex buffer.
        unsafe {
            device.cmd_begin_rendering(commands, &info.color_attachments(&color).depth_attachment(&depth));
            device.cmd_bind_vertex_buffers(commands, 0, &[self.vertices], &[0]);
            device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::VERTEX, 0, push);
            if let Some(set) = shadows {
                device.cmd_bind_descriptor_sets(commands, point, self.layout, 1, &[set], &[]);
            }
            for (pipeline, corners) in draws {
                device.cmd_bind_pipeline(commands, point, *pipeline);
                device.cmd_draw(commands, corners.len() as u32, 1, corners.start, 0);
            }
            device.cmd_end_rendering(commands);
        }
    }
}
