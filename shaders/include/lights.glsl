// Point, spot and directional lights [KHR_lights_punctual].
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL
#include "common.glsl"

layout(binding = 3) readonly buffer Lights { LightData lights[]; };

bool has_faces(LightData light) { return light.first_face < WALLED_OFF; }

// Towards the light. A directional light is a metre away from everything, so that its lux count as candela.
vec3 offset_to(LightData light, vec3 position) {
    return mix(light.position - position, -light.direction, bvec3(light.sun_m > 0.0));
}

float range_window(LightData light, float distance_squared) {
    return max(1.0 - square(distance_squared * (1.0 / square(light.range_m))), 0.0);
}

// What a light's intensity is multiplied by to give the illuminance on a surface that faces it: the inverse square,
// faded to nothing at the range and the outer cone.
float attenuation(LightData light, vec3 position, out vec3 to_light) {
    vec3 offset = offset_to(light, position);
    // Inside the light's sphere, or within a micrometre of a point, it grows no further.
    float distance_squared = max(dot(offset, offset), max(square(light.sun_m > 0.0 ? 0.0 : light.radius_m), 1e-12));
    to_light = offset * inversesqrt(max(dot(offset, offset), TINY));
    float window = range_window(light, distance_squared);
    float cone = clamp((-dot(to_light, light.direction) - light.cos_outer) * light.cone_scale, 0.0, 1.0);
    return window * mix(cone, square(cone), light.cone_squared) / distance_squared;
}

// How far a point is outside a spot's cone, or less. For a point light it is never above 0.
float outside_cone(LightData light, vec3 offset) {
    float along = dot(offset, light.direction);
    float across = sqrt(max(dot(offset, offset) - square(along), 0.0));
    return across * light.cos_outer - along * sqrt(1.0 - square(light.cos_outer));
}

// False only if no light arrives anywhere in the box.
bool reaches(LightData light, vec3 low, vec3 high) {
    vec3 gap = max(max(low - light.position, light.position - high), 0.0);
    return dot(gap, gap) < square(light.range_m)
        && outside_cone(light, (low + high) * 0.5 - light.position) <= 0.5 * distance(low, high);
}
#endif
