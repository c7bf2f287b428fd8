#version 460
// For each pair of a tile and a light: bounds how near a blocker can be, and proves the tile wholly lit or wholly
// dark where it can. The rest get a block of the mask.
//
// The bound sets the size of the tile's footprint in the atlas, and the footprint's depths tighten the bound. That
// is repeated on the pyramid, and ends on the texels themselves once they are few.
#extension GL_KHR_shader_subgroup_arithmetic : require
#define PAIRS_ACCESS
#define OWNERS_ACCESS writeonly
#include "include/footprint.glsl"
#include "include/lights.glsl"
#include "include/mask_format.glsl"
#include "include/pyramid.glsl"
#include "include/work.glsl"

layout(local_size_x = 64) in;

const int ROUNDS = 3;
// Reading this many texels costs a small part of filtering the tile's 64 pixels.
const float SCANNED_TEXELS = 400.0;

struct Findings {
    // The greatest inverse distance of a blocker that can reach the tile.
    float nearest;
    // Whether there is any blocker in the footprint, even one that cannot.
    bool any_blocker;
    // The least kernel radius that takes in a texel which may not be a blocker.
    float open_m;
};

// Notes a part of the footprint, `gap_m` aside from the tile itself.
void note(inout Findings found, LightData light, Patch tile, float gap_m, float nearest, bool clear, bool solid) {
    bool matters = !clear && kernel_radius(light, tile.far_m, tile.far_m * nearest) >= gap_m;
    found.nearest = max(found.nearest, matters ? nearest : 0.0);
    found.any_blocker = found.any_blocker || !clear;
    found.open_m = min(found.open_m, solid ? HUGE : gap_m);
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

void read_texels(inout Findings found, LightData light, Patch tile, Footprint print) {
    vec2 first = print.corners.xy, last = print.corners.zw;
    for (vec2 at = first; at.y <= last.y + 1.0; at = at.x < last.x ? vec2(at.x + 2.0, at.y) : vec2(first.x, at.y + 2.0)) {
        vec2 corner = min(at, last);
        vec4 inverse_z = gather(print.face, corner);
        float ray = ray_length(print.face, corner), slack = 0.71 / print.face.scale;
        vec4 low = max(thresholds_around(print.low_surface, corner), print.low_front * (ray - slack));
        vec4 high = max(thresholds_around(print.high_surface, corner), print.high_front * (ray + slack));
        float nearest = greatest(mix(vec4(0.0), inverse_z, greaterThan(inverse_z, low))) / ray;
        bool solid = least(inverse_z - high) > 0.0;
        note(found, light, tile, gap_to_tile(print, corner - 1.0, corner + 1.0), nearest, nearest == 0.0, solid);
    }
}

// Returns LIT, DARK or UNFILTERED.
uint classify(LightData light, Patch tile, out Bound bound) {
    bound = Bound(light.only_face, light.nearest);
    if (tile.height + tile.tilt_m <= 0.0) return DARK;
    uint verdict = UNFILTERED;
    bool scan = false;
    for (int round = 0; round <= ROUNDS; ++round) {
        float radius = kernel_radius(light, tile.far_m, tile.far_m * bound.nearest);
        // Taps stay with the face that their bound was found on.
        if (bound.face == ANY_FACE) bound.face = face_holding(light, tile, radius);
        Findings found = Findings(0.0, false, HUGE);
        float texels = 0.0, texel_m = HUGE;
        for (uint left = faces_touched(bound.face, tile, radius); left != 0u; left &= left - 1u) {
            Footprint print = footprint_of(light, findLSB(left), bound.face == ANY_FACE, tile, radius);
            vec2 size = print.corners.zw - print.corners.xy + 2.0;
            texels += size.x * size.y;
            texel_m = min(texel_m, print.texel_m);
            if (scan && size.x * size.y <= SCANNED_TEXELS) read_texels(found, light, tile, print);
            else read_cells(found, light, tile, print);
        }
        if (found.any_blocker) bound.nearest = min(bound.nearest, found.nearest);
        float tighter = kernel_radius(light, tile.far_m, tile.far_m * bound.nearest);
        if (found.nearest == 0.0) {
            if (tile.height - tile.tilt_m > 0.0) verdict = LIT;
            break;
        }
        if (found.open_m > tighter) {
            verdict = DARK;
            break;
        }
        bool settled = tighter > 0.7 * radius - texel_m;
        if (scan || (settled && texels > SCANNED_TEXELS)) break;
        scan = settled || round + 1 == ROUNDS || texels <= SCANNED_TEXELS;
    }
    return verdict;
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= min(counters.pairs, view.pair_capacity)) return;
    uint tile = pairs[index].state, state = LIT;
    LightData light = lights[pairs[index].light];
    Bound bound = Bound(ANY_FACE, 0.0);
    if (light.first_face != NO_FACES) {
        state = classify(light, patch_of(light, tiles[tile]), bound);
        if (view.skips_tiles == 0u) state = UNFILTERED;
    }
    uvec3 own = uvec3(equal(uvec3(state), uvec3(UNFILTERED, LIT, DARK)));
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
