#version 460
// For each pair of a tile and a light, and each part of the tile: bounds how near a blocker can be, and proves the
// part wholly lit or wholly dark where it can. A pair that has no one verdict becomes a job.
//
// The bound sets the size of the part's footprint in the atlas, and the footprint's depths tighten the bound.
#extension GL_KHR_shader_subgroup_arithmetic : require
#define PAIRS_ACCESS
#define JOBS_ACCESS writeonly
#include "include/footprint.glsl"
#include "include/lights.glsl"
#include "include/pyramid.glsl"
#include "include/work.glsl"

layout(local_size_x = 64) in;

const int ROUNDS = 4;

struct Findings {
    // The greatest inverse distance of a blocker that can reach the part.
    float nearest;
    // Whether there is any blocker in the footprint, even one that cannot.
    bool any_blocker;
    // The least kernel radius that takes in a texel which may not be a blocker.
    float open_m;
};

const Findings NOTHING = Findings(0.0, false, HUGE);

void read_cells(inout Findings found, LightData light, Patch part, Footprint print) {
    // The level at which the footprint spans at most 4x4 cells. No face is wider than four of its coarsest cells.
    vec2 low = print.corners.xy - 0.5, high = print.corners.zw + 0.5;
    int coarsest = max(findMSB(int(2.0 * print.face.half_size) - 1) - 4, 0);
    int level = clamp(findMSB(int(greatest(high - low)) / 3) - 2, 0, coarsest);
    float side = float(int(CELL) << level);
    uint level_first = view.pyramid.first[level], level_width = view.pyramid.width >> level;
    ivec2 first = ivec2((low + print.face.centre) / side), last = ivec2((high + print.face.centre) / side);
    for (ivec2 at = first; at.y <= last.y; at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(first.x, at.y + 1)) {
        Cell cell = cells[cell_index(level_first, level_width, uvec2(at))];
        vec2 centre = (vec2(at) + 0.5) * side - print.face.centre;
        vec2 from = max(low, centre - 0.5 * (side - 1.0)), to = min(high, centre + 0.5 * (side - 1.0));
        vec2 middle = 0.5 * (from + to), reach = 0.5 * (to - from);
        float to_inverse_z = print.face.inverse_near;

        float ceiling = (cell.ceiling + dot(cell.slope, middle - centre)) * to_inverse_z;
        float above = ceiling - threshold_at(print.low_surface, middle)
            + dot(abs(cell.slope * to_inverse_z - print.low_surface.xy), reach);
        float nearest = cell.nearest * to_inverse_z / ray_length(print.face, max(abs(middle) - reach, 0.0));
        float farthest = cell.farthest * to_inverse_z;
        bool solid = farthest > threshold_at(print.high_surface, middle) + dot(abs(print.high_surface.xy), reach)
            && farthest > print.high_front * ray_length(print.face, abs(middle) + reach);
        bool clear = above <= 0.0 || nearest <= print.low_front;
        float gap_m = gap_to_part(print, from - 0.5, to + 0.5);
        bool matters = !clear && kernel_radius(light, part.far_m, part.far_m * nearest) >= gap_m;
        found.nearest = max(found.nearest, matters ? nearest : 0.0);
        found.any_blocker = found.any_blocker || !clear;
        found.open_m = min(found.open_m, solid ? HUGE : gap_m);
    }
}

// Tightens the bound by what was found. Returns LIT, DARK or UNFILTERED.
uint judge(inout Bound bound, Findings found, LightData light, Patch part) {
    // With no blocker at all the bound stays, so that filtering the part regardless puts the proof to the test.
    if (found.any_blocker) bound.nearest = min(bound.nearest, found.nearest);
    if (found.nearest == 0.0) return part.height > part.tilt_m ? LIT : UNFILTERED;
    return found.open_m > kernel_radius(light, part.far_m, part.far_m * bound.nearest) ? DARK : UNFILTERED;
}

uint classify(LightData light, Patch part, inout Bound bound) {
    if (is_averted(light, part.height + part.tilt_m, part.far_m, part.has_facets)) return AVERTED;
    float radius = kernel_radius(light, part.far_m, part.far_m * bound.nearest);
    for (int round = 0; round < ROUNDS; ++round) {
        // Taps stay with the face that their bound was found on.
        if (bound.face == ANY_FACE) bound.face = face_holding(light, part, radius);
        Findings found = NOTHING;
        for (uint left = faces_touched(light, bound.face, part, radius); left != 0u; left &= left - 1u) {
            read_cells(found, light, part, footprint_of(light, findLSB(left), bound.face == ANY_FACE, part, radius));
        }
        uint verdict = judge(bound, found, light, part);
        if (verdict != UNFILTERED) return verdict;
        float before = radius;
        radius = kernel_radius(light, part.far_m, part.far_m * bound.nearest);
        if (radius > 0.6 * before - length(part.extent)) break;
    }

    if (bound.face == ANY_FACE) bound.face = face_holding(light, part, radius);
    return UNFILTERED;
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= min(counters.pairs, view.pair_capacity)) return;
    Job job;
    job.pair = index;
    job.tile = pairs[index].state >> PARTS;
    job.light = pairs[index].light;
    LightData light = lights[job.light];
    Bound start = Bound(light.only_face, light.nearest, vec2(0.0), pairs[index].bound.effort), whole = start;
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) job.parts[i] = PartJob(UNREACHED, start);

    uint reached = light.first_face == NO_FACES ? 0u : pairs[index].state & (1u << PARTS) - 1u;
    for (uint left = reached; left != 0u; left &= left - 1u) {
        uint part = findLSB(left);
        Bound bound = start;
        uint verdict = classify(light, patch_of(light, tiles[job.tile].parts[part]), bound);
        if (view.skips_tiles == 0u) verdict = UNFILTERED;
        [[unroll]] for (uint i = 0u; i < PARTS; ++i) if (i == part) job.parts[i] = PartJob(verdict, bound);
        whole.face = left == reached || bound.face == whole.face ? bound.face : ANY_FACE;
        whole.nearest = left == reached ? bound.nearest : max(whole.nearest, bound.nearest);
    }
    uint state = reached == 0u ? LIT : verdict_of(job.parts), ticket;
    COUNT_PAIR(state, counters.jobs, ticket);
    if (state == UNFILTERED && ticket < view.job_capacity) jobs[ticket] = job;
    pairs[index].state = state;
    pairs[index].bound = whole;
}
