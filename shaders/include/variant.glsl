// What a pipeline draws, which is known when it is compiled.
#ifndef VARIANT_GLSL
#define VARIANT_GLSL
#include "common.glsl"

layout(constant_id = 0) const uint CORNERS = 3u;
layout(constant_id = 1) const uint TRIMS = 1u;

// 1 for points, 2 for lines and 3 for triangles. Reflection cannot evaluate comparisons with the constant itself.
uint corners() { return CORNERS; }

// Whether the rarely needed tests for fragments to discard are on. Any discard costs a pipeline its early depth writes.
uint trims() { return TRIMS; }
#endif
