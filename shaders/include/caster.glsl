// Projecting a caster into a face.
#ifndef CASTER_GLSL
#define CASTER_GLSL
#include "common.glsl"

layout(push_constant, scalar) uniform Params { CasterParams params; };

// `in_face` is clip x and y, and z along the face's axis.
vec4 clip_position(vec3 in_face) {
    bool parallel = params.sun_m > 0.0;
    return vec4(in_face.xy, parallel ? vec2(0.5 - 0.5 * in_face.z / params.sun_m, 1.0)
        : vec2(params.near_m, in_face.z));
}

// In the face's axes.
vec3 offset_from_light(vec3 in_face) {
    vec2 scales = params.sun_m > 0.0 ? vec2(params.sun_m) : vec2(1.0, in_face.z);
    return vec3(in_face.xy * params.tangent * scales.x + params.centre * scales.y, in_face.z);
}
#endif
