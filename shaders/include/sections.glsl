// Section planes.
#ifndef SECTIONS_GLSL
#define SECTIONS_GLSL
#include "common.glsl"

// A macro, so that the planes are read only if there are any.
#define DISCARD_IF_CUT(cuts, position) \
    for (uint plane = 0u; plane < cuts.count; ++plane) if (dot(cuts.planes[plane], vec4(position, 1.0)) > 0.0) discard
#endif
