#version 460
// Smooths stair steps from this picture alone. It follows an edge both ways to its steps, takes the true edge to run
// straight between them, and blends each pixel by the area that this cuts off [after Reshetov 2009].
#include "include/common.glsl"
#include "include/srgb.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 32) uniform sampler2D picture;
layout(binding = 31, rgba8) uniform writeonly image2D display;

// Of sRGB codes from 0 to 1. Fainter steps are hard to see.
const float LEAST_CONTRAST = 0.07;
// In pixels, each way.
const int FARTHEST = 12;

vec3 code_at(ivec2 pixel) { return texelFetch(picture, clamp(pixel, ivec2(0), textureSize(picture, 0) - 1), 0).rgb; }

float luma_at(ivec2 pixel) { return luminance_of(code_at(pixel)); }

// The distance to the edge's end: positive if it steps into the pixel's own row there, negative if away from it.
float follow(ivec2 pixel, ivec2 along, ivec2 across, float own, float other) {
    float drift = 0.0;
    int steps = 0;
    while (abs(drift) < 0.5 && steps < FARTHEST) {
        ivec2 at = pixel + ++steps * along;
        drift = (luma_at(at) + luma_at(at + across) - own - other) / (other - own);
    }
    return (float(steps) - 0.5) * (drift >= 0.5 ? 1.0 : -1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(display)))) return;
    vec3 code = code_at(pixel);
    float own = luminance_of(code);
    vec2 before = vec2(luma_at(pixel - ivec2(1, 0)), luma_at(pixel - ivec2(0, 1)));
    vec2 after = vec2(luma_at(pixel + ivec2(1, 0)), luma_at(pixel + ivec2(0, 1)));
    vec2 contrast = max(abs(before - own), abs(after - own));
    if (greatest(contrast) > LEAST_CONTRAST) {
        // At a step both axes have contrast, and the diagonal neighbours say which way the edge runs.
        float falling = luma_at(pixel + 1) - luma_at(pixel - 1);
        float rising = luma_at(pixel + ivec2(1, -1)) - luma_at(pixel + ivec2(-1, 1));
        vec2 strength = contrast * (abs(vec2(falling + rising, falling - rising)) + 2.0 * contrast);
        bool upright = strength.x > strength.y;
        ivec2 along = upright ? ivec2(0, 1) : ivec2(1, 0);
        vec2 sides = upright ? vec2(before.x, after.x) : vec2(before.y, after.y);
        bool backward = abs(sides[0] - own) > abs(sides[1] - own);
        ivec2 across = backward ? -along.yx : along.yx;
        float other = backward ? sides[0] : sides[1];

        vec2 ends = vec2(follow(pixel, -along, across, own, other), follow(pixel, along, across, own, other));
        float span = abs(ends.x) + abs(ends.y), nearer = abs(ends.x) < abs(ends.y) ? ends.x : ends.y;
        float area = nearer > 0.0 ? 0.5 - nearer / span : 0.0;
        // The edge crosses the middle pixel of a run, and cuts a triangle off it.
        if (ends.x == -ends.y) area = 0.125 / span;
        if (area > 0.0) code =
            srgb_from_linear(mix(linear_from_srgb(code), linear_from_srgb(code_at(pixel + across)), area));
    }
    imageStore(display, pixel, vec4(code, 1.0));
}
