#version 460
// Deferred lighting: the luminance of each pixel in cd/m², with alpha 1 where it shows a surface. It leaves the lights
// whose shadows are not in the mask to `overflow.comp`.
#include "include/point.glsl"
#include "include/team.glsl"

layout(push_constant) uniform Params { LightingParams params; };
layout(binding = 29, rgba32f) uniform writeonly image2D luminance;

void main() {
    Point points[MOST_PIXELS];
    vec3 totals[MOST_PIXELS];
    bool all_receive = true;
    FOR_OWN_PIXELS(row) {
        Point point = point_at(ivec2(gl_WorkGroupID.xy * TILE) + own_offset(row));
        points[row] = point;
        totals[row] = params.ambient * ambient_albedo(point.surface);
        if (params.emits != 0u) totals[row] += emission_at(min(point.pixel, ivec2(view.size) - 1));
        all_receive = all_receive && (point.receiver.receives || !point.receiver.exists);
    }
    TileList list = list_of(gl_WorkGroupID.xy);
    uint parts[MOST_PIXELS];
    FOR_OWN_PIXELS(row) parts[row] = part_at(list, points[row].pixel);
    for (uint i = 0u; i < (list.first == UNLISTED ? 0u : list.count); ++i) {
        Pair pair = pairs[list.first + i];
        bool adds_nothing = is_dark(pair.state) && all_receive && lights[pair.light].strength == 1.0;
        if (pair.state != UNFILTERED && !adds_nothing) {
            LightData light = lights[pair.light];
            float visibilities[MOST_PIXELS];
            FOR_OWN_PIXELS(row) visibilities[row] = stored_visibility(pair, points[row].pixel);
            if (pair.state == GRADED) {
                FOR_OWN_PIXELS(row) visibilities[row] = graded_visibility(pair, points[row].pixel, parts[row]);
            }
            FOR_OWN_PIXELS(row) {
                float visibility = strengthened(visibilities[row], light, points[row].receiver);
                totals[row] += light_from(light, visibility, points[row]);
            }
        }
    }
    FOR_OWN_PIXELS(row) {
        vec4 texel = points[row].receiver.exists ? vec4(min(totals[row], HUGE), 1.0) : vec4(params.ambient, 0.0);
        if (all(lessThan(points[row].pixel, view.size))) imageStore(luminance, points[row].pixel, texel);
    }
}
