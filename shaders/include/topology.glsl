// What a pipeline draws, which is known when it is compiled.
#ifndef TOPOLOGY_GLSL
#define TOPOLOGY_GLSL
#include "common.glsl"

layout(constant_id = 0) const uint CORNERS = 3u;

// 1 for points, 2 for lines and 3 for triangles. Reflection cannot evaluate comparisons with the constant itself.
uint corners() { return CORNERS; }
#endif
