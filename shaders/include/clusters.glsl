// The scene's clusters, and what culling them for the camera and for shadow faces have in common.
// `assets/catalogue.rs` says what shapes and clusters are.
#ifndef CLUSTERS_GLSL
#define CLUSTERS_GLSL
#include "common.glsl"

layout(local_size_x = 64) in;
layout(binding = 50) readonly buffer Instances { InstanceData instances[]; };
layout(binding = 51) readonly buffer Shapes { Shape shapes[]; };
layout(binding = 52) readonly buffer Clusters { Cluster clusters[]; };
layout(binding = 53) readonly buffer Tasks { Task tasks[]; };
layout(binding = 54) buffer Commands { DrawCommand commands[]; };
layout(binding = 55) buffer CullCounts { CullCounters counts; };

// The invocation's number in a dispatch that is in rows.
uint own_number() { return GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x; }

// The task that a candidate belongs to, with `cluster` moved on to the candidate's own.
Task task_of(uint candidate, uint task_count) {
    uint low = 0u;
    for (uint count = task_count; count > 1u; count -= count / 2u) {
        if (tasks[low + count / 2u].first <= candidate) low += count / 2u;
    }
    Task task = tasks[low];
    task.cluster += candidate - task.first;
    return task;
}

vec3 offset_between(Place from, Place to) {
    precise vec3 offset = (to.high - from.high) + (to.low - from.low);
    return offset;
}

struct Extent {
    vec3 centre;
    vec3 half_size;
};

// A box that holds another after a transform, however that rounds.
Extent moved(mat4x3 transform, vec3 centre, vec3 half_size) {
    mat3 sizes = mat3(abs(transform[0]), abs(transform[1]), abs(transform[2]));
    vec3 reach = sizes * (half_size + 5e-7 * (abs(centre) + half_size)) + 5e-7 * greatest(abs(transform[3]));
    return Extent(transform * vec4(centre, 1.0), reach);
}

// The least and the greatest dot product of a plane with (point, 1), over a box.
vec2 heights_of(Extent box, vec4 plane) {
    return dot(plane, vec4(box.centre, 1.0)) + dot(abs(plane.xyz), box.half_size) * vec2(-1.0, 1.0);
}

void count_drawn(uint clusters_drawn, uint primitives_of_each) {
    uint high, low;
    umulExtended(clusters_drawn, primitives_of_each, high, low);
    high += uint(atomicAdd(counts.primitives.x, low) > ~low);
    if (high > 0u) atomicAdd(counts.primitives.y, high);
    atomicAdd(counts.drawn, clusters_drawn);
}

// Sets `level` to the coarsest of a shape's levels that is within `allowed` of it. A macro, so that only what is needed
// of `all` is read.
#define CHOOSE_LEVEL(level, all, allowed) \
    for (level = 0u; level + 1u < all.count && all.levels[level + 1u].error <= allowed;) ++level
#endif
