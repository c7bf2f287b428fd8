#version 460
// Solid casters: positions only, and no fragment shader.
#include "include/common.glsl"

layout(push_constant, scalar) uniform Params { CasterParams params; };

layout(location = 0) in vec3 position;
// The rows for clip x, y and w.
layout(location = 1) in mat3x4 face_from_object;

void main() {
    vec3 in_face = vec4(position, 1.0) * face_from_object;
    gl_Position = vec4(in_face.xy, params.near_m, in_face.z);
}
