// The frame's view, and the surfaces that it shows.
#ifndef VIEW_GLSL
#define VIEW_GLSL
#include "common.glsl"

layout(binding = 0) uniform View { ViewData view; };
layout(binding = 1) uniform sampler2D depth_image;
layout(binding = 2) uniform usampler2D receiver_image;

// A point that shadows may fall on.
struct Receiver {
    vec3 position;
    // Of the triangle, on the side that is seen.
    vec3 normal;
    bool exists;
    bool receives;
    // How far the smooth surface that the triangle stands for is above it.
    float bulge_m;
};

Receiver receiver_at(ivec2 pixel) {
    ivec2 inside = min(pixel, ivec2(view.size) - 1);
    float depth = texelFetch(depth_image, inside, 0).x;
    uint code = texelFetch(receiver_image, inside, 0).x;
    bool exists = depth != view.far_depth && inside == pixel;
    vec4 point = view.relative_from_pixel * vec4(vec2(pixel) + 0.5, exists ? depth : 0.5, 1.0);
    return Receiver(point.xyz * (1.0 / point.w), decode_face_normal(code), exists, exists && (code & 1u) != 0u,
        decode_bulge(code));
}

float pixel_size_at(vec3 position) { return dot(view.pixel_size, vec4(position, 1.0)); }

// Not of unit length.
vec3 toward_eye(vec3 position) { return view.eye.xyz - position * view.eye.w; }

ivec2 tile_origin(uint tile) { return ivec2(uvec2(tile % view.tiles.x, tile / view.tiles.x) * TILE); }
#endif
