#version 460
// Morphs and then skins one instance's vertices, into a copy that is laid out as its mesh is.
#include "include/common.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Params { PoseParams params; };
// Positions, then attributes: `Attributes` in `assets/vertex.rs`.
layout(binding = 40) readonly buffer RestVertices { float rest[]; };
layout(binding = 41) writeonly buffer PosedVertices { float posed[]; };

struct Influence {
    uint joint;
    float weight;
};

layout(binding = 42) readonly buffer Influences { Influence influences[]; };
layout(binding = 43) readonly buffer Displacements { vec3 displacements[]; };
layout(binding = 44) readonly buffer Morphs { Morph morphs[]; };
layout(binding = 45) readonly buffer Joints { mat4x3 joints[]; };

vec3 read(uint at) { return vec3(rest[at], rest[at + 1u], rest[at + 2u]); }

void write(uint at, vec3 value) { [[unroll]] for (uint i = 0u; i < 3u; ++i) posed[at + i] = value[i]; }

void main() {
    uint vertex = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (vertex >= params.vertices) return;
    uint first = params.attributes + vertex * params.stride;
    uint normal_at = first + params.normal, tangent_at = first + params.tangent;
    vec3 values[3] = vec3[](read(3u * vertex), read(normal_at), read(tangent_at));
    float tangent_sign = rest[tangent_at + 3u];

    for (uint i = 0u; i < params.morphs; ++i) {
        Morph morph = morphs[i];
        [[unroll]] for (uint kind = 0u; kind < 3u; ++kind) {
            if (morph.first[kind] != NOT_DISPLACED) values[kind] += morph.weight * displacements[morph.first[kind]
                + vertex];
        }
    }
    if (params.influences > 0u) {
        mat4x3 skin = mat4x3(0.0);
        for (uint i = 0u; i < params.influences; ++i) {
            Influence influence = influences[vertex * params.influences + i];
            skin += joints[influence.joint] * influence.weight;
        }
        float handedness;
        mat3 for_normals = normal_matrix(mat3(skin), handedness);
        values = vec3[](skin * vec4(values[0], 1.0), unit_or_zero(for_normals * values[1]),
            unit_or_zero(mat3(skin) * values[2]));
        tangent_sign *= handedness;
    }

    // UVs and colour.
    for (uint at = first; at < normal_at; ++at) posed[at] = rest[at];
    write(3u * vertex, values[0]);
    write(normal_at, values[1]);
    write(tangent_at, values[2]);
    posed[tangent_at + 3u] = tangent_sign;
}
