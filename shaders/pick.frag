#version 460
// The number of the draw that a pixel shows.
#include "include/surface.glsl"

layout(push_constant) uniform Params { PickParams params; };
layout(location = 0) out uint out_number;

void main() {
    discard_if_absent();
    out_number = params.number;
}
