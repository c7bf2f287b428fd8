// What the shadow passes hand to one another, and no reader of the mask needs.
#ifndef WORK_GLSL
#define WORK_GLSL
#include "mask_format.glsl"
#include "view.glsl"

// How many blocks a workgroup of the filter fills.
const uint BLOCKS_PER_GROUP = 8u;

// A row or a column of a block has two codes to a word.
const uint WORDS_PER_LINE = TILE / 2u;

// The verdict on a part that is empty, or beyond the light.
const uint UNREACHED = 0u;

// A pass that writes one of these says so before it includes this file.
#ifndef TILES_ACCESS
#define TILES_ACCESS readonly
#endif
#ifndef TILE_WORK_ACCESS
#define TILE_WORK_ACCESS readonly
#endif
#ifndef WANTED_ACCESS
#define WANTED_ACCESS readonly
#endif
#ifndef JOBS_ACCESS
#define JOBS_ACCESS readonly
#endif
layout(binding = 9) TILES_ACCESS buffer Tiles { Tile tiles[]; };
layout(binding = 10) JOBS_ACCESS buffer Jobs { Job jobs[]; };
// The job that each block of the mask is for.
layout(binding = 17) JOBS_ACCESS buffer BlockJobs { uint block_jobs[]; };
layout(binding = 11) buffer Counters { CounterData counters; };
layout(binding = 46) TILE_WORK_ACCESS buffer TileWorks { TileWork tile_works[]; };
layout(binding = 47) WANTED_ACCESS buffer WantedBySquare { Wanted wanted[]; };

// Indices into `Wanted::counts`.
const uint PAIRS_WANTED = 0u, JOBS_WANTED = 1u, BLOCKS_WANTED = 2u;

uint square_of(uvec2 tile) { return tile.y / SQUARE * ((view.tiles.x + SQUARE - 1u) / SQUARE) + tile.x / SQUARE; }

uint square_of(uint tile) { return square_of(uvec2(tile_origin(tile)) / TILE); }

// Above the whole tile's face, `Pair::findings` has each part's face and verdict. A negated verdict is from 0 to 4.
uint pack_finding(uint part, uint face, uint verdict) {
    return (face | -verdict << FINDING_BITS) << FINDING_BITS * (1u + 2u * part);
}

uint verdict_in(uint findings, uint part) { return -(findings >> FINDING_BITS * (2u + 2u * part) & FINDING_MASK); }

uint face_in(uint findings, uint part) { return findings >> FINDING_BITS * (1u + 2u * part) & FINDING_MASK; }

// What classification and the search have found for one part of a job.
Bound bound_of(uint job, uint part) {
    uint pair = jobs[job].pair, face = face_in(pairs[pair].findings, part);
    return Bound(face, pairs[pair].nearest[part], jobs[job].layers[part], pairs[pair].effort);
}

uint first_member(uvec2 members) { return members.x != 0u ? findLSB(members.x) : 32u + findLSB(members.y); }

bool is_empty(Part part) { return part.low.x > part.high.x; }

// Whether the pixels' centre taps decide, all on one face.
bool is_sharp(Bound bound) { return bound.nearest == 0.0 && bound.face != ANY_FACE; }

// A pair has a verdict only if all the parts that its light reaches have that one.
uint joint_verdict(uint so_far, uint next) {
    return next == UNREACHED ? so_far : so_far == UNREACHED || next == so_far ? next : UNFILTERED;
}

// A macro, as only a compute shader has a workgroup's index.
#define COUNT_TAPS(own) atomicAdd(counters.taps[GROUP_INDEX % counters.taps.length()], own)
#endif
