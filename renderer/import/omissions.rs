//! Warnings of what a mesh has, or lacks, that changes how it looks.

use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;

use super::document::{Instancing, Primitive};
use super::error::Warnings;
use super::geometry::INFLUENCE_SETS;
use super::material::Surface;

/// For a primitive that is drawn with `surface`.
pub(super) fn of_primitive(primitive: &Primitive, surface: &Surface, warnings: &mut Warnings) {
    let has = |semantic| primitive.attributes.contains_key(&Checked::Valid(semantic));
    if !has(Semantic::Positions) {
        return warnings.add("primitives with no positions are ignored");
    }
    if surface.used_uv_sets().any(|set| !has(Semantic::TexCoords(set))) {
        warnings.add("textures show one texel on primitives that lack their UV set");
    }
    let sets = (0..INFLUENCE_SETS).take_while(|&set| has(Semantic::Joints(set)) && has(Semantic::Weights(set))).count();
    let is_influence = |semantic: &&_| matches!(semantic, Checked::Valid(Semantic::Joints(_) | Semantic::Weights(_)));
    if primitive.attributes.keys().filter(is_influence).count() > 2 * sets {
        warnings
            .add(format!("joints and weights are ignored unless they are paired in sets 0 to {}", INFLUENCE_SETS - 1));
    }
    for attribute in primitive.targets.iter().flatten().flat_map(|target| target.others.keys()) {
        if attribute.starts_with("COLOR_") {
            warnings.add("morph targets of colours are ignored");
        } else if attribute.starts_with("TEXCOORD_") {
            warnings.add("morph targets of UVs are ignored");
        }
    }
}

/// For a node's copies, to which some exporters give colours.
pub(super) fn of_copies(instancing: &Instancing, warnings: &mut Warnings) {
    for name in instancing.attributes.keys().filter(|name| !["TRANSLATION", "ROTATION", "SCALE"].contains(&&***name)) {
        warnings.add(format!("the attribute {name} of EXT_mesh_gpu_instancing is ignored"));
    }
}
