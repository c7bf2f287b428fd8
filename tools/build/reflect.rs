//! Reads a shader's resources out of its SPIR-V, so that layouts and barriers follow from the GLSL.

use std::error::Error;

use spirq::ReflectConfig;
use spirq::ty::{AccessType, DescriptorType, SpirvType, Type};
use spirq::var::Variable;

/// A buffer or an image that a shader uses.
#[derive(PartialEq)]
pub struct Resource {
    /// That of its block, or else of its variable.
    pub name: String,
    pub slot: u32,
    /// As ash spells the descriptor type.
    pub kind: &'static str,
    pub writes: bool,
}

/// All that a shader uses from outside itself.
pub fn variables(spirv: &[u32]) -> Result<Vec<Variable>, Box<dyn Error>> {
    Ok(ReflectConfig::new().spv(spirv).reflect()?.into_iter().flat_map(|entry| entry.vars).collect())
}

/// The resources among them. Fails on one that no pass could bind or fill.
pub fn resources(variables: &[Variable]) -> Result<Vec<Resource>, String> {
    let mut resources = Vec::new();
    for variable in variables {
        if matches!(variable, Variable::Descriptor { .. } | Variable::PushConstant { .. }) && !is_packed(variable.ty())
        {
            return Err(format!("a block lacks `scalar`, so Rust would disagree: {}", variable.ty()));
        }
        let Variable::Descriptor { name, desc_bind, desc_ty, ty, nbind } = variable else { continue };
        let name = ty.as_struct().and_then(|block| block.name()).or(name.as_deref()).unwrap_or_default().to_owned();
        if desc_bind.set() != 0 || *nbind != 1 {
            return Err(format!("{name} is an array or outside set 0, which no pass can bind"));
        }
        let (kind, access) = match desc_ty {
            DescriptorType::CombinedImageSampler() => ("COMBINED_IMAGE_SAMPLER", AccessType::ReadOnly),
            DescriptorType::UniformBuffer() => ("UNIFORM_BUFFER", AccessType::ReadOnly),
            DescriptorType::StorageImage(access) => ("STORAGE_IMAGE", *access),
            DescriptorType::StorageBuffer(access) => ("STORAGE_BUFFER", *access),
            other => return Err(format!("{name} is a {other:?}, which no pass can bind")),
        };
        resources.push(Resource { name, slot: desc_bind.bind(), kind, writes: access != AccessType::ReadOnly });
    }
    Ok(resources)
}

/// Whether there is no padding anywhere, as in a `Pod` struct.
fn is_packed(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => array.stride == array.element_ty.nbyte() && is_packed(&array.element_ty),
        Type::Matrix(matrix) => matrix.stride == matrix.vector_ty.nbyte(),
        Type::Struct(block) => (block.members.iter())
            .try_fold(0, |end, member| {
                (member.offset == Some(end) && is_packed(&member.ty)).then(|| end + member.ty.nbyte().unwrap_or(0))
            })
            .is_some(),
        _ => true,
    }
}
