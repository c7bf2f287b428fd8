#version 460
// The number of the draw that a pixel shows.
#include "include/surface.glsl"

layout(push_constant) uniform Params { PickParams params; };
layout(location = 0) out uint out_number;

void main() {
    discard_if_absent();
    // The picture shows nothing of a blended surface where its alpha is 0.
    if (material.blends != 0u && is_hole(uvs, color.a, TINY)) discard;
    out_number = params.number;
}
