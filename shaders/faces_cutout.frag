#version 460
#include "include/material.glsl"
#include "include/sections.glsl"

layout(push_constant, scalar) uniform Params { CasterParams params; };

layout(location = 0) in vec4 uvs;
// The offset is from the light.
layout(location = 1) in vec4 offset_alpha;

void main() {
    if (dot(offset_alpha.xyz, offset_alpha.xyz) < square(params.radius_m)) discard;
    if (is_hole(uvs, offset_alpha.w, material.shadow_cutoff)) discard;
    DISCARD_IF_CUT(params.cuts, offset_alpha.xyz);
}
