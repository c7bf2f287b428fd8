#version 460
// Adds the lights whose shadows did not fit in the mask, and filters those shadows itself. That takes several times the
// registers that the rest of the lighting does, so it is a dispatch of its own, which most frames leave empty.
#include "include/point.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 29, rgba32f) uniform image2D luminance;

void main() {
    // Workgroups go column by column, so that any run of them has its share of the last rows, which overflow first.
    uvec2 tile = gl_WorkGroupID.yx;
    Point point = point_at(ivec2(tile * TILE + gl_LocalInvocationID.xy));
    TileList list = list_of(tile);
    vec3 total = vec3(0.0);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        if (list.first == UNLISTED || pair.state == UNFILTERED) {
            LightData light = lights[pair.light];
            total += light_from(light, visibility_of(pair, light, point.receiver, point.pixel), point);
        }
    }
    if (!point.receiver.exists) return;
    imageStore(luminance, point.pixel, vec4(min(imageLoad(luminance, point.pixel).rgb + total, HUGE), 1.0));
}
