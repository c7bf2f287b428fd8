#version 460
#include "include/variant.glsl"

layout(push_constant) uniform Params { mat4 clip_from_relative; };

layout(location = 0) in vec3 position;
// Its three rows.
layout(location = 1) in mat3x4 relative_from_object;
layout(location = 4) in vec4 uvs;
layout(location = 5) in vec4 color;
layout(location = 6) in vec3 normal;
layout(location = 7) in vec4 tangent;
layout(location = 8) in float receives;

layout(location = 0) out vec4 out_relative_receives;
layout(location = 1) out vec4 out_uvs;
layout(location = 2) out vec4 out_color;
layout(location = 3) out vec3 out_normal;
layout(location = 4) out vec4 out_tangent;
layout(location = 5) out float out_tangent_plane;

void main() {
    vec3 relative = vec4(position, 1.0) * relative_from_object;
    mat3 rows = mat3(relative_from_object);
    float handedness;
    mat3 for_normals = normal_matrix(rows, handedness);
    out_relative_receives = vec4(relative, receives);
    out_uvs = uvs;
    out_color = color;
    out_normal = unit_or_zero(normal * for_normals);
    out_tangent_plane = dot(out_normal, relative);
    out_tangent = vec4(unit_or_zero(tangent.xyz * rows), tangent.w * handedness);
    gl_Position = clip_from_relative * vec4(relative, 1.0);
    if (corners() == 1u) gl_PointSize = 1.0;
}
