#version 460
// Adds the surroundings to the luminance: reflected by each surface, and seen where there is none.
#include "include/environment.glsl"
#include "include/gbuffer.glsl"
#include "include/view.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 29, rgba32f) uniform image2D luminance;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    Receiver receiver = receiver_at(pixel);
    vec3 to_eye = toward_eye(receiver.position), added;
    // At a tiny near plane the squared length could round to 0.
    to_eye = normalize(to_eye / greatest(abs(to_eye)));
    if (receiver.exists) added = environment_reflected(surface_at(pixel), to_eye);
    else added = environment_at(equirectangular(-to_eye), environment.backdrop);
    vec4 before = imageLoad(luminance, pixel);
    imageStore(luminance, pixel, vec4(min(before.rgb + added, HUGE), before.a));
}
