// The sRGB transfer function [IEC 61966-2-1].
#ifndef SRGB_GLSL
#define SRGB_GLSL

vec3 srgb_from_linear(vec3 color) {
    return mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 code) {
    return mix(code / 12.92, pow((code + 0.055) / 1.055, vec3(2.4)), greaterThan(code, vec3(0.04045)));
}
#endif
