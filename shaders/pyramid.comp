#version 460
// Brings changed cells of one level of the depth pyramid up to date. Besides its extremes, a cell keeps a plane that
// no texel is in front of, since a slanted floor's nearest texel would seem to shade its farthest.
#define PYRAMID_ACCESS
#include "include/atlas.glsl"
#include "include/pyramid.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Params { PyramidParams params; };
layout(binding = 13) readonly buffer PyramidJobs { PyramidJob rectangles[]; };

Cell from_texels(uvec2 position) {
    ivec2 origin = ivec2(position * CELL);
    // The slope is that of the corner most surely on the nearest surface, so that a silhouette does not spoil it.
    vec4 best = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; ++i) {
        vec4 depths = textureGather(atlas, vec2(origin + 1 + ivec2(i & 1, i >> 1) * int(CELL - 2u)) * view.atlas_texel);
        best = mix(best, depths, bvec4(least(depths) > least(best)));
    }
    Cell cell = Cell(0.0, HUGE, -HUGE, vec2(dot(best, GATHER_X), dot(best, GATHER_Y)));
    for (int y = 1; y < CELL; y += 2) {
        [[unroll]] for (int x = 1; x < CELL; x += 2) {
            vec4 depths = textureGather(atlas, vec2(origin + ivec2(x, y)) * view.atlas_texel);
            vec4 plane = thresholds_around(vec3(cell.slope, 0.0), vec2(x, y) - 0.5 * float(CELL));
            cell.nearest = max(cell.nearest, greatest(depths));
            cell.farthest = min(cell.farthest, least(depths));
            cell.ceiling = max(cell.ceiling, greatest(mix(depths - plane, vec4(-HUGE), equal(depths, vec4(0.0)))));
        }
    }
    return cell;
}

Cell from_children(uvec2 position) {
    uint below = params.level - 1u;
    float half_child = 0.5 * float(CELL << below);
    Cell children[4];
    float best = 0.0;
    Cell cell = Cell(0.0, HUGE, -HUGE, vec2(0.0));
    [[unroll]] for (uint i = 0u; i < 4u; ++i) {
        uvec2 child = 2u * position + uvec2(i & 1u, i >> 1);
        children[i] = cells[cell_index(params.shape.first[below], params.shape.width >> below, child)];
        cell.nearest = max(cell.nearest, children[i].nearest);
        cell.farthest = min(cell.farthest, children[i].farthest);
        // A child with a slope of its own, and of those the nearest.
        float merit = children[i].farthest + (children[i].slope == vec2(0.0) ? 0.0 : 1e-6 * children[i].nearest);
        cell.slope = mix(cell.slope, children[i].slope, bvec2(merit > best));
        best = max(best, merit);
    }
    [[unroll]] for (uint i = 0u; i < 4u; ++i) {
        vec2 centre = (vec2(i & 1u, i >> 1) * 2.0 - 1.0) * half_child;
        float bend = dot(abs(children[i].slope - cell.slope), vec2(half_child));
        cell.ceiling = max(cell.ceiling, children[i].ceiling - dot(cell.slope, centre) + bend);
    }
    return cell;
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= params.cells) return;
    uint low = 0u;
    for (uint count = params.jobs; count > 1u; count -= count / 2u) {
        if (rectangles[low + count / 2u].first <= index) low += count / 2u;
    }
    PyramidJob job = rectangles[low];
    uvec2 position = job.origin + uvec2((index - job.first) % job.width, (index - job.first) / job.width);
    Cell cell;
    if (params.level == 0u) cell = from_texels(position);
    else cell = from_children(position);
    cells[cell_index(params.shape.first[params.level], params.shape.width >> params.level, position)] = cell;
}
