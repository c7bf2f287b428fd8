#version 460
// Sums up the depth that the first phase drew, an invocation to a fine cell and a workgroup to a coarse one.
#define DEPTH_CELLS_ACCESS writeonly
#include "include/depth_cells.glsl"

layout(local_size_x = DEPTH_CELL, local_size_y = DEPTH_CELL) in;
layout(binding = 1) uniform sampler2D depth_image;

shared float fine[DEPTH_CELL * DEPTH_CELL];

void main() {
    vec2 origin = vec2(gl_GlobalInvocationID.xy * DEPTH_CELL);
    float farthest = HUGE;
    // The sampler repeats the picture's edge, where a cell reaches past it.
    for (int y = 1; y < DEPTH_CELL; y += 2) {
        [[unroll]] for (int x = 1; x < DEPTH_CELL; x += 2) {
            farthest = min(farthest, least(textureGather(depth_image, (origin + vec2(x, y)) / camera.size)));
        }
    }
    depth_cells[depth_cell_index(false, gl_GlobalInvocationID.xy)] = farthest;
    fine[gl_LocalInvocationIndex] = farthest;
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;
    for (uint i = 0u; i < fine.length(); ++i) farthest = min(farthest, fine[i]);
    depth_cells[depth_cell_index(true, gl_WorkGroupID.xy)] = farthest;
}
