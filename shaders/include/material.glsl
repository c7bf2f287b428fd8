// A material's factors and textures.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "common.glsl"

layout(binding = 20) uniform Material { MaterialData material; };
layout(binding = 21) uniform sampler2D base_color_texture;
layout(binding = 22) uniform sampler2D metallic_roughness_texture;
layout(binding = 23) uniform sampler2D normal_texture;
layout(binding = 24) uniform sampler2D occlusion_texture;
layout(binding = 25) uniform sampler2D emissive_texture;

const uint BASE_COLOR = 0u, METALLIC_ROUGHNESS = 1u, NORMAL = 2u, OCCLUSION = 3u, EMISSIVE = 4u;

bool has_texture(uint slot) { return (material.textured & 1u << slot) != 0u; }

vec2 uv_of(uint slot, vec4 uvs) {
    return vec2(dot(material.transforms[slot].u, uvs), dot(material.transforms[slot].v, uvs)) + material.offsets[slot];
}

// Reads the full-size texture, so that a surface and its shadow have the same holes at any distance.
bool is_hole(vec4 uvs, float vertex_alpha, float cutoff) {
    if (cutoff <= 0.0) return false;
    float alpha = textureLod(base_color_texture, uv_of(BASE_COLOR, uvs), 0.0).a;
    return alpha * material.base_color.a * vertex_alpha < cutoff;
}
#endif
