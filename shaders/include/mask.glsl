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

layout(binding = 8) readonly buffer Blocks { uint block_words[]; };

TileList list_of(uvec2 tile) { return tile_lists[tile.y * view.tiles.x + tile.x]; }

TileList list_at(ivec2 pixel) { return list_of(uvec2(pixel) / TILE); }

// For a point that is not in the mask.
TileList every_light() { return TileList(UNLISTED, view.light_count, view.effort, uvec2[](uvec2(0u), uvec2(0u))); }

// The shadow at any point, from the atlas. It has more taps than the mask's, as nothing will smooth it.
float filter_directly(LightData light, Bound bound, Receiver receiver, ivec2 pixel) {
    bound.effort *= 4.0;
    return shadow_at(light, bound, receiver, spiral_of(pixel)).visibility;
}

Pair list_entry(TileList list, uint index) {
    bool listed = list.first != UNLISTED;
    Pair pair = pairs[listed ? list.first + index : 0u];
    pair.light = listed ? pair.light : index;
    LightData light = lights[pair.light];
    pair.state = listed ? pair.state : has_faces(light) ? UNFILTERED : light.first_face == WALLED_OFF ? DARK : LIT;
    pair.effort = listed ? pair.effort : list.effort;
    pair.nearest = listed ? pair.nearest : vec3(light.nearest);
    pair.findings = listed ? pair.findings : light.only_face;
    return pair;
}

// The part of its tile that a pixel is in.
uint part_at(TileList list, ivec2 pixel) {
    uint within = uint(pixel.y) % TILE * TILE + uint(pixel.x) % TILE;
    return is_member(list.later_parts[0], within) ? 1u : is_member(list.later_parts[1], within) ? 2u : 0u;
}

float graded_visibility(Pair pair, ivec2 pixel, uint part) {
    vec4 corners = decode_corners(part == 0u ? pair.nearest.x : part == 1u ? pair.nearest.y : pair.nearest.z);
    vec2 across = vec2(pixel & int(TILE - 1u)) * (1.0 / float(TILE - 1u));
    vec2 rows = mix(corners.xz, corners.yw, across.x);
    return mix(rows.x, rows.y, across.y);
}

// For a pair that is neither UNFILTERED nor GRADED.
float stored_visibility(Pair pair, ivec2 pixel) {
    if (!has_block(pair.state)) return float(pair.state == LIT);
    uvec2 within = uvec2(pixel) % TILE;
    return decode_visibility(block_words[word_of(pair.state, within)] >> 16u * (within.y & 1u) & 0xFFFFu);
}

float strengthened(float visibility, LightData light, Receiver receiver) {
    return receiver.receives ? mix(1.0, visibility, light.strength) : 1.0;
}

// The share of the light that arrives, with its shadow strength applied.
float visibility_of(Pair pair, LightData light, Receiver receiver, ivec2 pixel) {
    float visibility = stored_visibility(pair, pixel);
    if (pair.state == GRADED) visibility = graded_visibility(pair, pixel, part_at(list_at(pixel), pixel));
    if (pair.state == UNFILTERED) {
        if (receiver.receives && reaches(light, receiver.position, receiver.position)) {
            visibility = filter_directly(light, whole_bound(pair), receiver, pixel);
        }
    }
    return strengthened(visibility, light, receiver);
}
#endif
