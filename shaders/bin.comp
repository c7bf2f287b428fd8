#version 460
// Counts, for each tile, the lights that reach one of its parts, and adds up their importance. `lists.comp` then lists
// them.
#define LISTS_ACCESS writeonly
#define TILE_WORK_ACCESS writeonly
#define WANTED_ACCESS
#include "include/binning.glsl"

layout(local_size_x = SQUARE, local_size_y = SQUARE) in;

// Lights without a range are left out of a tile while together they give less than this share of its light.
const float NEGLIGIBLE_SHARE = 0.009;
// The cuts that are tried, as parts of that negligible light: the first suits many faint lights, and the last a few.
const vec4 TRIAL_CUTS = 1.0 / vec4(512.0, 64.0, 12.0, 2.0);

// The least illuminance that a light gives any pixel of a part, shadows aside.
float least_illuminance(LightData light, Part part) {
    vec3 offset = offset_to(light, part.anchor);
    float size = light.sun_m > 0.0 ? 0.0 : distance(part.low, part.high), far = length(offset) + size;
    float facing = max((dot(offset, part.normal) - size) / max(far, TINY) - part.spread_normal, 0.0);
    float in_cone = float(light.cos_outer == -1.0);
    return luminance_of(light.intensity) * in_cone * range_window(light, square(far)) * facing / max(square(far), TINY);
}

// The highest cut below which the lights together give no more than `negligible`. Takes them off `count`.
float choose_cut(Tile tile, uint words, float negligible, inout uint count) {
    vec4 cuts = negligible * TRIAL_CUTS, light_below = vec4(0.0);
    uvec4 count_above = uvec4(0u);
    FOR_CANDIDATES(light, words) {
        Arrival arrival = arrival_of(lights[light], tile);
        if (arrival.reached == 0u) continue;
        count_above += uvec4(greaterThanEqual(vec4(arrival.most), cuts));
        light_below += mix(vec4(0.0), vec4(arrival.most), lessThan(vec4(arrival.most), cuts));
    }
    float cut = 0.0;
    for (int i = 0; i < 4 && light_below[i] <= negligible; ++i) {
        cut = cuts[i];
        count = count_above[i];
    }
    return cut;
}

void main() {
    uvec2 position = min(gl_GlobalInvocationID.xy, view.tiles - 1u);
    uint index = position.y * view.tiles.x + position.x;
    Tile tile = tiles[index];
    uint words = find_candidates(tile), count = 0u;
    if (position != gl_GlobalInvocationID.xy) return;

    // At least `illuminance` arrives on each part.
    vec3 importance = vec3(0.0), illuminance = vec3(0.0);
    FOR_CANDIDATES(at, words) {
        LightData light = lights[at];
        Arrival arrival = arrival_of(light, tile);
        count += uint(arrival.reached != 0u);
        importance += arrival.importance;
        [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
            bool counts = view.has_endless_lights != 0u && (arrival.reached & 1u << i) != 0u;
            if (counts) illuminance[i] += least_illuminance(light, tile.parts[i]);
        }
    }
    float dimmest = illuminance[0];
    [[unroll]] for (uint i = 1u; i < PARTS; ++i) if (!is_empty(tile.parts[i])) dimmest = min(dimmest, illuminance[i]);
    float cut = 0.0;
    if (dimmest > 0.0) cut = choose_cut(tile, words, NEGLIGIBLE_SHARE * dimmest, count);
    tile_lists[index].count = count;
    tile_works[index] = TileWork(importance, cut, 0u, 0u);
    atomicAdd(wanted[square_of(position)].counts[PAIRS_WANTED], count);
}
