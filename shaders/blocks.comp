#version 460
// Gives a block of the mask to each job that the search left open, while there are any.
#define JOBS_ACCESS
#define PAIRS_ACCESS
#include "include/tickets.glsl"

void main() {
    uint tile = gl_GlobalInvocationID.y * view.tiles.x + gl_GlobalInvocationID.x;
    TileWork work = TileWork(vec3(0.0), 0.0, 0u, 0u);
    if (all(lessThan(gl_GlobalInvocationID.xy, view.tiles))) work = tile_works[tile];
    uvec4 tallied = uvec4(0u);
    for (uint job = work.first_job; job < work.first_job + work.jobs; ++job) {
        tallied = tally(tallied, pairs[jobs[job].pair].state);
    }
    uint open = tallied.x;

    uint first = first_ticket(BLOCKS_WANTED, open);
    uint served = min(open, view.block_capacity - min(first, view.block_capacity));
    if (is_last_served(first, open, view.block_capacity)) {
        counters.blocks = first + served;
        dispatches.penumbra = groups_for(first + served, BLOCKS_PER_GROUP);
        dispatches.smoothing = groups_for(first + served, 64u / WORDS_PER_LINE);
    }
    for (uint job = work.first_job, block = first; block < first + served; ++job) {
        uint pair = jobs[job].pair;
        if (pairs[pair].state != UNFILTERED) continue;
        pairs[pair].state = block;
        block_jobs[block++] = job;
    }
    count_settled(tallied);
    count_overflow(open - served);
}
