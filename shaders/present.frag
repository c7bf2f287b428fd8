#version 460
// Copies sRGB codes, through linear values if the target will encode them again.
#include "include/common.glsl"

layout(push_constant) uniform Params { PresentParams params; };
layout(binding = 32) uniform sampler2D picture;
layout(location = 0) out vec4 out_color;

// [IEC 61966-2-1]
vec3 linear_from_srgb(vec3 code) {
    return mix(code / 12.92, pow((code + 0.055) / 1.055, vec3(2.4)), greaterThan(code, vec3(0.04045)));
}

void main() {
    vec3 code = texelFetch(picture, ivec2(gl_FragCoord.xy) - ivec2(params.origin), 0).rgb;
    out_color = vec4(params.decodes == 0u ? code : linear_from_srgb(code), 1.0);
}
