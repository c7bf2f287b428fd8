// Reading the luminance, less the colours of unlit surfaces, which exposure and tone mapping leave alone.
#ifndef UNLIT_GLSL
#define UNLIT_GLSL
#include "common.glsl"

layout(push_constant) uniform Params { TonemapParams params; };
layout(binding = 29) uniform sampler2D luminance;
layout(binding = 37) uniform sampler2D unlit;

vec4 lit_part(ivec2 pixel, out vec3 plain) {
    plain = vec3(0.0);
    if (params.has_unlit != 0u) plain = texelFetch(unlit, pixel, 0).rgb;
    return texelFetch(luminance, pixel, 0) - vec4(plain, 0.0);
}
#endif
