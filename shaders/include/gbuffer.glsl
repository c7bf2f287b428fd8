// How a surface is kept in the G-buffer.
#ifndef GBUFFER_GLSL
#define GBUFFER_GLSL
#include "brdf.glsl"

struct PackedSurface {
    // Half floats, so that a vertex colour above 1 survives.
    vec4 color_occlusion;
    vec4 normal_roughness_metallic;
    // Half floats with a shared exponent, for emitters brighter than 65,504 cd/m².
    vec4 emission;
};

PackedSurface pack_surface(Surface surface) {
    float exponent = ceil(log2(max(greatest(surface.emission) / 32768.0, 1.0)));
    return PackedSurface(
        vec4(clamp(surface.base_color, 0.0, 65504.0), surface.occlusion),
        vec4(encode_direction(surface.normal), surface.roughness, surface.metallic),
        vec4(surface.emission * exp2(-exponent), exponent));
}

layout(binding = 26) uniform sampler2D color_image;
layout(binding = 27) uniform sampler2D normal_image;
layout(binding = 28) uniform sampler2D emission_image;

// Without its emission.
Surface surface_at(ivec2 pixel) {
    vec4 color = texelFetch(color_image, pixel, 0);
    vec4 normal = texelFetch(normal_image, pixel, 0);
    return Surface(color.rgb, decode_direction(normal.xy), normal.z, normal.w, color.a, vec3(0.0));
}

vec3 emission_at(ivec2 pixel) {
    vec4 emission = texelFetch(emission_image, pixel, 0);
    return emission.rgb * exp2(emission.a);
}
#endif
