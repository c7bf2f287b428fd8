#version 460
// Turns the counts of pairs, jobs and blocks into the sizes of the dispatches that work on them.
#include "include/view.glsl"
#include "include/work.glsl"

layout(local_size_x = 1) in;
layout(binding = 14) writeonly buffer Dispatches { DispatchData dispatches; };

uvec3 groups_for(uint items, uint per_group) {
    uint groups = (items + per_group - 1u) / per_group;
    return uvec3(min(groups, GROUPS_PER_ROW), (groups + GROUPS_PER_ROW - 1u) / GROUPS_PER_ROW, 1u);
}

void main() {
    uint pairs = min(counters.pairs, view.pair_capacity), blocks = min(counters.blocks, view.block_capacity);
    uint jobs = min(counters.jobs, view.job_capacity);
    dispatches = DispatchData(groups_for(pairs, 64u), groups_for(jobs, 64u), groups_for(blocks, BLOCKS_PER_GROUP),
        groups_for(blocks, 64u / TILE));
}
