// How the shadow mask is stored. Each tile has a list of pairs, one for each light that reaches it. A pair is wholly
// lit, wholly dark, graded, or has a block of 16-bit codes, one for each pixel. A block is stored column by column, two
// codes to a word, the upper pixel's in the low half.
#ifndef MASK_FORMAT_GLSL
#define MASK_FORMAT_GLSL
#include "common.glsl"

// A pass that writes one of these says so before it includes this file.
#ifndef LISTS_ACCESS
#define LISTS_ACCESS readonly
#endif
#ifndef PAIRS_ACCESS
#define PAIRS_ACCESS readonly
#endif
layout(binding = 6) LISTS_ACCESS buffer TileLists { TileList tile_lists[]; };
layout(binding = 7) PAIRS_ACCESS buffer Pairs { Pair pairs[]; };

// `Part::traits`: whether a pixel is on a facet of a smooth surface, and whether one receives no shadows.
const uint HAS_FACETS = 1u, HAS_UNSHADOWED = 2u;

const uint LIT = 0xFFFFFFFFu;
const uint DARK = 0xFFFFFFFEu;
// Dark, because the tile faces away.
const uint AVERTED = 0xFFFFFFFDu;
// There was no room for a block, so the reader filters for itself.
const uint UNFILTERED = 0xFFFFFFFCu;
// The light is faint in the tile, so each part has only its visibility at the tile's four corners, to blend between.
const uint GRADED = 0xFFFFFFFBu;
// `TileList::first` when there was no room for the list, so the reader tries every light.
const uint UNLISTED = 0xFFFFFFFFu;

// A face's number or a verdict takes this many bits of `Pair::findings`.
const uint FINDING_BITS = 3u, FINDING_MASK = (1u << FINDING_BITS) - 1u;

// The bound that holds for every pixel of the pair's tile.
Bound whole_bound(Pair pair) {
    return Bound(pair.findings & FINDING_MASK, greatest(pair.nearest), vec2(0.0), pair.effort);
}

// The word that holds a pixel's code. `within` is the pixel's place in its tile.
uint word_of(uint block, uvec2 within) { return ((block * TILE + within.x) * TILE + within.y) / 2u; }

bool has_block(uint state) { return state < GRADED; }

// `within` counts the tile's pixels row by row.
bool is_member(uvec2 members, uint within) {
    return ((within < 32u ? members.x : members.y) >> within % 32u & 1u) != 0u;
}

// A part's corners have 6 bits each, row by row, in a whole number that a float holds exactly.
const uvec4 CORNER_SHIFTS = uvec4(0u, 6u, 12u, 18u);
const uint CORNER_STEPS = 63u;

float encode_corners(vec4 visibilities) {
    uvec4 codes = uvec4(visibilities * float(CORNER_STEPS) + 0.5) << CORNER_SHIFTS;
    return float(codes.x | codes.y | codes.z | codes.w);
}

vec4 decode_corners(float code) {
    return vec4(ivec4(int(code)) >> CORNER_SHIFTS & int(CORNER_STEPS)) * (1.0 / float(CORNER_STEPS));
}

bool is_dark(uint state) { return state == DARK || state == AVERTED; }

// A code has, from its lowest bit: two bits of smoothing width along x and two along y, a bit for a pixel that is
// in neither light nor shadow and so is not smoothed, and the visibility.
const uint WIDTH_UNKNOWN = 0u;
const uint WIDTH_1 = 1u;
const uint WIDTH_3 = 2u;
const uint WIDTH_5 = 3u;
const uint CODE_UNUSED = 16u;
const float CODE_STEPS = 2047.0;

uint encode_visibility(float visibility) { return rounded(visibility * CODE_STEPS) << 5; }
float decode_visibility(uint code) { return float(int(code >> 5)) * (1.0 / CODE_STEPS); }

// The code of each pixel of a pair that has no block.
uint code_of(uint state) { return state <= AVERTED ? CODE_UNUSED : encode_visibility(float(state == LIT)); }
#endif
