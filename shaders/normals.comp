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

float slope_along(ivec2 axis, ivec2 pixel, float depth) {
    // Backwards, then forwards.
    vec2 near = vec2(rise_to(pixel - axis, depth), rise_to(pixel + axis, depth));
    vec2 far = vec2(rise_to(pixel - 2 * axis, depth), rise_to(pixel + 2 * axis, depth));
    // A surface that is two pixels wide has nothing in line, and then the nearer neighbour is the better guess.
    vec2 bend = min(abs(far - 2.0 * near), abs(near) + abs(near.x + near.y) * 1e-3);
    bend = min(bend, abs(near.x + near.y) + 1e-3 * bend + vec2(equal(near, vec2(HUGE))) * HUGE);
    float slope = bend.x < bend.y ? -near.x : near.y;
    return abs(slope) == HUGE ? 0.0 : slope;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    float depth = texelFetch(depth_image, pixel, 0).x;
    vec3 normal = vec3(0.0, 1.0, 0.0);
    if (depth != view.far_depth) {
        vec4 point = view.relative_from_pixel * vec4(vec2(pixel) + 0.5, depth, 1.0);
        vec3 position = point.xyz / point.w;
        // The derivatives of the position, as the difference of two positions would lose most of its digits.
        vec4 right = view.relative_from_pixel * vec4(1.0, 0.0, slope_along(ivec2(1, 0), pixel, depth), 0.0);
        vec4 down = view.relative_from_pixel * vec4(0.0, 1.0, slope_along(ivec2(0, 1), pixel, depth), 0.0);
        normal = cross(normalize(down.xyz - position * down.w), normalize(right.xyz - position * right.w));
        if (dot(normal, toward_eye(position)) < 0.0) normal = -normal;
    }
    imageStore(derived_normals, pixel, uvec4(encode_receiver(normal, true)));
}
