#version 460
// For each box of blended surfaces, a bit for each light that reaches it. The tiles' lists know only opaque ones.
#include "include/lights.glsl"
#include "include/view.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Params { BlendedLightsParams params; };
layout(binding = 35) readonly buffer Boxes { Box boxes[]; };
layout(binding = 36) writeonly buffer LightBits { uint light_bits[]; };

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= params.boxes * params.words) return;
    Box box = boxes[index / params.words];
    uint first = index % params.words * 32u, bits = 0u;
    for (uint light = first; light < min(first + 32u, view.light_count); ++light) {
        bits |= uint(reaches(lights[light], box.low, box.high)) << light - first;
    }
    light_bits[index] = bits;
}
