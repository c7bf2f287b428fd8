#version 460
// For each pair of a tile and a light: proves the tile wholly lit or wholly dark where it can, and otherwise gives it
// a block of the mask and searches for its blockers, once for all of its pixels.
//
// How near a blocker can be sets the size of the tile's footprint in the atlas, and the footprint's depths tighten
// that bound. This is repeated on the pyramid, and ends on the texels themselves.
#extension GL_KHR_shader_subgroup_arithmetic : require
#define PAIRS_ACCESS
#define OWNERS_ACCESS writeonly
#include "include/footprint.glsl"
#include "include/lights.glsl"
#include "include/mask_format.glsl"
#include "include/pyramid.glsl"
#include "include/work.glsl"

layout(local_size_x = 64) in;

#ifndef SCAN
#define SCAN 64.0
#endif
#ifndef SPARSE
#define SPARSE 0.4
#endif
#ifndef MOST
#define MOST 16.0
#endif
#ifndef EDGE
#define EDGE 3.0
#endif
#ifndef TWO
#define TWO 0.2
#endif
#ifndef COMPACT
#define COMPACT 40.0
#endif
#ifndef WPOW
#define WPOW 2.0
#endif
#ifndef BETA
#define BETA 1.0
#endif
const int ROUNDS = 2;

struct Findings {
    // The greatest inverse distance of a blocker that can reach the tile.
    float nearest;
    // Whether there is any blocker in the footprint, even one that cannot.
    bool any_blocker;
    // The least kernel radius that takes in a texel which may not be a blocker.
    float open_m;
};

const Findings NOTHING = Findings(0.0, false, HUGE);

// Notes a part of the footprint, `gap_m` aside from the tile itself. Returns whether a blocker there can reach it.
bool note(inout Findings found, LightData light, Patch tile, float gap_m, float nearest, bool clear, bool solid) {
    bool matters = !clear && kernel_radius(light, tile.far_m, tile.far_m * nearest) >= gap_m;
    found.nearest = max(found.nearest, matters ? nearest : 0.0);
    found.any_blocker = found.any_blocker || !clear;
    found.open_m = min(found.open_m, solid ? HUGE : gap_m);
    return matters;
}

void read_cells(inout Findings found, LightData light, Patch tile, Footprint print) {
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
        note(found, light, tile, gap_to_tile(print, from - 0.5, to + 0.5), nearest, clear, solid);
    }
}

// Gathers over the footprint on a grid, and returns whether that took in every texel. A grid that cannot is densest
// in the middle, where blockers with narrow kernels count.
//
// `moments` sums the powers 0 to 3 of each blocker's depth, from 0 at the tile to 1 at `bound`, weighted by how much
// of the light it hides.
bool read_texels(inout Findings found, inout vec4 moments, LightData light, Patch tile, Footprint print, Bound bound) {
    vec2 first = print.corners.xy, last = print.corners.zw, needed = ceil(0.5 * (last - first)) + 1.0;
    bool complete = needed.x * needed.y <= SCAN * bound.effort;
    vec2 count = complete ? needed : min(needed, floor(clamp(needed * SPARSE * bound.effort, 4.0, MOST)));
    vec2 middle = 0.5 * (first + last), reach = 0.5 * (last - first);
    vec2 even = clamp((print.centres.zw - print.centres.xy + count) / (2.0 * reach + 1.0), 0.0, 1.0);
    float tile_m = 0.5 * greatest(print.centres.zw - print.centres.xy + 2.0) * print.texel_m;
    float to_depth = 1.0 / max(bound.nearest - 1.0 / tile.far_m, TINY), slack = 0.71 / print.face.scale;
    float previous = 0.0;
    for (vec2 at = vec2(0.0); at.y < count.y; at = at.x + 1.0 < count.x ? vec2(at.x + 1.0, at.y) : vec2(0.0, at.y + 1.0)) {
        vec2 t = (2.0 * at + 1.0) / count - 1.0;
        vec2 corner = complete ? min(first + 2.0 * at, last) : floor(middle + reach * t * mix(abs(t), vec2(1.0), even) + 0.5);
        vec2 spacing = complete ? vec2(2.0) : (2.0 * reach + 1.0) / count * mix(2.0 * abs(t), vec2(1.0), even);
        vec4 inverse_z = gather(print.face, corner);
        float ray = ray_length(print.face, corner);
        vec4 low = max(thresholds_around(print.low_surface, corner), print.low_front * (ray - slack));
        vec4 high = max(thresholds_around(print.high_surface, corner), print.high_front * (ray + slack));
        float nearest = greatest(mix(vec4(0.0), inverse_z, greaterThan(inverse_z, low))) / ray;
        float gap_m = gap_to_tile(print, corner - 1.0, corner + 1.0);
        bool matters = note(found, light, tile, gap_m, nearest, nearest == 0.0, least(inverse_z - high) > 0.0);
        float kernel_m = kernel_radius(light, tile.far_m, tile.far_m * nearest) + tile_m;
        float weight = spacing.x * spacing.y * square(print.texel_m / kernel_m) * (matters ? 1.0 : nearest > 0.0 ? 1e-3 : 0.0);
        float farthest = least(mix(vec4(HUGE), inverse_z, greaterThan(inverse_z, low))) / ray;
        weight *= least(inverse_z - low) <= 0.0 || (previous == 0.0 && at.x > 0.0) ? EDGE : 1.0;
        previous = nearest;
        float depth = clamp((0.5 * (nearest + min(farthest, nearest)) - 1.0 / tile.far_m) * to_depth, 0.0, 1.0);
        moments += weight * vec4(1.0, depth, depth * depth, depth * depth * depth);
    }
    return complete;
}

// The two depths, nearer first, that have these moments: the nodes of a Gaussian quadrature.
vec2 two_layers(vec4 moments) {
    vec3 mean = moments.yzw / moments.x;
    float variance = max(mean.y - square(mean.x), 1e-5);
    float lean = 0.5 * (mean.z - mean.x * (3.0 * mean.y - 2.0 * square(mean.x))) / variance;
    return clamp(mean.x + lean + vec2(1.0, -1.0) * sqrt(square(lean) + variance), 0.0, 1.0);
}

// `Bound::layers` from the moments, which were taken with `scale` as the bound.
vec2 layers_of(LightData light, Patch tile, Bound bound, vec4 moments, float scale) {
    if (moments.x <= 0.0) return vec2(0.0);
    vec2 layers = min(mix(vec2(1.0 / tile.far_m), vec2(scale), two_layers(moments)), bound.nearest);
    float mean = min(mix(1.0 / tile.far_m, scale, moments.y / moments.x), bound.nearest);
    vec2 radii = vec2(kernel_radius(light, tile.far_m, tile.far_m * layers.x), kernel_radius(light, tile.far_m, tile.far_m * layers.y));
    if ((radii.x - radii.y) * bound.effort <= TWO * radii.x + tile.pixel_m) return vec2(mix(mean, layers.y, BETA * smoothstep(0.5, 0.8, radii.y / radii.x)));
    // The pixels of a tile that spans a gap in depth each have blockers of their own.
    return length(tile.extent) < 0.5 * COMPACT * tile.pixel_m + 0.5 * radii.y ? layers : vec2(0.0);
}

// Tightens the bound by what was found. Returns LIT, DARK or UNFILTERED.
uint judge(inout Bound bound, Findings found, LightData light, Patch tile) {
    // With no blocker at all the bound stays, so that filtering the tile regardless puts the proof to the test.
    if (found.any_blocker) bound.nearest = min(bound.nearest, found.nearest);
    if (found.nearest == 0.0) return tile.height > tile.tilt_m ? LIT : UNFILTERED;
    return found.open_m > kernel_radius(light, tile.far_m, tile.far_m * bound.nearest) ? DARK : UNFILTERED;
}

uint classify(LightData light, Patch tile, inout Bound bound) {
    if (tile.height + tile.tilt_m + light.radius_m <= 0.0) return AVERTED;
    float radius = kernel_radius(light, tile.far_m, tile.far_m * bound.nearest);
    for (int round = 0; round < ROUNDS; ++round) {
        // Taps stay with the face that their bound was found on.
        if (bound.face == ANY_FACE) bound.face = face_holding(light, tile, radius);
        Findings found = NOTHING;
        for (uint left = faces_touched(light, bound.face, tile, radius); left != 0u; left &= left - 1u) {
            read_cells(found, light, tile, footprint_of(light, findLSB(left), bound.face == ANY_FACE, tile, radius));
        }
        uint verdict = judge(bound, found, light, tile);
        if (verdict != UNFILTERED) return verdict;
        float before = radius;
        radius = kernel_radius(light, tile.far_m, tile.far_m * bound.nearest);
        if (radius > 0.6 * before - length(tile.extent)) break;
    }

    if (bound.face == ANY_FACE) bound.face = face_holding(light, tile, radius);
    Findings found = NOTHING;
    vec4 moments = vec4(0.0);
    bool complete = true;
    float scale = bound.nearest;
    for (uint left = faces_touched(light, bound.face, tile, radius); left != 0u; left &= left - 1u) {
        Footprint print = footprint_of(light, findLSB(left), bound.face == ANY_FACE, tile, radius);
        complete = read_texels(found, moments, light, tile, print, bound) && complete;
    }
    uint verdict = complete ? judge(bound, found, light, tile) : UNFILTERED;
    bound.layers = layers_of(light, tile, bound, moments, scale);
    return verdict;
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= min(counters.pairs, view.pair_capacity)) return;
    uint tile = pairs[index].state, state = LIT;
    LightData light = lights[pairs[index].light];
    Bound bound = Bound(light.only_face, light.nearest, vec2(0.0), pairs[index].bound.effort);
    if (light.first_face != NO_FACES) {
        state = classify(light, patch_of(light, tiles[tile]), bound);
        if (view.skips_tiles == 0u) state = UNFILTERED;
    }
    uvec3 own = uvec3(state == UNFILTERED, state == LIT, state == DARK || state == AVERTED);
    uvec3 counts = subgroupAdd(own);
    uint first_block = 0u;
    if (subgroupElect()) {
        first_block = atomicAdd(counters.blocks, counts.x);
        atomicAdd(counters.lit, counts.y);
        atomicAdd(counters.dark, counts.z);
    }
    uint block = subgroupMax(first_block) + subgroupExclusiveAdd(own.x);
    if (state == UNFILTERED && block < view.block_capacity) {
        state = block;
        block_owners[block] = BlockOwner(tile, index);
    }
    pairs[index].state = state;
    pairs[index].bound = bound;
}
