//! Reads a shader's resources out of its SPIR-V, so that layouts and barriers follow from the GLSL.

use std::collections::BTreeMap;
use std::error::Error;

use spirq::ReflectConfig;
use spirq::ty::{AccessType, DescriptorType, SpirvType, Type};
use spirq::var::Variable;

/// The Rust constant that describes a shader. Adds each resource's name and binding to `slots`.
pub fn describe(file: &str, spirv: &[u32], slots: &mut BTreeMap<String, u32>) -> Result<String, Box<dyn Error>> {
    let mut bindings = Vec::new();
    for variable in ReflectConfig::new().spv(spirv).reflect()?.into_iter().flat_map(|entry| entry.vars) {
        if matches!(variable, Variable::Descriptor { .. } | Variable::PushConstant { .. }) && !is_packed(variable.ty())
        {
            return Err(format!("{file}: a block lacks `scalar`, so Rust would disagree: {}", variable.ty()).into());
        }
        let Variable::Descriptor { name, desc_bind, desc_ty, ty, .. } = variable else { continue };
        let name = constant_name(ty.as_struct().and_then(|block| block.name()).or(name.as_deref()).unwrap_or_default());
        let slot = desc_bind.bind();
        if *slots.entry(name.clone()).or_insert(slot) != slot {
            return Err(format!("{file}: {name} has another binding in another shader").into());
        }
        let (kind, access) = match desc_ty {
            DescriptorType::CombinedImageSampler() => ("COMBINED_IMAGE_SAMPLER", AccessType::ReadOnly),
            DescriptorType::UniformBuffer() => ("UNIFORM_BUFFER", AccessType::ReadOnly),
            DescriptorType::StorageImage(access) => ("STORAGE_IMAGE", access),
            DescriptorType::StorageBuffer(access) => ("STORAGE_BUFFER", access),
            other => return Err(format!("{file}: {name} is a {other:?}, which no pass can bind").into()),
        };
        let writes = access != AccessType::ReadOnly;
        bindings.push(format!("Binding {{ slot: {slot}, kind: DescriptorType::{kind}, writes: {writes} }}"));
    }
    bindings.sort();
    Ok(format!(
        "pub static {}: Shader = Shader {{ name: {file:?}, bindings: &[{}], \
         spirv: include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{file}.spv\")) }};\n",
        constant_name(file),
        bindings.join(", "),
    ))
}

/// `TileLists` and `tile_lists` give `TILE_LISTS`; `bin.comp` gives `BIN_COMP`.
fn constant_name(name: &str) -> String {
    let mut constant = String::new();
    for letter in name.replace('.', "_").chars() {
        if letter.is_uppercase() && !constant.is_empty() {
            constant.push('_');
        }
        constant.push(letter.to_ascii_uppercase());
    }
    constant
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
