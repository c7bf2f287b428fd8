// What the three dispatches that turn candidates into the casters' draws share.
//
// A candidate is a cluster and a light. Each shape has a command for each of its levels and each way of drawing it, and
// the command draws one instance for each face that sees a cluster of that shape in that way.
#ifndef CASTER_CULLING_GLSL
#define CASTER_CULLING_GLSL
#include "clusters.glsl"
#include "cube.glsl"

layout(push_constant) uniform Params { CullCastersParams params; };
layout(binding = 48) readonly buffer CasterFaces { CasterFace caster_faces[]; };
layout(binding = 56) readonly buffer CasterLights { CasterLight lights[]; };
// For each shape, its first command for each way of drawing it.
layout(binding = 57) readonly buffer CommandTable { uvec3 command_table[]; };
// For each candidate: four bits for each face, which are 0 or one more than the level, and above those the way.
layout(binding = 58) buffer Choices { uint choices[]; };

const uint BOTH_SIDES = 0u, FRONT_ONLY = 1u, TRIMMED = 2u;
const uint WAY_SHIFT = 24u;

bool is_sun(uint light) { return lights[light].near_m < 0.0; }

// The place of a face's record.
uint record_of(uint light, uint face) {
    return lights[light].first_face + bitCount(lights[light].faces & (1u << face) - 1u);
}

// From an instance's own space into a light's axes, relative to the light.
mat4x3 light_from_object(uint light, uint instance) {
    mat3 turn = lights[light].light_from_world, axes = turn * instances[instance].axes;
    return mat4x3(axes[0], axes[1], axes[2], turn * offset_between(lights[light].place, instances[instance].origin));
}
#endif
