#version 460
// Lists, for each tile, the lights that reach its box. A workgroup first finds those that reach any of its tiles.
#define LISTS_ACCESS writeonly
#define PAIRS_ACCESS writeonly
#include "include/lights.glsl"
#include "include/mask_format.glsl"
#include "include/view.glsl"
#include "include/work.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
const uint GROUP = 64u;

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

// Counts the tile's lights, and lists those that fit from `first` on.
uint list_lights(uint tile, vec3 low, vec3 high, uint words, uint first) {
    uint count = 0u;
    for (uint word = 0u; word < words; ++word) {
        for (uint bits = candidates[word]; bits != 0u; bits &= bits - 1u) {
            uint light = 32u * word + findLSB(bits);
            if (!reaches(lights[light], low, high)) continue;
            if (first + count < view.pair_capacity) {
                pairs[first + count].light = light;
                pairs[first + count].state = tile;
            }
            ++count;
        }
    }
    return count;
}

void main() {
    uvec2 position = min(gl_GlobalInvocationID.xy, view.tiles - 1u);
    uint tile = position.y * view.tiles.x + position.x, words = (view.light_count + 31u) / 32u;
    vec3 low = tiles[tile].low, high = tiles[tile].high;
    find_candidates(low, high, words);
    if (position != gl_GlobalInvocationID.xy) return;

    TileList list = TileList(0u, low.x <= high.x ? list_lights(tile, low, high, words, view.pair_capacity) : 0u);
    if (list.count > 0u) {
        // Once the pairs are full the counter rests, so that it cannot wrap.
        list.first = counters.pairs < view.pair_capacity ? atomicAdd(counters.pairs, list.count) : view.pair_capacity;
        list_lights(tile, low, high, words, list.first);
        if (list.first + list.count > view.pair_capacity) {
            atomicAdd(counters.unlisted, list.count);
            list = TileList(UNLISTED, view.light_count);
        }
    }
    tile_lists[tile] = list;
}
