#version 460
// Casters with holes, or with parts inside the light or beyond a section plane.
#include "include/caster.glsl"

layout(location = 4) in vec4 uvs;
layout(location = 5) in vec4 color;
layout(location = 10) in uint face;

layout(location = 0) out vec4 out_uvs;
layout(location = 1) out vec4 out_in_face_alpha;
layout(location = 2) flat out uint out_face;
layout(location = 3) out vec4 out_clip;

void main() {
    out_uvs = uvs;
    out_in_face_alpha = vec4(project(), color.a);
    out_face = face;
    out_clip = gl_Position;
}
