#version 460
// Adds the lights whose shadows did not fit in the mask, and filters those shadows itself. That takes several times the
// registers that the rest of the lighting does, so it is a dispatch of its own, which most frames leave empty.
#include "include/point.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 29, rgba32f) uniform image2D luminance;

void main() {
    Point point = point_at(ivec2(gl_GlobalInvocationID.xy));
    if (!point.receiver.exists) return;
    TileList list = list_of(gl_WorkGroupID.xy);
    vec3 total = vec3(0.0);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        if (list.first != UNLISTED && pair.state != UNFILTERED) continue;
        LightData light = lights[pair.light];
        total += light_from(light, visibility_of(pair, light, point.receiver, point.pixel), point);
    }
    imageStore(luminance, point.pixel, vec4(min(imageLoad(luminance, point.pixel).rgb + total, HUGE), 1.0));
}
