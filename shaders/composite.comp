#version 460
// Lays the blended surfaces over the opaque ones, and keeps apart what unlit ones add, which is not to be exposed.
#include "include/gbuffer.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant) uniform Params { CompositeParams params; };
layout(binding = 29, rgba32f) uniform image2D luminance;
layout(binding = 37, rgba16f) uniform image2D unlit;
layout(binding = 38) uniform sampler2D blended_lit;
layout(binding = 39) uniform sampler2D optical_depth;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(luminance)))) return;
    vec4 lit = imageLoad(luminance, pixel);
    vec3 plain = vec3(0.0);
    Surface surface = surface_at(pixel);
    if (lit.a > 0.0 && is_unlit(surface)) {
        plain = min(surface.base_color, 1.0);
        lit.rgb = vec3(0.0);
    }
    if (params.blended != 0u) {
        vec3 through = exp(-texelFetch(optical_depth, pixel, 0).rgb);
        lit.rgb = min(lit.rgb * through + texelFetch(blended_lit, pixel, 0).rgb, HUGE);
        lit.a = mix(1.0, lit.a, luminance_of(through));
        plain = plain * through + imageLoad(unlit, pixel).rgb;
    }
    // Rounded as it will be stored, so that `lit_part` takes away exactly what is added.
    plain = vec3(unpackHalf2x16(packHalf2x16(plain.rg)), unpackHalf2x16(packHalf2x16(plain.bb)).x);
    imageStore(unlit, pixel, vec4(plain, 1.0));
    imageStore(luminance, pixel, vec4(lit.rgb + plain, lit.a));
}
