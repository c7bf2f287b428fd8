#version 460
// Face normals from depth alone. Depth is linear across the screen on a triangle, so along each axis the slope is
// taken from whichever three pixels around this one are most nearly in line.
#include "include/view.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 18, r32ui) uniform writeonly uimage2D derived_normals;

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

vec3 tangent_along(ivec2 axis, ivec2 pixel, float depth, vec4 point) {
    // Backwards, then forwards.
    vec2 near = vec2(rise_to(pixel - axis, depth), rise_to(pixel + axis, depth));
    vec2 far = vec2(rise_to(pixel - 2 * axis, depth), rise_to(pixel + 2 * axis, depth));
    // With nothing in line, the nearer neighbour is the better guess.
    vec2 bend = min(abs(far - 2.0 * near), abs(near));
    // If the two neighbours are in line, either will do.
    bend = min(bend, abs(near.x + near.y) + 1e-3 * bend + vec2(equal(near, vec2(HUGE))) * HUGE);
    float slope = bend.x < bend.y ? -near.x : near.y;
    vec3 tangent = step_along(axis, slope, point);
    // A long step that nothing bears out leads off a thin object, which is then taken to face the eye.
    bool guessed = min(bend.x, bend.y) > 0.25 * abs(slope);
    bool jumps = abs(slope) == HUGE || (guessed && length(tangent) > 4.0 * pixel_size_at(point.xyz / point.w));
    return normalize(jumps ? step_along(axis, 0.0, point) : tangent);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    float depth = texelFetch(depth_image, pixel, 0).x;
    vec3 normal = vec3(0.0, 1.0, 0.0);
    if (depth != view.far_depth) {
        vec4 point = view.relative_from_pixel * vec4(vec2(pixel) + 0.5, depth, 1.0);
        normal =
            cross(tangent_along(ivec2(0, 1), pixel, depth, point), tangent_along(ivec2(1, 0), pixel, depth, point));
        if (dot(normal, toward_eye(point.xyz / point.w)) < 0.0) normal = -normal;
    }
    imageStore(derived_normals, pixel, uvec4(encode_receiver(normal, true)));
}
