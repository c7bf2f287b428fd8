#version 460
// For each candidate, finds the faces that see it and the level of detail for each, and counts it in their commands.
#include "include/caster_culling.glsl"

// How far a simplified caster may be from the true one, in texels, by the sum of the simplifier's estimates. It moves
// mostly inwards, so the filter's clearance keeps a surface from being shaded by its own stand-in.
const float SIMPLIFYING_TEXELS = 0.3;

float distance_to(Extent box) { return length(max(abs(box.centre) - box.half_size, 0.0)); }

// Whether one of the light's section planes cuts away all of a box, and whether any cuts away some.
bvec2 cuts_of(uint light, Extent box) {
    vec2 highest = vec2(-1.0);
    for (uint i = 0u; i < lights[light].cuts.count; ++i) {
        highest = max(highest, heights_of(box, lights[light].cuts.planes[i]));
    }
    return greaterThan(highest, vec2(0.0));
}

// Whether a box, in the face's axes, may cover the centre of a texel. Whatever covers none draws nothing.
bool covers_texel(uint record, Extent box) {
    vec2 centre = caster_faces[record].centre;
    float tangent = caster_faces[record].tangent, scale = caster_faces[record].scale;
    float sun_m = caster_faces[record].sun_m;
    float near_z = max(greatest(abs(box.centre.xy) - box.half_size.xy) / (greatest(abs(centre)) + tangent), 1e-18);
    if (sun_m > 0.0) box = Extent(vec3(box.centre.xy, sun_m), vec3(box.half_size.xy, 0.0));
    vec4 seen = tangents_of(box.centre, box.half_size, sun_m > 0.0 ? sun_m : near_z) - centre.xyxy;
    // Counted from the region's middle, which is a corner of four texels. A window that is far off its axis has
    // tangents too coarse to place a texel.
    float margin = params.rounding_texels + 5e-7 * (greatest(abs(centre)) + tangent) * scale;
    vec2 low = max(seen.xy, -tangent) * scale - 0.5 - margin, high = min(seen.zw, tangent) * scale - 0.5 + margin;
    return (sun_m > 0.0 || box.centre.z + box.half_size.z >= near_z) && all(greaterThanEqual(floor(high), low));
}

// A solid's front faces hide its back faces from a light that is outside it, with room for the near plane's corners.
bool is_outside(uint light, uint instance, mat4x3 transform) {
    Extent whole = moved(transform, instances[instance].centre, instances[instance].half_size);
    bool is_clear = is_sun(light) || distance_to(whole) > lights[light].radius_m + 3.0 * lights[light].near_m;
    return is_clear && !cuts_of(light, whole).y;
}

uint choose(Task task) {
    Cluster cluster = clusters[task.cluster];
    uint light = task.light, shape = cluster.shape;
    uvec3 firsts = command_table[task.table + shape];
    mat4x3 transform = light_from_object(light, cluster.instance);
    Extent box = moved(transform, shapes[shape].centre, shapes[shape].half_size);
    float distance_m = is_sun(light) ? -lights[light].near_m : distance_to(box);
    bvec2 cuts = cuts_of(light, box);
    bool culls = params.culls != 0u;
    if (firsts[BOTH_SIDES] == NO_COMMAND || culls && (distance_m >= lights[light].range_m || cuts.x)) return 0u;

    uint way = BOTH_SIDES, choice = 0u;
    if (culls && firsts[FRONT_ONLY] != NO_COMMAND && is_outside(light, cluster.instance, transform)) way = FRONT_ONLY;
    if (lights[light].trims != 0u && (distance_m < lights[light].radius_m || cuts.y)) way = TRIMMED;
    uint first = way == BOTH_SIDES ? firsts.x : way == FRONT_ONLY ? firsts.y : firsts.z;
    float allowed = way == TRIMMED ? -1.0 : SIMPLIFYING_TEXELS * distance_m / instances[cluster.instance].stretch;
    // A light with one face to try may be a spot, whose face is wider than a cube's.
    bool narrows = culls && !is_sun(light) && task.faces != 1u << FORWARD_FACE;
    uint faces = task.faces & (narrows ? faces_facing(box.centre, box.half_size, WIDEST_REGION) : ~0u);
    for (; faces != 0u; faces &= faces - 1u) {
        uint face = findLSB(faces), record = record_of(light, face), axes = is_sun(light) ? FORWARD_FACE : face, level;
        Extent seen = Extent(into_cube_face(axes, box.centre), abs(into_cube_face(axes, box.half_size)));
        if (culls && !covers_texel(record, seen)) continue;
        float error = allowed / caster_faces[record].scale;
        CHOOSE_LEVEL(level, shapes[shape].caster, error);
        atomicAdd(commands[first + level].instance_count, 1u);
        choice |= level + 1u << 4u * face | way << WAY_SHIFT;
    }
    return choice;
}

void main() {
    uint candidate = own_number();
    if (candidate < params.count) choices[candidate] = choose(task_of(candidate, params.tasks));
}
