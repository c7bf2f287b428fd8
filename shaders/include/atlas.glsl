// Finding a direction in the shadow atlas, and what counts as a blocker there.
//
// A face's texel at tangents (u, v) stands for the ray (u, v, 1), and holds 1 / z of what that ray meets first. Over
// any plane 1 / z is linear in u and v, so "in front of this plane" is a linear threshold on texels.
//
// A directional light is made a point light by a projective map of space, which keeps planes flat and sends its
// parallel rays through one point, `sun_m` before the middle of the scene. So it shares all that follows. Its faces
// are cascades, which all look along its axis.
#ifndef ATLAS_GLSL
#define ATLAS_GLSL
#include "cube.glsl"
#include "view.glsl"

layout(binding = 4) readonly buffer Faces { FaceData faces[]; };
layout(binding = 5) uniform sampler2D atlas;

// Takes a position and a normal into the light's axes, relative to the light.
void into_light(LightData light, inout vec3 position, inout vec3 normal) {
    position = light.light_from_world * (position - light.position);
    normal = light.light_from_world * normal;
    if (light.sun_m > 0.0) {
        normal = normalize(normal - vec3(0.0, 0.0, dot(normal, position) / light.sun_m));
        position = vec3(position.xy, light.sun_m) / (1.0 - position.z / light.sun_m);
    }
}

// The least and the greatest position at which a tap stays inside a face's region.
vec4 tap_limits(FaceData face) { return face.middle.xyxy + (face.half_size - 0.501) * vec4(-1.0, -1.0, 1.0, 1.0); }

// Whether a rectangle of tangents, least corner first, is within those limits.
bool holds(FaceData face, vec4 tangents) {
    vec4 beyond = (tangents * face.scale - tap_limits(face)) * vec4(-1.0, -1.0, 1.0, 1.0);
    return greatest(beyond) <= 0.0 && face.inverse_near > 0.0;
}

// The finest cascade that holds a rectangle of tangents, or else the coarsest.
uint cascade_holding(LightData light, vec4 tangents) {
    uint cascade = 0u;
    while (cascade + 1u < light.cascades && !holds(faces[light.first_face + cascade], tangents)) ++cascade;
    return cascade;
}

uint face_toward(LightData light, vec3 direction) {
    if (light.sun_m > 0.0) return cascade_holding(light, direction.xyxy / direction.z);
    vec3 size = abs(direction);
    uint axis = size.x >= greatest(size.yz) ? 0u : size.y >= size.z ? 1u : 2u;
    float along = axis == 0u ? direction.x : axis == 1u ? direction.y : direction.z;
    return 2u * axis + uint(along < 0.0);
}

vec3 into_face(LightData light, uint face, vec3 v) {
    return into_cube_face(light.sun_m > 0.0 ? FORWARD_FACE : face, v);
}

// 1 / z of the four texels around a corner, which is a position in the face.
vec4 gather(FaceData face, vec2 corner) {
    return textureGather(atlas, (face.centre + corner) * view.atlas_texel) * face.inverse_near;
}

// The threshold of the plane at `height` below the light, whose normal is given in the face's axes: its 1 / z at a
// position in texels is dot(threshold, (position, 1)).
vec3 threshold_of(FaceData face, vec3 normal, float height) {
    return vec3(normal.xy / face.scale, normal.z) * (-1.0 / height);
}

float threshold_at(vec3 threshold, vec2 position) { return dot(threshold.xy, position) + threshold.z; }

vec4 thresholds_around(vec3 threshold, vec2 corner) {
    return threshold_at(threshold, corner) + (threshold.x * GATHER_X + threshold.y * GATHER_Y);
}

// How far a blocker must rise above a receiver. A plane needs none, as each texel is compared at its own centre:
// this is for neighbouring triangles that fold towards the light. It is a fraction of a texel, and of the light's
// height above the receiver, so shadows stay attached.
float clearance(FaceData face, float distance_m, float height) {
    return min(0.3 * distance_m / face.scale, 0.25 * height);
}

// Whether a light at `height` above a receiver's plane is too far below it to give any light. A facet of a smooth
// surface may be turned 27° from it.
bool is_averted(LightData light, float height, float distance_m, bool is_facet) {
    return height + light.radius_m + (is_facet ? 0.45 * distance_m : 0.0) <= 0.0;
}

// What rasterizing and rounding can add to that.
float position_error(vec3 position, float distance_m) {
    return view.raster_error * pixel_size_at(position) + 2e-6 * (greatest(abs(position)) + distance_m);
}

// The radius, at the receiver, of the directions in which rays to the light cross a blocker. `ratio` is the
// receiver's distance from the light over the blocker's.
float kernel_radius(LightData light, float distance_m, float ratio) {
    float radius = clamp(light.radius_m * (ratio - 1.0), light.min_kernel_m, light.max_kernel_m);
    return min(radius, WIDEST_KERNEL * distance_m);
}
#endif
