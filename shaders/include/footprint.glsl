// The texels that the filter can read for any pixel of a tile's part, and thresholds that hold for all of them.
#ifndef FOOTPRINT_GLSL
#define FOOTPRINT_GLSL
#include "atlas.glsl"
#include "mask_format.glsl"

// A part in the light's axes, relative to the light.
struct Patch {
    vec3 centre;
    vec3 extent;
    vec3 normal;
    float near_m;
    float far_m;
    // Of the light above the part's plane...
    float height;
    // ...and how much that can differ above a pixel's own.
    float tilt_m;
    float spread_m;
    float spread_normal;
    float error_m;
    bool has_facets;
};

Patch patch_of(LightData light, Part part) {
    mat3 turn = light.light_from_world;
    vec3 middle = 0.5 * (part.low + part.high), half_size = 0.5 * (part.high - part.low);
    vec3 centre = middle, anchor = part.anchor, normal = part.normal, unused = normal;
    into_light(light, centre, unused);
    into_light(light, anchor, normal);
    vec3 extent = mat3(abs(turn[0]), abs(turn[1]), abs(turn[2])) * half_size;
    // The map that brings a directional light in stretches the scene by no more than this.
    float stretch = light.sun_m > 0.0 ? 1.5 : 1.0;
    if (light.sun_m > 0.0) {
        float deepest = 1.0 / (light.sun_m / centre.z - extent.z / light.sun_m);
        extent = (vec3(extent.xy, 0.0) + abs(centre) * extent.z / light.sun_m) * deepest;
    }
    float far_m = length(abs(centre) + extent);
    // Rounding moves a pixel by less than this.
    float rounding = 5e-7 * (greatest(abs(middle)) + far_m);
    float error_m = position_error(middle + sign(view.pixel_size.xyz) * half_size, far_m + 2.0 * greatest(half_size));
    float spread_m = stretch * part.spread_m, spread_normal = stretch * part.spread_normal;
    return Patch(
        centre, extent + rounding, normal, max(length(max(abs(centre) - extent, 0.0)), TINY), far_m,
        -dot(anchor, normal), spread_m + spread_normal * far_m + rounding, spread_m, spread_normal, error_m,
        (part.traits & HAS_FACETS) != 0u);
}

// A bit for each face that a tap within `radius` of the part can fall on.
uint faces_touched(LightData light, uint only_face, Patch part, float radius) {
    if (only_face != ANY_FACE) return 1u << only_face;
    vec3 extent = part.extent + radius;
    if (light.sun_m > 0.0) {
        // A cascade overlaps a rectangle just when it holds that rectangle turned inside out.
        vec4 tangents = tangents_of(part.centre, extent, TINY);
        return (2u << cascade_holding(light, tangents)) - (1u << cascade_holding(light, tangents.zwxy));
    }
    return faces_facing(part.centre, extent, 1.0);
}

// The one face that serves every such tap, if need be with its guard band; or ANY_FACE.
uint face_holding(LightData light, Patch part, float radius) {
    uint touched = faces_touched(light, ANY_FACE, part, radius);
    if ((touched & touched - 1u) == 0u) return findLSB(touched | 32u);
    if (light.sun_m > 0.0) return ANY_FACE;
    uint index = face_toward(light, part.centre);
    vec3 centre = into_face(light, index, part.centre), extent = abs(into_face(light, index, part.extent));
    return holds(faces[light.first_face + index], tangents_of(centre, extent + radius, TINY)) ? index : ANY_FACE;
}

struct Footprint {
    FaceData face;
    // The least and greatest corner that a tap can gather at...
    vec4 corners;
    // ...and that a centre tap can.
    vec4 centres;
    // A texel is at least this wide at the part.
    float texel_m;
    // A texel that is behind either low threshold is no pixel's blocker. One in front of both high thresholds is
    // every pixel's. The front ones are inverse distances.
    vec3 low_surface;
    vec3 high_surface;
    float low_front;
    float high_front;
};

// `shared_edges` says that taps beyond the face's 90° go to its neighbours, not to its guard band.
Footprint footprint_of(LightData light, uint index, bool shared_edges, Patch part, float radius) {
    Footprint print;
    FaceData face = faces[light.first_face + index];
    print.face = face;
    vec3 centre = into_face(light, index, part.centre), extent = abs(into_face(light, index, part.extent));
    float aside = greatest(abs(centre.xy) - extent.xy - radius);
    float near_z = max(max(centre.z - extent.z - radius, shared_edges ? aside : 0.0), 1e-6 * part.far_m);
    vec4 limits = tap_limits(face);
    float edge = shared_edges ? face.scale + 0.01 : HUGE;
    print.corners = floor(clamp(clamp(tangents_of(centre, extent + radius, near_z) * face.scale, -edge, edge),
        limits.xyxy, limits.zwzw) + 0.5);
    print.centres = floor(clamp(clamp(tangents_of(centre, extent, near_z) * face.scale, -edge, edge), limits.xyxy,
        limits.zwzw) + 0.5);
    print.texel_m = near_z * inversesqrt(square(face.scale) + square(greatest(abs(print.corners)) + 1.0));

    // A pixel's plane parts from the part's by more the farther along it a tap lands.
    float sideways = radius + 2.2 * part.far_m / face.scale;
    float lowest = part.height - part.tilt_m;
    float spread = part.spread_m + part.spread_normal * part.far_m * min(sideways / max(lowest, TINY), 1.0);
    float low_offset = clearance(face, part.near_m, lowest) - spread;
    float high_offset = clearance(face, part.far_m, part.height + part.tilt_m) + part.error_m;
    vec3 normal = into_face(light, index, part.normal);
    float high_height = part.height - high_offset - spread;
    print.low_surface = lowest > 0.0 ? threshold_of(face, normal, part.height - low_offset) : vec3(0.0);
    print.high_surface = min(lowest, high_height) > 0.0 ? threshold_of(face, normal, high_height)
        : vec3(0.0, 0.0, HUGE);
    print.low_front = inversesqrt(1.0 + square(sideways / part.near_m)) / part.far_m;
    print.high_front = 1.0 / max(part.near_m - high_offset, 1e-20);
    return print;
}

// The length of the ray (u, v, 1) through a position in texels.
float ray_length(FaceData face, vec2 position) { return sqrt(1.0 + dot(position, position) / square(face.scale)); }

// The least kernel radius with which a tap can gather at a corner from `low` to `high`.
float gap_to_part(Footprint print, vec2 low, vec2 high) {
    return max(greatest(max(low - print.centres.zw, print.centres.xy - high)) - 1.0, 0.0) * print.texel_m;
}
#endif
