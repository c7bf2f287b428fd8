#version 460
// Searches for the blockers of each open part of a job, once for all of its pixels, and fits them with one layer or
// two. A job that is still open after a spot check asks for a block of the mask.
#define JOBS_ACCESS
#define PAIRS_ACCESS
#define WANTED_ACCESS
#include "include/lights.glsl"
#include "include/spot_check.glsl"
#include "include/work.glsl"

layout(local_size_x = 64) in;

// What the taps of a search found. A depth runs from 0 at the receiver to 1 at the nearest that a blocker can be.
struct Blockers {
    // The sums of the powers 0 to 3 of their depths, each weighted by how much of the light it hides.
    vec4 moments;
    // The depth at the silhouette nearest the middle; negative if there is none.
    float edge;
};

vec4 powers_of(float depth) { return vec4(1.0, depth, depth * depth, depth * depth * depth); }

// Bisects between an offset that is blocked, with this distance ratio, and one that is not.
float ratio_at_silhouette(
    LightData light, Subject subject, inout Kernel kernel, vec2 inside, vec2 outside, float ratio
) {
    float gap = distance(inside, outside);
    for (float enough = max(kernel.texel_m, 1e-3 * gap); gap > enough; gap *= 0.5) {
        vec2 middle = 0.5 * (inside + outside);
        Tap found = tap_at(light, subject, kernel, middle);
        bool blocked = sum(found.blocked) > 0.0;
        inside = mix(inside, middle, bvec2(blocked));
        outside = mix(middle, outside, bvec2(blocked));
        ratio = blocked ? distance_ratio(found) : ratio;
    }
    return ratio;
}

// Taps are densest in the middle, where blockers with narrow kernels count.
Blockers find(LightData light, Subject subject, Kernel kernel, float nearest, float radius, float tile_m, int taps) {
    float step = 1.0 / float(taps), to_depth = 1.0 / max(subject.distance_m * nearest - 1.0, TINY);
    Tap centre = tap(kernel.probe, kernel.centre_in_face);
    bool centre_blocked = sum(centre.blocked) > 0.0;
    float edge_ratio = distance_ratio(centre), even = tile_m / (radius + tile_m);
    // The centre decides only if no other tap finds anything.
    vec4 moments = powers_of(clamp((edge_ratio - 1.0) * to_depth, 0.0, 1.0)) * (centre_blocked ? 1e-6 * tile_m : 0.0);
    // The first tap that differs from the centre, and whether there is one.
    vec3 other = vec3(0.0);
    vec2 heading = vec2(0.8, 0.6);
    for (int i = 0; i < taps; ++i) {
        float t = (float(i) + 0.5) * step, root = sqrt(t);
        float from_centre = (radius + tile_m) * mix(t, root, even), area = from_centre * mix(1.0, 0.5 / root, even);
        Tap found = tap_at(light, subject, kernel, heading * from_centre);
        float ratio = distance_ratio(found), blocked = sum(found.blocked);
        float reach = kernel_radius(light, subject.distance_m, ratio) + tile_m;
        // A blocker too far aside to hide any of the light only hints at the depth of parts that taps missed.
        // One at a silhouette counts extra.
        float weight = (reach >= from_centre ? 1.0 : 1e-3) * (blocked == 4.0 ? 1.0 : blocked > 0.0 ? 3.0 : 0.0);
        moments += weight * area * square(tile_m / reach) * powers_of(clamp((ratio - 1.0) * to_depth, 0.0, 1.0));
        bool differs = other.z == 0.0 && (blocked > 0.0) != centre_blocked;
        other = mix(other, vec3(heading * from_centre, 1.0), bvec3(differs));
        edge_ratio = differs && blocked > 0.0 ? ratio : edge_ratio;
        heading = turn_by_golden_angle(heading);
    }
    vec2 inside = centre_blocked ? vec2(0.0) : other.xy;
    edge_ratio = ratio_at_silhouette(light, subject, kernel, inside, other.xy - inside, edge_ratio);
    return Blockers(moments, other.z > 0.0 ? clamp((edge_ratio - 1.0) * to_depth, 0.0, 1.0) : -1.0);
}

// The two depths, nearer first, that have these moments: the nodes of a Gaussian quadrature.
vec2 two_depths(vec3 mean) {
    float variance = max(mean.y - square(mean.x), 1e-5);
    float lean = 0.5 * (mean.z - mean.x * (3.0 * mean.y - 2.0 * square(mean.x))) / variance;
    return clamp(mean.x + lean + vec2(1.0, -1.0) * sqrt(square(lean) + variance), 0.0, 1.0);
}

// `pixel` is a pixel's size over the widest kernel's radius.
vec2 layer_depths(Blockers blockers, float effort, float pixel) {
    vec3 mean = blockers.moments.yzw / blockers.moments.x;
    vec2 depths = two_depths(mean);
    // One layer does for two that are close. Of a solid body it is the far side that shapes the shadow.
    if ((depths.x - depths.y) * effort <= 0.2 * depths.x + pixel) {
        depths = vec2(mix(mean.x, depths.y, smoothstep(0.5, 0.8, depths.y / max(depths.x, TINY))));
    }
    // A silhouette is where a shadow ends, so it overrules a layer that it belongs to.
    vec2 trust = 1.0 - smoothstep(0.2, 0.4, abs(blockers.edge - depths) / max(depths, TINY));
    return mix(depths, vec2(blockers.edge), trust);
}

// Puts the layers that it finds in `bound`, or says there that the centre tap decides. It leaves the pixels of a part
// that is scattered, or spans the terminator, each to search for themselves.
void search_part(LightData light, Part part, inout Bound bound, inout uint all_taps) {
    Subject subject = anchor_of(light, part);
    Kernel kernel = kernel_of(light, bound.face, subject);

    float pixel_m = pixel_size_at(part.anchor), tile_m = 0.6 * float(TILE) * pixel_m + kernel.texel_m;
    float radius = kernel_radius(light, subject.distance_m, subject.distance_m * bound.nearest);
    bool compact = distance(part.low, part.high) < 30.0 * pixel_m + radius;
    if (compact && radius <= least_radius(kernel, bound, pixel_m)) {
        bound.nearest = 0.0;
    } else if (compact && subject.height > 0.0 && part.spread_m < 4.0 * pixel_m + 0.25 * radius) {
        float every_texel = 0.5 * square((radius + tile_m) / kernel.texel_m) + 4.0;
        int taps = int(min(every_texel, 16.0 * float(view.search_taps) * square(bound.effort) + 6.0));
        Blockers blockers = find(light, subject, kernel, bound.nearest, radius, tile_m, taps);
        vec2 depths = blockers.moments.x > 0.0 ? layer_depths(blockers, bound.effort, pixel_m / radius) : vec2(0.0);
        bound.layers = mix(vec2(1.0 / subject.distance_m), vec2(bound.nearest), depths);
        if (depths.x == 0.0) bound.nearest = 0.0;
        all_taps += uint(taps);
    }
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= counters.jobs) return;
    uint pair = jobs[index].pair, open = 0u, taps = 0u;
    jobs[index].light = pairs[pair].light;
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) open |= uint(verdict_in(pairs[pair].findings, i) == UNFILTERED) << i;
    for (; open != 0u; open &= open - 1u) {
        uint at = findLSB(open);
        jobs[index].layers[at] = vec2(0.0);
        Bound bound = bound_of(index, at);
        search_part(lights[jobs[index].light], tiles[jobs[index].tile].parts[at], bound, taps);
        jobs[index].layers[at] = bound.layers;
        pairs[jobs[index].pair].nearest[at] = bound.nearest;
        if (!is_sharp(bound)) continue;
        uint tile = jobs[index].tile;
        uint verdict = spot_check(lights[jobs[index].light], bound, tiles[tile].parts[at], tile_origin(tile), taps);
        pairs[jobs[index].pair].findings ^= pack_finding(at, 0u, UNFILTERED) ^ pack_finding(at, 0u, verdict);
    }
    uint state = UNREACHED, findings = pairs[jobs[index].pair].findings, tile = jobs[index].tile;
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) state = joint_verdict(state, verdict_in(findings, i));
    if (state == UNFILTERED) atomicAdd(wanted[square_of(tile)].counts[BLOCKS_WANTED], 1u);
    pairs[jobs[index].pair].state = state;
    COUNT_TAPS(taps);
}
