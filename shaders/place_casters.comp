#version 460
// Writes a placement for each face that a candidate was chosen for, and counts it in its command once more.
#include "include/caster_culling.glsl"

layout(binding = 59) writeonly buffer CasterPlacements { CasterPlacement placements[]; };

// Into clip x and y for a viewport of the face's region, and z along the face's axis.
mat3x4 rows_of(mat4x3 transform, uint axes, uint record) {
    [[unroll]] for (uint i = 0u; i < 4u; ++i) transform[i] = into_cube_face(axes, transform[i]);
    mat3x4 rows = transpose(transform);
    float sun_m = caster_faces[record].sun_m, zoom = 1.0 / caster_faces[record].tangent;
    vec4 w = sun_m > 0.0 ? vec4(0.0, 0.0, 0.0, sun_m) : rows[2];
    [[unroll]] for (uint i = 0u; i < 2u; ++i) {
        rows[i] = (rows[i] - caster_faces[record].centre[i] * w) * (sun_m > 0.0 ? zoom / sun_m : zoom);
    }
    return rows;
}

void main() {
    uint candidate = own_number();
    if (candidate == 0u) counts.placed = 0u;
    uint choice = candidate < params.count ? choices[candidate] : 0u;
    if (choice == 0u) return;
    Task task = task_of(candidate, params.tasks);
    Cluster cluster = clusters[task.cluster];
    uint first = command_table[task.table + cluster.shape][choice >> WAY_SHIFT];
    mat4x3 transform = light_from_object(task.light, cluster.instance);
    for (uint left = choice & (1u << WAY_SHIFT) - 1u; left != 0u;) {
        uint face = findLSB(left) / 4, record = record_of(task.light, face);
        uint command = first + (left >> 4u * face & 15u) - 1u;
        left &= ~(15u << 4u * face);
        mat3x4 rows = rows_of(transform, is_sun(task.light) ? FORWARD_FACE : face, record);
        uint place = commands[command].first_instance + atomicAdd(commands[command].instance_count, 1u);
        placements[place] = CasterPlacement(
            vec4[](rows[0], rows[1], rows[2]), caster_faces[record].region, lights[task.light].near_m, record);
    }
}
