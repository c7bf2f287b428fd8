// Depth for a device that rounds triangles' corners coarsely, to a sixteenth of a pixel.
//
// Such a device may set a triangle up from its rounded corners before it clips it. For a floor that runs far behind the
// eye or the light, the rounding of a far corner then moves the near part by many pixels, and the floor shades itself.
// Whatever is interpolated still lies in the true plane, so that plane's depth at the pixel's centre can be had back.
#ifndef EXACT_DEPTH_GLSL
#define EXACT_DEPTH_GLSL

// A surface that is off by fewer pixels than this keeps the device's depth, which never leaves its triangle's range. It
// is two steps of the coarsest grid that Vulkan allows, and the filter's offsets allow for it.
const float ROUNDED_PIXELS = 0.125;

// `clip` is the interpolated clip position, and `size` that of the viewport, which starts at 0. It takes derivatives,
// so it comes before any discard.
float exact_depth(vec4 clip, vec2 size) {
    vec3 point = clip.xyz / clip.w, along_x = dFdx(point), along_y = dFdy(point);
    vec2 off = gl_FragCoord.xy / size * 2.0 - 1.0 - point.xy;
    float depth = point.z + dot(vec2(along_x.z, along_y.z), inverse(mat2(along_x.xy, along_y.xy)) * off);
    bool is_off = any(greaterThan(abs(off) * size * 0.5, vec2(ROUNDED_PIXELS)));
    return is_off && depth > 0.0 && depth <= 1.0 ? depth : gl_FragCoord.z;
}
#endif
