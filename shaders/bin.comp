#version 460
// Lists, for each tile, the lights that reach one of its parts. A workgroup first finds those that reach the box
// around its tiles.
#define LISTS_ACCESS writeonly
#define PAIRS_ACCESS writeonly
#include "include/lights.glsl"
#include "include/view.glsl"
#include "include/work.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
const uint GROUP = 64u;
// Lights without a range are left out of a tile while together they give less than this share of its light.
const float NEGLIGIBLE_SHARE = 0.009;

shared vec3 lows[GROUP], highs[GROUP];
// A bit for each light.
shared uint candidates[MAX_LIGHTS / 32u];

void find_candidates(vec3 low, vec3 high, uint words) {
    uint lane = gl_LocalInvocationIndex;
    lows[lane] = low;
    highs[lane] = high;
    for (uint word = lane; word < words; word += GROUP) candidates[word] = 0u;
    barrier();
    for (uint i = 0u; i < GROUP; ++i) {
        low = min(low, lows[i]);
        high = max(high, highs[i]);
    }
    for (uint light = lane; light < view.light_count && low.x <= high.x; light += GROUP) {
        if (reaches(lights[light], low, high)) atomicOr(candidates[light / 32u], 1u << light % 32u);
    }
    barrier();
}

// Roughly the illuminance that a light gives a part, and never 0.
float importance(LightData light, Part part) {
    vec3 offset = offset_to(light, 0.5 * (part.low + part.high)),
        size = (part.high - part.low) * float(light.sun_m == 0.0);
    vec3 gap = max(abs(offset) - 0.5 * size, 0.0);
    float distance_squared = max(dot(offset, offset) + 0.25 * dot(size, size), 1e-12);
    float facing = clamp(dot(offset, part.normal) * inversesqrt(distance_squared) + part.spread_normal, 0.05, 1.0);
    return max(luminance_of(light.intensity) * range_window(light, dot(gap, gap)) * facing / distance_squared, TINY);
}

// The least illuminance that a light gives any pixel of a part, shadows aside.
float least_illuminance(LightData light, Part part) {
    vec3 offset = offset_to(light, part.anchor);
    float size = light.sun_m > 0.0 ? 0.0 : distance(part.low, part.high), far = length(offset) + size;
    float facing = max((dot(offset, part.normal) - size) / max(far, TINY) - part.spread_normal, 0.0);
    float in_cone = float(light.cos_outer == -1.0);
    return luminance_of(light.intensity) * in_cone * range_window(light, square(far)) * facing / max(square(far), TINY);
}

// The most that a light without a range gives any pixel of a part; HUGE for any other light.
float most_illuminance(LightData light, Part part) {
    vec3 gap = max(max(part.low - light.position, light.position - part.high), 0.0);
    bool endless = light.range_m >= ENDLESS_M && light.sun_m == 0.0;
    return endless ? luminance_of(light.intensity) / max(dot(gap, gap), TINY) : HUGE;
}

// The errors of several lights partly cancel, so each one's taps fall with its share.
float effort_for(float share) { return view.effort * clamp(pow(share, 0.75), 0.08, 1.0); }

struct Tally {
    uint count;
    float importance[PARTS];
    // At least this much light arrives on each part.
    float illuminance[PARTS];
    // For each of four cuts, how many lights are below it, and the most that they give together.
    uvec4 count_below;
    vec4 light_below;
};

Tally no_tally() {
    Tally tally;
    tally.count = 0u;
    tally.count_below = uvec4(0u);
    tally.light_below = vec4(0.0);
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) tally.importance[i] = tally.illuminance[i] = 0.0;
    return tally;
}

// Tallies the tile's lights that are not below `cut`, and lists those that fit from `first` on. Shares are of `all`.
Tally list_lights(uint index, Tile tile, uint words, uint first, Tally all, float cut, vec4 trial_cuts) {
    Tally tally = no_tally();
    for (uint word = 0u; word < words; ++word) {
        for (uint bits = candidates[word]; bits != 0u; bits &= bits - 1u) {
            uint at = 32u * word + findLSB(bits), pair = first + tally.count, reached = 0u;
            LightData light = lights[at];
            float most = 0.0, share = 0.0;
            [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
                Part part = tile.parts[i];
                if (is_empty(part) || !reaches(light, part.low, part.high)) continue;
                reached |= 1u << i;
                float own = importance(light, part);
                tally.importance[i] += own;
                share = max(share, own / max(all.importance[i], TINY));
                if (view.has_endless_lights != 0u) {
                    most = max(most, most_illuminance(light, part));
                    tally.illuminance[i] += least_illuminance(light, part);
                }
            }
            if (reached == 0u || most < cut) continue;
            tally.count_below += uvec4(lessThan(vec4(most), trial_cuts));
            tally.light_below += mix(vec4(0.0), vec4(most), lessThan(vec4(most), trial_cuts));
            if (pair < view.pair_capacity) {
                pairs[pair].light = at;
                pairs[pair].state = index << PARTS | reached;
                pairs[pair].bound.effort = effort_for(share);
            }
            tally.count += 1u;
        }
    }
    return tally;
}

void main() {
    uvec2 position = min(gl_GlobalInvocationID.xy, view.tiles - 1u);
    uint index = position.y * view.tiles.x + position.x, words = (view.light_count + 31u) / 32u;
    Tile tile = tiles[index];
    vec3 low = vec3(HUGE), high = vec3(-HUGE);
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
        low = min(low, tile.parts[i].low);
        high = max(high, tile.parts[i].high);
    }
    find_candidates(low, high, words);
    if (position != gl_GlobalInvocationID.xy) return;

    if (low.x > high.x) words = 0u;
    Tally all = list_lights(index, tile, words, view.pair_capacity, no_tally(), 0.0, vec4(0.0));
    float illuminance = all.illuminance[0];
    [[unroll]] for (uint i = 1u; i < PARTS; ++i) {
        if (!is_empty(tile.parts[i])) illuminance = min(illuminance, all.illuminance[i]);
    }
    TileList list = TileList(0u, all.count, 0.0);
    float cut = 0.0, negligible = NEGLIGIBLE_SHARE * illuminance;
    if (negligible > 0.0) {
        vec4 cuts = negligible / vec4(512.0, 64.0, 12.0, 2.0);
        Tally trial = list_lights(index, tile, words, view.pair_capacity, all, 0.0, cuts);
        for (int i = 0; i < 4 && trial.light_below[i] <= negligible; ++i) {
            cut = cuts[i];
            list.count = all.count - trial.count_below[i];
        }
    }
    if (list.count > 0u) {
        // Once the pairs are full the counter rests, so that it cannot wrap.
        list.first = counters.pairs < view.pair_capacity ? atomicAdd(counters.pairs, list.count) : view.pair_capacity;
        list_lights(index, tile, words, list.first, all, cut, vec4(0.0));
        if (list.first + list.count > view.pair_capacity) {
            atomicAdd(counters.unlisted, list.count);
            // The lights share the taps that eight would get.
            list = TileList(UNLISTED, view.light_count, effort_for(8.0 / float(list.count)));
        }
    }
    tile_lists[index] = list;
}
