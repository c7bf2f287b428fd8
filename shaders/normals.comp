#version 460
// Face normals from depth alone. Depth is linear across the screen on a triangle, so along each axis the slope is
// taken from whichever three pixels around this one are most nearly in line. Depth does not say which triangles stand
// for a smooth surface, so one is taken to if the surface falls gently away beside it.
#include "include/view.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 18, r32ui) uniform writeonly uimage2D derived_normals;

// The bare numbers here were chosen by comparing with the shadows that true normals give.

// How many pixels away to look for the next facet.
const int REACH = 8;

// HUGE where there is no surface.
float rise_to(ivec2 pixel, float from) {
    float depth = texelFetch(depth_image, clamp(pixel, ivec2(0), ivec2(view.size) - 1), 0).x;
    return all(lessThan(uvec2(pixel), view.size)) && depth != view.far_depth ? depth - from : HUGE;
}

// How the position changes to the next pixel. The difference of two positions would lose most of its digits.
vec3 step_along(ivec2 axis, float slope, vec4 point) {
    vec4 change = view.relative_from_pixel * vec4(axis, slope, 0.0);
    return (change.xyz - point.xyz * (change.w / point.w)) / point.w;
}

// `doubt_m` grows to how far out of line the three pixels are.
vec3 tangent_along(ivec2 axis, ivec2 pixel, float depth, vec4 point, inout float doubt_m) {
    // Backwards, then forwards.
    vec2 near = vec2(rise_to(pixel - axis, depth), rise_to(pixel + axis, depth));
    vec2 far = vec2(rise_to(pixel - 2 * axis, depth), rise_to(pixel + 2 * axis, depth));
    // With nothing in line, the nearer neighbour is the better guess.
    vec2 bend = min(abs(far - 2.0 * near), abs(near));
    // If the two neighbours are in line, either will do.
    bend = min(bend, abs(near.x + near.y) + 1e-3 * bend + vec2(equal(near, vec2(HUGE))) * HUGE);
    float slope = bend.x < bend.y ? -near.x : near.y;
    vec3 tangent = step_along(axis, slope, point);
    doubt_m = max(doubt_m, min(min(bend.x, bend.y), 1.0) * length(step_along(ivec2(0), 1.0, point)));
    // A long step that nothing bears out leads off a thin object, which is then taken to face the eye.
    bool guessed = min(bend.x, bend.y) > 0.25 * abs(slope);
    bool jumps = abs(slope) == HUGE || (guessed && length(tangent) > 5.0 * pixel_size_at(point.xyz / point.w));
    return normalize(jumps ? step_along(axis, 0.0, point) : tangent);
}

// How far the surface at another pixel is below this one's plane, or 0 unless it falls there as gently as a facet may.
float fall_to(ivec2 other, float depth, vec3 position, vec3 normal) {
    float rise = rise_to(other, depth);
    if (rise == HUGE) return 0.0;
    vec4 point = view.relative_from_pixel * vec4(vec2(other) + 0.5, depth + rise, 1.0);
    vec3 step = point.xyz / point.w - position;
    float fall_m = -dot(step, normal), length_m = length(step);
    bool adjoins = length_m < 6.0 * float(REACH) * pixel_size_at(position);
    return adjoins && fall_m > 0.01 * length_m && fall_m < 0.45 * length_m ? fall_m : 0.0;
}

uint derive(ivec2 pixel, float depth) {
    vec4 point = view.relative_from_pixel * vec4(vec2(pixel) + 0.5, depth, 1.0);
    vec3 position = point.xyz / point.w;
    float doubt_m = 0.0, pixel_m = pixel_size_at(position);
    vec3 right = tangent_along(ivec2(1, 0), pixel, depth, point, doubt_m);
    vec3 normal = normalize(cross(tangent_along(ivec2(0, 1), pixel, depth, point, doubt_m), right));
    if (dot(normal, toward_eye(position)) < 0.0) normal = -normal;

    // Light may reach a facet from a little below its horizon, which also suits a normal that is in doubt.
    float bulge_m = doubt_m > 0.02 * pixel_m ? 0.1 * pixel_m : 0.0;
    const ivec2 SIDES[] = ivec2[](ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1));
    [[unroll]] for (int i = 0; i < 4; ++i) {
        bulge_m = max(bulge_m, 0.05 * fall_to(pixel + REACH * SIDES[i], depth, position, normal));
    }
    return bulge_m > 0.0 ? encode_facet(normal, true, bulge_m) : encode_receiver(normal, true);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    float depth = texelFetch(depth_image, pixel, 0).x;
    uint code = depth == view.far_depth ? encode_receiver(vec3(0.0, 1.0, 0.0), true) : derive(pixel, depth);
    imageStore(derived_normals, pixel, uvec4(code));
}
