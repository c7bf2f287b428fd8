#version 460
// Culls clusters for the camera and chooses their levels of detail, in two phases [Haar and Aaltonen 2015]. The first
// draws what was seen in the last frame. The second tries everything against that depth, and draws what was missing.
//
// Each candidate has a command and a placement of its own, so the order of drawing is the same in every run.
#define DEPTH_CELLS_ACCESS readonly
#include "include/clusters.glsl"
#include "include/depth_cells.glsl"

layout(push_constant) uniform Params { CullParams params; };
layout(binding = 62) writeonly buffer Placements { Placement placements[]; };
// For each cluster, 1 if it was seen when it was last a candidate.
layout(binding = 63) buffer Seen { uint seen[]; };

// How far a simplified surface may be from the true one, in pixels, by the sum of the simplifier's estimates. It is
// less than the filter's clearance on the finest face, 0.15 of a pixel, so a surface is not shaded by its own true
// shape. Twice this gave acne on spheres.
const float SIMPLIFYING_PIXELS = 0.1;
// A box that covers more fine cells than this is tried against coarse ones.
const uint MOST_FINE_CELLS = 256u;

// A line or a point may show this far outside its box, in pixels.
const float FRINGE = 1.0;

bool is_in_view(Extent box) {
    mat4 rows = transpose(camera.clip_from_relative);
    vec2 widen = 1.0 + 2.0 * FRINGE / camera.size;
    float lowest = min(heights_of(box, rows[2]).y, heights_of(box, rows[3] - rows[2]).y);
    [[unroll]] for (uint i = 0u; i < 4u; ++i) {
        vec4 side = rows[3] * widen[i / 2u] + (i % 2u == 0u ? rows[i / 2u] : -rows[i / 2u]);
        lowest = min(lowest, heights_of(box, side).y);
    }
    for (uint i = 0u; i < camera.cuts.count; ++i) lowest = min(lowest, -heights_of(box, camera.cuts.planes[i]).x);
    return lowest >= 0.0;
}

bool is_occluded(Extent box) {
    vec4 middle = camera.clip_from_relative * vec4(box.centre, 1.0);
    vec3 low = vec3(HUGE), high = vec3(-HUGE);
    [[unroll]] for (uint i = 0u; i < 8u; ++i) {
        vec3 corner = box.half_size * (vec3(uvec3(i, i >> 1, i >> 2) & 1u) * 2.0 - 1.0);
        vec4 clip = middle + camera.clip_from_relative * vec4(corner, 0.0);
        // A corner before the near plane has a depth above 1, which nothing hides.
        vec3 seen_at = clip.z < clip.w ? clip.xyz / clip.w : vec3(0.0, 0.0, 2.0);
        low = min(low, seen_at);
        high = max(high, seen_at);
    }
    vec4 pixels = (vec4(low.xy, high.xy) * 0.5 + 0.5) * camera.size.xyxy + FRINGE * vec4(-1.0, -1.0, 1.0, 1.0);
    uvec4 cells = uvec4(clamp(pixels, vec4(0.0), camera.size.xyxy - 1.0)) / DEPTH_CELL;
    bool is_coarse = (cells.z - cells.x + 1u) * (cells.w - cells.y + 1u) > MOST_FINE_CELLS;
    cells /= is_coarse ? DEPTH_CELL : 1u;
    // With room for rounding, as a flat box that faces the camera has the very depth of what is in it.
    float nearest = high.z * (1.0 + 1e-5);
    for (uvec2 at = cells.xy; at.y <= cells.w; at = at.x < cells.z ? at + uvec2(1u, 0u) : uvec2(cells.x, at.y + 1u)) {
        if (!(depth_cells[depth_cell_index(is_coarse, at)] > nearest)) return false;
    }
    return true;
}

void main() {
    uint candidate = own_number();
    if (candidate >= params.count) return;
    Task task = task_of(candidate, params.tasks);
    Cluster cluster = clusters[task.cluster];
    mat3 axes = instances[cluster.instance].axes;
    vec3 origin = offset_between(camera.eye, instances[cluster.instance].origin);
    mat4x3 transform = mat4x3(axes[0], axes[1], axes[2], origin);
    Extent box = moved(transform, shapes[cluster.shape].centre, shapes[cluster.shape].half_size);

    bool in_view = is_in_view(box), is_early = params.remembers == 0u || seen[task.cluster] != 0u;
    bool is_drawn = in_view && is_early;
    if (params.phase == 1u) {
        bool is_seen = in_view && !is_occluded(box);
        seen[task.cluster] = uint(is_seen);
        is_drawn = is_seen && !is_early;
        if (in_view && !is_seen && !is_early) atomicAdd(counts.occluded, 1u);
    }
    if (!is_drawn) {
        commands[candidate] = DrawCommand(0u, 0u, 0u, 0u, 0u);
        return;
    }
    float error = SIMPLIFYING_PIXELS * heights_of(box, camera.pixel_size).x / instances[cluster.instance].stretch;
    uint number, first_vertex = shapes[cluster.shape].first_vertex;
    CHOOSE_LEVEL(number, shapes[cluster.shape].surface, error);
    Level level = shapes[cluster.shape].surface.levels[number];
    commands[candidate] = DrawCommand(level.index_count, 1u, level.first_index, first_vertex, candidate);
    mat3x4 rows = transpose(transform);
    placements[candidate] = Placement(vec4[](rows[0], rows[1], rows[2]), instances[cluster.instance].receives);
    count_drawn(1u, level.index_count / task.corners);
}
