#version 460
// Deferred lighting: the luminance of each pixel in cd/m², with alpha 1 where it shows a surface.
#include "include/gbuffer.glsl"
#include "include/mask.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant) uniform Params { LightingParams params; };
layout(binding = 29, rgba32f) uniform writeonly image2D luminance;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    Receiver receiver = receiver_at(pixel);
    Surface surface = surface_at(pixel);
    vec3 to_eye = normalize(toward_eye(receiver.position));
    vec3 total = surface.emission + params.ambient * ambient_albedo(surface);
    TileList list = list_of(gl_WorkGroupID.xy);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        LightData light = lights[pair.light];
        vec3 to_light;
        float arriving = attenuation(light, receiver.position, to_light) * visibility_of(pair, light, receiver, pixel);
        if (arriving > 0.0) total += light.intensity * arriving * reflected(surface, to_eye, to_light);
    }
    imageStore(luminance, pixel, receiver.exists ? vec4(min(total, HUGE), 1.0) : vec4(params.ambient, 0.0));
}
