// What every shader starts from.
#ifndef COMMON_GLSL
#define COMMON_GLSL
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require

#include "layouts.glsl"

layout(scalar) uniform;
layout(scalar) buffer;

const float PI = 3.14159265;
// Stands in for 0 as a divisor.
const float TINY = 1e-30;
const float HUGE = 1e30;

float square(float x) { return x * x; }
float greatest(vec2 v) { return max(v.x, v.y); }
float greatest(vec3 v) { return max(greatest(v.xy), v.z); }
float greatest(vec4 v) { return max(greatest(v.xy), greatest(v.zw)); }
float least(vec4 v) { return min(min(v.x, v.y), min(v.z, v.w)); }
float sum(vec4 v) { return (v.x + v.y) + (v.z + v.w); }

vec3 unit_or_zero(vec3 v) { return v * inversesqrt(max(dot(v, v), TINY)); }

// What a transform does to normals: its inverse transpose, less the division by the size of its determinant.
mat3 normal_matrix(mat3 m, out float handedness) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    handedness = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return cofactors * handedness;
}

// The nearest whole number to one from 0 to 2²³. Adding 2²³ leaves it in the low bits, which is quicker than a
// conversion, as that has to saturate.
uint rounded(float x) { return floatBitsToUint(x + 8388608.0) & 0x7FFFFFu; }
uvec2 rounded(vec2 v) { return uvec2(rounded(v.x), rounded(v.y)); }

// Rec. 709.
float luminance_of(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

// The centres of textureGather's four texels, from the corner that they share.
const vec4 GATHER_X = vec4(-0.5, 0.5, 0.5, -0.5);
const vec4 GATHER_Y = vec4(0.5, 0.5, -0.5, -0.5);

// The index of a workgroup that was dispatched in rows.
#define GROUP_INDEX (gl_WorkGroupID.y * GROUPS_PER_ROW + gl_WorkGroupID.x)

// Octahedral unit vectors, in [0, 1]² [Cigolle et al. 2014].
vec2 encode_direction(vec3 v) {
    v /= abs(v.x) + abs(v.y) + abs(v.z);
    vec2 folded = (1.0 - abs(v.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(v.xy, vec2(0.0)));
    return (v.z < 0.0 ? folded : v.xy) * 0.5 + 0.5;
}

vec3 decode_direction(vec2 code) {
    vec2 xy = code * 2.0 - 1.0;
    float z = 1.0 - abs(xy.x) - abs(xy.y);
    return normalize(vec3(xy - mix(vec2(-1.0), vec2(1.0), greaterThanEqual(xy, vec2(0.0))) * max(-z, 0.0), z));
}

// A texel of the receiver image: the face normal, and in the lowest bit whether shadows fall there.
uint encode_receiver(vec3 face_normal, bool receives) {
    uvec2 code = rounded(encode_direction(face_normal) * 32766.0);
    return code.x << 16 | code.y << 1 | uint(receives);
}

// The same for a facet of a smooth surface that bulges above it. The normal gives up 8 bits to the bulge's logarithm.
const uint FACET = 1u << 31;
// The upper 12 bits of the float 2⁻²², which serve as its logarithm.
const int LEAST_BULGE = (127 - 22) * 8;

uint encode_facet(vec3 face_normal, bool receives, float bulge_m) {
    uvec2 code = rounded(encode_direction(face_normal) * 2046.0);
    uint bulge = uint(clamp((floatBitsToInt(bulge_m) >> 20) + 1 - LEAST_BULGE, 0, 255));
    return FACET | bulge << 23 | code.x << 12 | code.y << 1 | uint(receives);
}

vec3 decode_face_normal(uint code) {
    vec2 flat_code = vec2(int(code >> 16), int(code >> 1 & 0x7FFFu)) * (1.0 / 32766.0);
    vec2 facet_code = vec2(int(code >> 12 & 0x7FFu), int(code >> 1 & 0x7FFu)) * (1.0 / 2046.0);
    return decode_direction(mix(flat_code, facet_code, bvec2(code >= FACET)));
}

float decode_bulge(uint code) {
    return code >= FACET ? uintBitsToFloat((code >> 23 & 0xFFu) + uint(LEAST_BULGE) << 20) : 0.0;
}
#endif
