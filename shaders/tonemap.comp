#version 460
// Scene luminance in, sRGB codes out.
#include "include/srgb.glsl"
#include "include/unlit.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 30) readonly buffer Exposure { float exposure; };
layout(binding = 31, rgba8) uniform writeonly image2D display;

// Keeps hue and saturation up to a knee, then compresses the peak and fades towards white [Khronos PBR Neutral].
vec3 tone_map(vec3 color) {
    const float FRESNEL = 0.04, KNEE = 0.8 - FRESNEL, DESATURATION = 0.15;
    float darkest = -greatest(-color);
    color -= darkest < 2.0 * FRESNEL ? darkest - square(darkest) / (4.0 * FRESNEL) : FRESNEL;
    float peak = max(greatest(color), KNEE);
    float compressed = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(display)))) return;
    vec3 plain;
    vec3 exposed = clamp(lit_part(pixel, plain).rgb * exposure, 0.0, 1e6);
    imageStore(display, pixel, vec4(srgb_from_linear(tone_map(exposed) + plain), 1.0));
}
