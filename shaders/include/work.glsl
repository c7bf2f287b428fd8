// What the shadow passes hand to one another, and no reader of the mask needs.
#ifndef WORK_GLSL
#define WORK_GLSL
#include "mask_format.glsl"

// How many blocks a workgroup of the filter fills.
const uint BLOCKS_PER_GROUP = 8u;

// The verdict on a part that is empty, or beyond the light.
const uint UNREACHED = 0u;

// A pass that writes one of these says so before it includes this file.
#ifndef TILES_ACCESS
#define TILES_ACCESS readonly
#endif
#ifndef JOBS_ACCESS
#define JOBS_ACCESS readonly
#endif
layout(binding = 9) TILES_ACCESS buffer Tiles { Tile tiles[]; };
layout(binding = 10) JOBS_ACCESS buffer Jobs { Job jobs[]; };
// The job that each block of the mask is for.
layout(binding = 17) JOBS_ACCESS buffer BlockJobs { uint block_jobs[]; };
layout(binding = 11) buffer Counters { CounterData counters; };

bool is_empty(Part part) { return part.low.x > part.high.x; }

// Whether the pixels' centre taps decide, all on one face.
bool is_sharp(Bound bound) { return bound.nearest == 0.0 && bound.face != ANY_FACE; }

// A pair has a verdict only if all the parts that its light reaches have that one.
uint verdict_of(PartJob parts[PARTS]) {
    uint shared_verdict = UNREACHED;
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
        uint own = parts[i].verdict;
        if (own != UNREACHED) shared_verdict = shared_verdict == UNREACHED || own == shared_verdict ? own : UNFILTERED;
    }
    return shared_verdict;
}

// `within` counts the tile's pixels row by row.
bool is_member(uvec2 members, uint within) {
    return ((within < 32u ? members.x : members.y) >> within % 32u & 1u) != 0u;
}

// Macros, as only the shaders that use them enable subgroup operations.
#define COUNT_TAPS(own) { \
    uint all_taps = subgroupAdd(own); \
    if (subgroupElect()) atomicAdd(counters.taps[GROUP_INDEX % counters.taps.length()], all_taps); }

// Counts a pair by its state. If that is UNFILTERED, `ticket` becomes its number among those that `open` counts.
#define COUNT_PAIR(state, open, ticket) { \
    uvec3 own = uvec3(state == UNFILTERED, state == LIT, is_dark(state)), all = subgroupAdd(own); \
    ticket = 0u; \
    if (subgroupElect()) { \
        ticket = atomicAdd(open, all.x); \
        atomicAdd(counters.lit, all.y); \
        atomicAdd(counters.dark, all.z); \
    } \
    ticket = subgroupMax(ticket) + subgroupExclusiveAdd(own.x); }
#endif
