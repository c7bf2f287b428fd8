#version 460
// Copies sRGB codes, through linear values if the target will encode them again.
#include "include/common.glsl"
#include "include/srgb.glsl"

layout(push_constant) uniform Params { PresentParams params; };
layout(binding = 32) uniform sampler2D picture;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 code = texelFetch(picture, ivec2(gl_FragCoord.xy) - ivec2(params.origin), 0).rgb;
    out_color = vec4(params.decodes == 0u ? code : linear_from_srgb(code), 1.0);
}
