// What the shadow passes hand to one another, and no reader of the mask needs.
#ifndef WORK_GLSL
#define WORK_GLSL
#include "common.glsl"

// How many blocks a workgroup of the filter fills.
const uint BLOCKS_PER_GROUP = 8u;

#ifndef TILES_ACCESS
#define TILES_ACCESS readonly
#endif
#ifndef OWNERS_ACCESS
#define OWNERS_ACCESS readonly
#endif
layout(binding = 9) TILES_ACCESS buffer Tiles { Tile tiles[]; };
layout(binding = 10) OWNERS_ACCESS buffer BlockOwners { BlockOwner block_owners[]; };
layout(binding = 11) buffer Counters { CounterData counters; };

// A macro, as only the shaders that use it enable subgroup operations.
#define COUNT_TAPS(own) { \
    uint all_taps = subgroupAdd(own); \
    if (subgroupElect()) atomicAdd(counters.taps[GROUP_INDEX % counters.taps.length()], all_taps); }
#endif
