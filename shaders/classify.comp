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

void read_cells(inout Findings found, LightData light, float far_m, Footprint print) {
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
        bool matters = !clear && kernel_radius(light, far_m, far_m * nearest) >= gap_m;
        found.nearest = max(found.nearest, matters ? nearest : 0.0);
        found.any_blocker = found.any_blocker || !clear;
        found.open_m = min(found.open_m, solid ? HUGE : gap_m);
    }
}

// All that is kept of a part between two reads of cells. The rest is worked out anew each time, which keeps the loop
// over cells within few registers.
struct Progress {
    // As in `Bound`.
    uint face;
    float nearest;
    // A bit for each face that this round has still to read.
    uint faces;
    Findings found;
    // How many more rounds may start.
    int rounds;
};

// Reads one face of the part's footprint. Gives LIT, DARK, AVERTED or UNFILTERED, or UNREACHED if there is more to do.
uint advance(inout Progress progress, LightData light, Patch part) {
    if (is_averted(light, part.height + part.tilt_m, part.far_m, part.has_facets)) return AVERTED;
    float before = kernel_radius(light, part.far_m, part.far_m * progress.nearest);
    if (progress.faces == 0u) {
        // Taps stay with the face that their bound was found on.
        if (progress.face == ANY_FACE) progress.face = face_holding(light, part, before);
        if (progress.rounds-- == 0) return UNFILTERED;
        progress.faces = faces_touched(light, progress.face, part, before);
        progress.found = NOTHING;
    }
    bool faces_light = part.height > part.tilt_m;
    // Another round is worth its cost only if its footprint is much smaller.
    float worthwhile = 0.6 * before - length(part.extent);
    if (progress.faces != 0u) {
        Footprint print = footprint_of(light, findLSB(progress.faces), progress.face == ANY_FACE, part, before);
        read_cells(progress.found, light, part.far_m, print);
        progress.faces &= progress.faces - 1u;
    }
    if (progress.faces != 0u) return UNREACHED;

    // With no blocker at all the bound stays, so that filtering the part regardless puts the proof to the test.
    if (progress.found.any_blocker) progress.nearest = min(progress.nearest, progress.found.nearest);
    float radius = kernel_radius(light, part.far_m, part.far_m * progress.nearest);
    if (progress.found.nearest == 0.0 ? faces_light : progress.found.open_m > radius) {
        return progress.found.nearest == 0.0 ? LIT : DARK;
    }
    if (radius > worthwhile) progress.rounds = 0;
    return progress.rounds == 0 && progress.face != ANY_FACE ? UNFILTERED : UNREACHED;
}

Progress start_of(uint light) { return Progress(lights[light].only_face, lights[light].nearest, 0u, NOTHING, ROUNDS); }

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= counters.pairs || pairs[index].effort == 0.0) return;
    // The tile, and below it a bit for each part that is still to do.
    uint left = has_faces(lights[pairs[index].light]) ? pairs[index].state : 0u;
    pairs[index].nearest = vec3(0.0);
    pairs[index].findings = 0u;
    for (Progress progress = start_of(pairs[index].light); (left & (1u << PARTS) - 1u) != 0u;) {
        uint part = findLSB(left), light = pairs[index].light;
        uint verdict = advance(progress, lights[light], patch_of(lights[light], tiles[left >> PARTS].parts[part]));
        if (verdict == UNREACHED) continue;
        pairs[index].findings |= pack_finding(part, progress.face, view.skips_tiles == 0u ? UNFILTERED : verdict);
        pairs[index].nearest[part] = progress.nearest;
        progress = start_of(pairs[index].light);
        left &= left - 1u;
    }

    uint state = UNREACHED, whole_face = ANY_FACE, findings = pairs[index].findings;
    [[unroll]] for (uint part = 0u; part < PARTS; ++part) {
        if (verdict_in(findings, part) == UNREACHED) continue;
        whole_face = state == UNREACHED || face_in(findings, part) == whole_face ? face_in(findings, part) : ANY_FACE;
        state = joint_verdict(state, verdict_in(findings, part));
    }
    if (state == UNFILTERED) atomicAdd(wanted[square_of(left >> PARTS)].counts[JOBS_WANTED], 1u);
    pairs[index].state = state != UNREACHED ? state : lights[pairs[index].light].first_face == WALLED_OFF ? DARK : LIT;
    pairs[index].findings = findings | whole_face;
}
