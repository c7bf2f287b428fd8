//! Writes what a shader binds as Rust.

use std::collections::BTreeMap;
use std::error::Error;

use crate::reflect::{self, Resource};

/// The Rust constant that describes a shader. Adds each resource's name and binding to `slots`.
pub fn shader(file: &str, spirv: &[u32], slots: &mut BTreeMap<String, u32>) -> Result<String, Box<dyn Error>> {
    let mut bindings = Vec::new();
    for Resource { name, slot, kind, writes } in reflect::resources(&reflect::variables(spirv)?)? {
        if *slots.entry(constant_name(&name)).or_insert(slot) != slot {
            return Err(format!("{name} has another binding in another shader").into());
        }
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
pub fn constant_name(name: &str) -> String {
    let mut constant = String::new();
    for letter in name.replace('.', "_").chars() {
        if letter.is_uppercase() && !constant.is_empty() {
            constant.push('_');
        }
        constant.push(letter.to_ascii_uppercase());
    }
    constant
}
