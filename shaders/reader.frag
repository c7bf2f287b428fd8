#version 460
// Never run. It uses all that `shadows.glsl` offers, so its bindings are the layout of the set that a host gets.
#include "include/shadows.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec2 out_visibility;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Pair pair = list_entry(list_at(pixel), 0u);
    out_visibility =
        vec2(mask_visibility(pair, position, normal, pixel), atlas_visibility(0u, position, normal, pixel));
}
