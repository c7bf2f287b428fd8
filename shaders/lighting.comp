#version 460
// Deferred lighting: the luminance of each pixel in cd/m², with alpha 1 where it shows a surface.
#include "include/gbuffer.glsl"
#include "include/mask.glsl"

// Each invocation lights this many pixels, which share its reads of the lights.
const uint PIXELS = 2u;

layout(local_size_x = TILE, local_size_y = TILE / PIXELS) in;
layout(push_constant) uniform Params { LightingParams params; };
layout(binding = 29, rgba32f) uniform writeonly image2D luminance;

struct Point {
    ivec2 pixel;
    Receiver receiver;
    Surface surface;
    vec3 to_eye;
    vec3 total;
};

Point point_at(uint row) {
    ivec2 pixel = ivec2(gl_WorkGroupID.xy * TILE + gl_LocalInvocationID.xy * uvec2(1u, PIXELS) + uvec2(0u, row));
    Receiver receiver = receiver_at(pixel);
    Surface surface = surface_at(min(pixel, ivec2(view.size) - 1));
    vec3 unlit = surface.emission + params.ambient * ambient_albedo(surface);
    return Point(pixel, receiver, surface, normalize(toward_eye(receiver.position)), unlit);
}

vec3 light_from(LightData light, float visibility, Point point) {
    vec3 to_light;
    float arriving = attenuation(light, point.receiver.position, to_light) * visibility;
    return arriving > 0.0 ? light.intensity * arriving * reflected(point.surface, point.to_eye, to_light) : vec3(0.0);
}

void store(Point point) {
    vec4 texel = point.receiver.exists ? vec4(min(point.total, HUGE), 1.0) : vec4(params.ambient, 0.0);
    if (all(lessThan(point.pixel, view.size))) imageStore(luminance, point.pixel, texel);
}

// Returns false, having stored nothing, if some of the tile's shadows did not fit in the mask.
bool light_from_mask(TileList list) {
    Point points[PIXELS];
    [[unroll]] for (uint row = 0u; row < PIXELS; ++row) points[row] = point_at(row);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = pairs[list.first + i];
        if (pair.state == UNFILTERED) return false;
        LightData light = lights[pair.light];
        [[unroll]] for (uint row = 0u; row < PIXELS; ++row) {
            float visibility = strengthened(stored_visibility(pair, points[row].pixel), light, points[row].receiver);
            points[row].total += light_from(light, visibility, points[row]);
        }
    }
    [[unroll]] for (uint row = 0u; row < PIXELS; ++row) store(points[row]);
    return true;
}

void main() {
    TileList list = list_of(gl_WorkGroupID.xy);
    if (list.first != UNLISTED && light_from_mask(list)) return;
    [[dont_unroll]] for (uint row = 0u; row < PIXELS; ++row) {
        Point point = point_at(row);
        for (uint i = 0u; i < list.count; ++i) {
            Pair pair = list_entry(list, i);
            LightData light = lights[pair.light];
            point.total += light_from(light, visibility_of(pair, light, point.receiver, point.pixel), point);
        }
        store(point);
    }
}
