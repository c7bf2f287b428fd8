#version 460
// Fills the blocks of the mask, a few to each workgroup, and says how widely each pixel may be smoothed.
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "include/filter.glsl"
#include "include/lights.glsl"
#include "include/mask_format.glsl"
#include "include/work.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 8) writeonly buffer Blocks { uint16_t block_codes[]; };

// The change in position, along the surface, to the next pixel on an axis of the screen.
vec3 pixel_step(Receiver receiver, vec3 axis) {
    vec3 to_eye = toward_eye(receiver.position);
    vec3 step = axis - to_eye * (dot(axis, receiver.normal) / max(dot(to_eye, receiver.normal), TINY));
    return step * pixel_size_at(receiver.position);
}

// Smoothing is allowed once the penumbra's half-width is a few pixels along that axis.
uint smoothing_width(vec3 step, vec3 to_light, float half_width_m) {
    float across_light = dot(step, step) - square(dot(step, to_light)), width = square(half_width_m);
    return width > square(5.0) * across_light ? WIDTH_5 : width > square(1.3) * across_light ? WIDTH_3 : WIDTH_1;
}

void main() {
    uint first = GROUP_INDEX * BLOCKS_PER_GROUP;
    uint end = min(first + BLOCKS_PER_GROUP, min(counters.blocks, view.block_capacity));
    // Tiles start at multiples of the pattern's size.
    Spiral spiral = spiral_of(ivec2(gl_LocalInvocationID.xy));
    uint taps = 0u;
    for (uint block = first; block < end;) {
        // A tile's blocks mostly follow one another.
        uint tile = jobs[block_jobs[block]].tile;
        Receiver receiver = receiver_at(tile_origin(tile) + ivec2(gl_LocalInvocationID.xy));
        vec3 right = pixel_step(receiver, view.right), down = pixel_step(receiver, view.down);
        uint own_part = PARTS;
        [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
            own_part = receiver.receives && is_member(tiles[tile].parts[i].members, gl_LocalInvocationIndex) ? i : own_part;
        }
        // Smoothing reads a little way past where the light ends.
        float margin = 8.0 * pixel_size_at(receiver.position);
        do {
            uint job = block_jobs[block];
            LightData light = lights[jobs[job].light];
            uint code = CODE_UNUSED;
            vec3 offset = offset_to(light, receiver.position);
            bool in_range = dot(offset, offset) < square(light.range_m + margin);
            if (light.cos_outer > -1.0) in_range = in_range && outside_cone(light, -offset) <= margin;
            [[dont_unroll]] for (uint part = 0u; part < PARTS; ++part) {
                uint verdict = jobs[job].parts[part].verdict;
                if (verdict != UNFILTERED) {
                    code = part == own_part ? code_of(verdict) : code;
                } else if (part == own_part && in_range) {
                    Shadow shadow = shadow_at(light, jobs[job].parts[part].bound, receiver, spiral);
                    code = encode_visibility(shadow.visibility);
                    uint widths = WIDTH_1 | WIDTH_1 << 2;
                    if (shadow.half_width_m > 0.0) {
                        widths = smoothing_width(right, normalize(offset), shadow.half_width_m)
                            | smoothing_width(down, normalize(offset), shadow.half_width_m) << 2;
                    }
                    code |= shadow.blocker_m < 0.0 ? WIDTH_UNKNOWN : widths;
                    code |= shadow.averted ? CODE_UNUSED : 0u;
                    taps += shadow.taps;
                }
            }
            block_codes[block * TILE * TILE + gl_LocalInvocationIndex] = uint16_t(code);
            ++block;
        } while (block < end && jobs[block_jobs[min(block, end - 1u)]].tile == tile);
    }
    COUNT_TAPS(taps);
}
