// A workgroup that shares a tile. It is one subgroup where it can be, since each subgroup reads the tile's lights for
// itself. So the narrower subgroups are, the more pixels an invocation takes.
#ifndef TEAM_GLSL
#define TEAM_GLSL
#include "common.glsl"

// 16, 32 or 64.
layout(local_size_x = 64, local_size_x_id = 0) in;
const uint MOST_PIXELS = 4u;

// Functions, as reflection cannot evaluate expressions of the constant itself.
uint team_size() { return gl_WorkGroupSize.x; }
uint own_pixels() { return TILE * TILE / team_size(); }

#define FOR_OWN_PIXELS(i) [[unroll]] for (uint i = 0u; i < MOST_PIXELS; ++i) if (i < own_pixels())

// Counting the tile's pixels row by row.
uint own_index(uint i) {
    return (gl_LocalInvocationIndex / TILE * own_pixels() + i) * TILE + gl_LocalInvocationIndex % TILE;
}

ivec2 own_offset(uint i) { return ivec2(own_index(i) % TILE, own_index(i) / TILE); }
#endif
