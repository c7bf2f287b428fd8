// For a host's shaders, to include before anything else:
//
//     #define SHADOW_SET 1
//     #include "shadows.glsl"
//
// Positions are relative to the viewpoint's eye. `normal` is the triangle's own, on the side that is seen.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL

#ifndef SHADOW_SET
#define SHADOW_SET 0
#endif
#define binding set = SHADOW_SET, binding
#include "mask.glsl"
#undef binding

// The host's own blocks get the usual defaults back.
layout(std140) uniform;
layout(std430) buffer;

// The share of a listed light that reaches the surface which the depth image holds at the pixel:
//
//     TileList list = list_at(pixel);
//     for (uint i = 0; i < list.count; ++i) {
//         Pair pair = list_entry(list, i);
//         ... lights[pair.light] ... mask_visibility(pair, position, normal, pixel) ...
//     }
float mask_visibility(Pair pair, vec3 position, vec3 normal, ivec2 pixel) {
    return visibility_of(pair, lights[pair.light], Receiver(position, normal, true, true, 0.0), pixel);
}

// The share of a light, of the first `view.light_count`, that reaches any point within the receivers' bounds, such
// as one on a transparent surface. It filters the atlas there and then, so it costs more and is not smoothed.
float atlas_visibility(uint light, vec3 position, vec3 normal, ivec2 pixel) {
    return mask_visibility(list_entry(every_light(), light), position, normal, pixel);
}
#endif
