#version 460
// Gives a job to each pair that classification left open, while there are any.
#define JOBS_ACCESS
#define TILE_WORK_ACCESS
#include "include/tickets.glsl"

void main() {
    uint tile = gl_GlobalInvocationID.y * view.tiles.x + gl_GlobalInvocationID.x;
    bool is_tile = all(lessThan(gl_GlobalInvocationID.xy, view.tiles));
    TileList list = tile_lists[is_tile ? tile : 0u];
    uint end = !is_tile || list.first == UNLISTED ? 0u : list.first + list.count;
    uvec4 tallied = uvec4(0u);
    for (uint pair = list.first; pair < end; ++pair) tallied = tally(tallied, pairs[pair].state);
    uint open = tallied.x;

    uint first = first_ticket(JOBS_WANTED, open), served = min(open, view.job_capacity - min(first, view.job_capacity));
    if (is_last_served(first, open, view.job_capacity)) {
        counters.jobs = first + served;
        dispatches.search = groups_for(first + served, 64u);
    }
    for (uint pair = list.first, job = first; job < first + served; ++pair) {
        if (pairs[pair].state != UNFILTERED) continue;
        jobs[job].pair = pair;
        jobs[job++].tile = tile;
    }
    count_settled(tallied);
    count_overflow(open - served);
    if (is_tile) {
        tile_works[tile].first_job = first;
        tile_works[tile].jobs = served;
    }
}
