#version 460
// Meters a grid of pixels in one workgroup, and chooses the exposure from this frame alone.
#include "include/unlit.glsl"

layout(local_size_x = 128) in;
layout(binding = 30) writeonly buffer Exposure { float exposure; };

const uint ROWS = 72u;
// What the metered luminance is brought to.
const float MIDDLE_GREY = 0.18;
// The same for a picture with its surroundings, which are not darkened by any albedo.
const float LIGHT_GREY = 0.26;
// The most that the surfaces alone are brought to, however dark the background.
const float BRIGHTEST_SUBJECT = 0.65;

// Sums of square roots, each with its weight: of the surfaces, then of the whole picture.
shared vec4 columns[gl_WorkGroupSize.x];

float exposure_for(float target, vec2 roots_and_count) {
    return roots_and_count.x > 0.0 ? min(target * square(roots_and_count.y / roots_and_count.x), HUGE) : HUGE;
}

void main() {
    uint column = gl_LocalInvocationID.x;
    // The mean of square roots heeds neither black shadows, as a logarithmic mean does, nor a few bright lamps.
    vec4 sums = vec4(0.0);
    vec2 spacing = vec2(textureSize(luminance, 0)) / vec2(gl_WorkGroupSize.x, ROWS);
    for (uint row = 0u; row < ROWS; ++row) {
        vec3 plain;
        vec4 texel = lit_part(ivec2((vec2(column, row) + 0.5) * spacing), plain);
        float metered = luminance_of(texel.rgb);
        if (metered > 0.0) sums += vec2(sqrt(metered), 1.0).xyxy * vec2(texel.a, 1.0).xxyy;
    }
    columns[column] = sums;
    barrier();
    if (column == 0u) {
        for (uint i = 1u; i < gl_WorkGroupSize.x; ++i) sums += columns[i];
        // Surroundings tell how much light arrives, so that against them white stays white and black stays black.
        float chosen = exposure_for(MIDDLE_GREY, sums.xy);
        if (params.meters_background != 0u) chosen =
            min(exposure_for(BRIGHTEST_SUBJECT, sums.xy), exposure_for(LIGHT_GREY, sums.zw));
        exposure = chosen < HUGE ? chosen : 1.0;
    }
}
