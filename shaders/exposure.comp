#version 460
// Meters a grid of pixels in one workgroup, and chooses the exposure from this frame alone.
#include "include/common.glsl"

layout(local_size_x = 128) in;
layout(binding = 29) uniform sampler2D luminance;
layout(binding = 30) writeonly buffer Exposure { float exposure; };

const uint ROWS = 72u;
// What the metered luminance is brought to.
const float MIDDLE_GREY = 0.18;

shared vec2 columns[gl_WorkGroupSize.x];

void main() {
    uint column = gl_LocalInvocationID.x;
    // The mean of square roots heeds neither black shadows, as a logarithmic mean does, nor a few bright lamps.
    vec2 roots_and_count = vec2(0.0);
    for (uint row = 0u; row < ROWS; ++row) {
        vec4 texel = textureLod(luminance, (vec2(column, row) + 0.5) / vec2(gl_WorkGroupSize.x, ROWS), 0.0);
        float metered = luminance_of(texel.rgb);
        if (metered > 0.0) roots_and_count += vec2(sqrt(metered), 1.0) * texel.a;
    }
    columns[column] = roots_and_count;
    barrier();
    if (column == 0u) {
        for (uint i = 1u; i < gl_WorkGroupSize.x; ++i) roots_and_count += columns[i];
        exposure = roots_and_count.x > 0.0 ? min(MIDDLE_GREY * square(roots_and_count.y / roots_and_count.x), HUGE) : 1.0;
    }
}
