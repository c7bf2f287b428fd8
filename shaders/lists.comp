#version 460
// Gives each tile its run of pairs, and lists there the lights that `bin.comp` counted.
#define LISTS_ACCESS
#define PAIRS_ACCESS
#include "include/binning.glsl"
#include "include/tickets.glsl"

// The errors of several lights partly cancel, so each one's taps fall with its share.
float effort_for(float share) { return view.effort * clamp(pow(share, 0.75), 0.08, 1.0); }

// The errors of faint lights cancel only among many. So none is faint in a list of the first length, and the full share
// applies from the second. Fitted on a furnished flat and on halls.
const float FEW_LIGHTS = 12.0, MANY_LIGHTS = 48.0;

// The lights of a tile whose list does not fit share the taps that this many would get.
const float UNLISTED_LIGHTS = 8.0;

// Fills the list's pairs. This shader may round differently from the one that counted them, and so find more or fewer
// lights at the very rim of their reach. Pairs that are left over reach no part. If there are too few, so do all, and
// the result is false.
bool list_lights(uint index, Tile tile, uint words, inout TileList list) {
    TileWork work = tile_works[index];
    float crowding = clamp((float(list.count) - FEW_LIGHTS) / (MANY_LIGHTS - FEW_LIGHTS), 0.0, 1.0);
    uint pair = list.first, end = list.first + list.count;
    FOR_CANDIDATES(light, words) {
        Arrival arrival = arrival_of(lights[light], tile);
        if (arrival.reached == 0u || arrival.most < work.cut) continue;
        if (pair < end) {
            pairs[pair].light = light;
            pairs[pair].state = index << PARTS | arrival.reached;
            float share = greatest(arrival.importance / max(work.importance, TINY));
            bool is_faint = share < view.faint_share * crowding && has_faces(lights[light]);
            pairs[pair].effort = is_faint ? 0.0 : effort_for(share);
        }
        ++pair;
    }
    for (uint spare = pair <= end ? pair : list.first; spare < end; ++spare) {
        pairs[spare] = Pair(0u, 0u, 1.0, vec3(0.0), 0u);
    }
    list.count = pair - list.first;
    return pair <= end;
}

void main() {
    uvec2 position = min(gl_GlobalInvocationID.xy, view.tiles - 1u);
    uint index = position.y * view.tiles.x + position.x;
    bool is_tile = position == gl_GlobalInvocationID.xy;
    Tile tile = tiles[index];
    uint words = find_candidates(tile), count = is_tile ? tile_lists[index].count : 0u;
    uvec2 later_parts[2] = uvec2[](tile.parts[1].members, tile.parts[2].members);
    TileList list = TileList(first_ticket(PAIRS_WANTED, count), count, 0.0, later_parts);
    bool fits = list.first + count <= view.pair_capacity;
    if (is_last_served(list.first, count, view.pair_capacity)) {
        uint served = list.first + (fits ? count : 0u);
        counters.pairs = served;
        dispatches.classify = groups_for(served, 64u);
    }
    if (count == 0u) {
        list.first = 0u;
    } else if (!(fits && list_lights(index, tile, words, list))) {
        count_overflow(count);
        list = TileList(UNLISTED, view.light_count, effort_for(UNLISTED_LIGHTS / float(count)), later_parts);
    }
    if (is_tile) tile_lists[index] = list;
}
