#version 460
// Solid casters: positions only, and no fragment shader.
#include "include/caster.glsl"

layout(location = 0) in vec3 position;
// Its three rows.
layout(location = 1) in mat3x4 face_from_object;

void main() {
    vec3 in_face = vec4(position, 1.0) * face_from_object;
    gl_Position = clip_position(in_face);
}
