#version 460
// Fills the blocks of the mask, a workgroup to each, and says how widely each pixel may be smoothed.
#extension GL_KHR_shader_subgroup_arithmetic : require
#define BLOCKS_ACCESS writeonly
#include "include/filter.glsl"
#include "include/lights.glsl"
#include "include/mask_format.glsl"
#include "include/work.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

// How widely the mask may be smoothed along one axis of the screen, given in the world.
uint smoothing_width(Receiver receiver, vec3 to_light, vec3 axis, float half_width_m) {
    vec3 to_eye = toward_eye(receiver.position);
    vec3 step = axis - to_eye * (dot(axis, receiver.normal) / max(dot(to_eye, receiver.normal), TINY));
    float step_squared = (dot(step, step) - square(dot(step, to_light))) * square(pixel_size_at(receiver.position));
    float pixels_squared = square(half_width_m) / max(step_squared, TINY);
    return pixels_squared > square(6.0) ? WIDTH_5 : pixels_squared > square(2.0) ? WIDTH_3 : WIDTH_1;
}

void main() {
    uint block = GROUP_INDEX;
    if (block >= min(counters.blocks, view.block_capacity)) return;
    BlockOwner owner = block_owners[block];
    Pair pair = pairs[owner.pair];
    LightData light = lights[pair.light];
    ivec2 pixel = tile_origin(owner.tile) + ivec2(gl_LocalInvocationID.xy);
    Receiver receiver = receiver_at(pixel);

    uint code = CODE_UNUSED, taps = 0u;
    // Smoothing reads a little way past where the light ends.
    vec3 margin = vec3(8.0 * pixel_size_at(receiver.position));
    if (receiver.receives && reaches(light, receiver.position - margin, receiver.position + margin)) {
        Shadow shadow = shadow_at(light, pair.bound, receiver, pixel, 1u);
        vec3 to_light = normalize(light.position - receiver.position);
        uint widths = smoothing_width(receiver, to_light, view.right, shadow.half_width_m)
            | smoothing_width(receiver, to_light, view.down, shadow.half_width_m) << 2;
        code = encode_visibility(shadow.visibility) | (shadow.blocker_m < 0.0 ? WIDTH_UNKNOWN : widths);
        taps = shadow.taps;
    }
    block_codes[block * TILE * TILE + gl_LocalInvocationIndex] = uint16_t(code);
    taps = subgroupAdd(taps);
    if (subgroupElect()) atomicAdd(counters.taps[block % counters.taps.length()], taps);
}
