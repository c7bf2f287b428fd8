// Handing out pairs, jobs or blocks, of which there may be too few. Each tile's follow those of the tiles before it,
// square by square. The order never depends on which workgroup ran first, so the same tiles go short in every run.
#ifndef TICKETS_GLSL
#define TICKETS_GLSL
#include "work.glsl"

layout(local_size_x = SQUARE, local_size_y = SQUARE) in;
layout(binding = 14) writeonly buffer Dispatches { DispatchData dispatches; };

// Sums stop here, which is above any capacity and leaves room to add two more such numbers.
const uint MOST_TICKETS = 1u << 30;

// For each invocation, its share of what the earlier squares want, and what its own tile wants.
shared uvec2 ticket_counts[SQUARE * SQUARE];

// The first of the `count` tickets of this invocation's tile. Every invocation of the workgroup must call it.
uint first_ticket(uint kind, uint count) {
    uint lane = gl_LocalInvocationIndex, earlier = 0u, first = 0u;
    for (uint square = lane; square < square_of(gl_GlobalInvocationID.xy); square += SQUARE * SQUARE) {
        earlier = min(earlier + wanted[square].counts[kind], MOST_TICKETS);
    }
    ticket_counts[lane] = uvec2(earlier, count);
    barrier();
    for (uint i = 0u; i < SQUARE * SQUARE; ++i) {
        first = min(first + ticket_counts[i].x + (i < lane ? ticket_counts[i].y : 0u), MOST_TICKETS);
    }
    return first;
}

// True in one invocation of the dispatch: that of the first tile that goes short, or else the very last.
bool is_last_served(uint first, uint count, uint capacity) {
    bool is_last = gl_GlobalInvocationID.xy + 1u == gl_NumWorkGroups.xy * SQUARE;
    return first <= capacity && (first + count > capacity || is_last);
}

// The size of a dispatch in rows.
uvec3 groups_for(uint items, uint per_group) {
    uint groups = (items + per_group - 1u) / per_group;
    return uvec3(min(groups, GROUPS_PER_ROW), (groups + GROUPS_PER_ROW - 1u) / GROUPS_PER_ROW, 1u);
}

// How many of a tile's pairs are open, lit, dark and graded, once one more in this state is counted.
uvec4 tally(uvec4 so_far, uint state) {
    return so_far + uvec4(state == UNFILTERED, state == LIT, is_dark(state), state == GRADED);
}

// Adds those that are settled to the frame's figures.
void count_settled(uvec4 tallied) {
    if (tallied.y > 0u) atomicAdd(counters.lit, tallied.y);
    if (tallied.z > 0u) atomicAdd(counters.dark, tallied.z);
    if (tallied.w > 0u) atomicAdd(counters.graded, tallied.w);
}

// The same for those that found no room.
void count_overflow(uint overflowed) {
    // The first to overflow asks for the pass that makes up for it.
    if (overflowed > 0u && atomicAdd(counters.overflowed, overflowed) == 0u) {
        dispatches.overflow = uvec3(view.tiles.yx, 1u);
    }
}
#endif
