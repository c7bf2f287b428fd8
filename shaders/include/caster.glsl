// Projecting a caster into a face. The viewport is the whole atlas, so that one draw can serve many faces, and clip
// distances keep each triangle within its own face's region.
#ifndef CASTER_GLSL
#define CASTER_GLSL
#include "common.glsl"

layout(push_constant, scalar) uniform Params { CasterParams params; };

layout(location = 0) in vec3 position;
// A `CasterPlacement`, whose matrix is its three rows.
layout(location = 1) in mat3x4 face_from_object;
layout(location = 8) in uvec4 region;
layout(location = 9) in float near_m;

out gl_PerVertex {
    vec4 gl_Position;
    float gl_ClipDistance[4];
};

// Gives clip x and y for a viewport of the face's region, and z along the face's axis.
vec3 project() {
    vec3 in_face = vec4(position, 1.0) * face_from_object;
    vec2 depth_and_w = near_m < 0.0 ? vec2(0.5 + 0.5 * in_face.z / near_m, 1.0) : vec2(near_m, in_face.z);
    float w = depth_and_w.y;
    vec3 in_atlas = vec3(region.xyz);
    vec2 from_middle = in_face.xy * in_atlas.z + (in_atlas.xy - 0.5 * params.atlas_size) * w;
    gl_Position = vec4(from_middle * (2.0 / params.atlas_size), depth_and_w);
    gl_ClipDistance[0] = w + in_face.x;
    gl_ClipDistance[1] = w - in_face.x;
    gl_ClipDistance[2] = w + in_face.y;
    gl_ClipDistance[3] = w - in_face.y;
    return in_face;
}
#endif
