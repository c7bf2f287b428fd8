#version 460
// Deferred lighting: the luminance of each pixel in cd/m², with alpha 1 where it shows a surface.
#include "include/gbuffer.glsl"
#include "include/mask.glsl"
#include "include/team.glsl"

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
    ivec2 pixel = ivec2(gl_WorkGroupID.xy * TILE) + own_offset(row), inside = min(pixel, ivec2(view.size) - 1);
    Receiver receiver = receiver_at(pixel);
    Surface surface = surface_at(inside);
    vec3 unlit = params.ambient * ambient_albedo(surface);
    if (params.emits != 0u) unlit += emission_at(inside);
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
    Point points[MOST_PIXELS];
    FOR_OWN_PIXELS(row) points[row] = point_at(row);
    bool all_receive = true;
    FOR_OWN_PIXELS(row) all_receive = all_receive && (points[row].receiver.receives || !points[row].receiver.exists);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = pairs[list.first + i];
        if (pair.state == UNFILTERED) return false;
        if (!(is_dark(pair.state) && all_receive && lights[pair.light].strength == 1.0)) {
            LightData light = lights[pair.light];
            FOR_OWN_PIXELS(row) {
                Point point = points[row];
                float visibility = strengthened(stored_visibility(pair, point.pixel), light, point.receiver);
                points[row].total += light_from(light, visibility, point);
            }
        }
    }
    FOR_OWN_PIXELS(row) store(points[row]);
    return true;
}

void main() {
    TileList list = list_of(gl_WorkGroupID.xy);
    if (list.first != UNLISTED && light_from_mask(list)) return;
    [[dont_unroll]] for (uint row = 0u; row < own_pixels(); ++row) {
        Point point = point_at(row);
        for (uint i = 0u; i < list.count; ++i) {
            Pair pair = list_entry(list, i);
            LightData light = lights[pair.light];
            point.total += light_from(light, visibility_of(pair, light, point.receiver, point.pixel), point);
        }
        store(point);
    }
}
