#version 460
// For each pair of a tile and a light, and each part of the tile: bounds how near a blocker can be, and proves the
// part wholly lit or wholly dark where it can. A pair that has no one verdict becomes a job.
//
// The bound sets the size of the part's footprint in the atlas, and the footprint's depths tighten the bound.
#define PAIRS_ACCESS
#define WANTED_ACCESS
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
    // The clamps act only on a corner that is not a number, which would otherwise lead outside the pyramid.
    ivec2 last_cell = (textureSize(atlas, 0) / int(CELL) >> level) - 1;
    ivec2 first = clamp(ivec2((low + print.face.centre) / side), ivec2(0), last_cell);
    ivec2 last = clamp(ivec2((high + print.face.centre) / side), first, last_cell);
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
    if (index >= counters.pairs) return;
    uint tile = pairs[index].state >> PARTS;
    LightData light = lights[pairs[index].light];
    Bound start = Bound(light.only_face, light.nearest, vec2(0.0), pairs[index].effort);

    uint reached = light.first_face == NO_FACES ? 0u : pairs[index].state & (1u << PARTS) - 1u;
    uint state = reached == 0u ? LIT : UNREACHED, findings = 0u, whole_face = start.face;
    vec3 nearest = vec3(0.0);
    for (uint left = reached; left != 0u; left &= left - 1u) {
        uint part = findLSB(left);
        Bound bound = start;
        uint verdict = classify(light, patch_of(light, tiles[tile].parts[part]), bound);
        if (view.skips_tiles == 0u) verdict = UNFILTERED;
        state = joint_verdict(state, verdict);
        findings |= pack_finding(part, bound.face, verdict);
        nearest = mix(nearest, vec3(bound.nearest), equal(uvec3(part), uvec3(0u, 1u, 2u)));
        whole_face = left == reached || bound.face == whole_face ? bound.face : ANY_FACE;
    }
    if (state == UNFILTERED) atomicAdd(wanted[square_of(tile)].counts[JOBS_WANTED], 1u);
    pairs[index].state = state;
    pairs[index].nearest = nearest;
    pairs[index].findings = findings | whole_face;
}
