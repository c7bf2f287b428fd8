// What `gbuffer.vert` gives a fragment shader.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "material.glsl"
#include "sections.glsl"
#include "variant.glsl"

layout(binding = 19) uniform Sections { Cuts cuts; };

layout(location = 0) in vec4 relative_receives;
layout(location = 1) in vec4 uvs;
layout(location = 2) in vec4 color;
layout(location = 3) in vec3 normal;
layout(location = 4) in vec4 tangent;
// The offset of each vertex's tangent plane, along its normal.
layout(location = 5) in float tangent_plane;

void discard_if_absent() {
    if (trims() == 0u) return;
    if (is_hole(uvs, color.a, material.alpha_cutoff)) discard;
    DISCARD_IF_CUT(cuts, relative_receives.xyz);
}
#endif
