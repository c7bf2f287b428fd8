// Reading the shadow mask:
//
//     TileList list = list_at(pixel);
//     for (uint i = 0; i < list.count; ++i) {
//         Pair pair = list_entry(list, i);
//         LightData light = lights[pair.light];
//         ... visibility_of(pair, light, receiver, pixel) ...
//     }
#ifndef MASK_GLSL
#define MASK_GLSL
#include "filter.glsl"
#include "lights.glsl"
#include "mask_format.glsl"

TileList list_of(uvec2 tile) { return tile_lists[tile.y * view.tiles.x + tile.x]; }

TileList list_at(ivec2 pixel) { return list_of(uvec2(pixel) / TILE); }

Pair list_entry(TileList list, uint index) {
    if (list.first != UNLISTED) return pairs[list.first + index];
    uint state = lights[index].first_face == NO_FACES ? LIT : UNFILTERED;
    return Pair(index, state, Bound(lights[index].only_face, lights[index].nearest));
}

// The share of the light that arrives, with its shadow strength applied.
float visibility_of(Pair pair, LightData light, Receiver receiver, ivec2 pixel) {
    float visibility = pair.state == DARK ? 0.0 : 1.0;
    if (pair.state < UNFILTERED) {
        uvec2 within = uvec2(pixel) % TILE;
        visibility = decode_visibility(uint(block_codes[(pair.state * TILE + within.y) * TILE + within.x]));
    } else if (pair.state == UNFILTERED) {
        if (receiver.receives && reaches(light, receiver.position, receiver.position)) {
            visibility = shadow_at(light, pair.bound, receiver, pixel, 4u).visibility;
        }
    }
    return receiver.receives ? mix(1.0, visibility, light.strength) : 1.0;
}
#endif
