#version 460
// Casters with holes, or with parts inside the light or beyond a section plane.
#include "include/caster.glsl"

layout(location = 0) in vec3 position;
// Its three rows.
layout(location = 1) in mat3x4 face_from_object;
layout(location = 4) in vec4 uvs;
layout(location = 5) in vec4 color;

layout(location = 0) out vec4 out_uvs;
layout(location = 1) out vec4 out_offset_alpha;

void main() {
    vec3 in_face = vec4(position, 1.0) * face_from_object;
    out_uvs = uvs;
    out_offset_alpha = vec4(offset_from_light(in_face), color.a);
    gl_Position = clip_position(in_face);
}
