// Light from the surroundings. Their texels are 32-bit floats, which not every device filters, so that is done here.
#ifndef ENVIRONMENT_GLSL
#define ENVIRONMENT_GLSL
#include "brdf.glsl"

layout(binding = 33) uniform Surroundings { EnvironmentData environment; };
// Each level after the one before.
layout(binding = 34) readonly buffer EnvironmentTexels { vec3 environment_texels[]; };

vec2 equirectangular(vec3 direction) {
    float around = abs(direction.x) + abs(direction.z) > 0.0 ? atan(direction.x, -direction.z) : 0.0;
    return vec2(0.5 + around / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

vec3 environment_at(vec2 uv, uint level) {
    int width = int(environment.width >> level);
    int first = 2 * (int(environment.width * environment.width) - width * width) / 3;
    vec2 at = uv * vec2(width, width / 2) - 0.5, share = fract(at);
    ivec2 x = (int(floor(at.x)) + ivec2(0, 1)) & (width - 1);
    ivec2 rows = first + width * clamp(int(floor(at.y)) + ivec2(0, 1), 0, width / 2 - 1);
    vec3 above = mix(environment_texels[rows[0] + x[0]], environment_texels[rows[0] + x[1]], share.x);
    vec3 below = mix(environment_texels[rows[1] + x[0]], environment_texels[rows[1] + x[1]], share.x);
    return mix(above, below, share.y);
}

// Irradiance over π.
vec3 environment_diffuse(vec3 n) {
    float terms[9] =
        float[](1.0, n.y, n.z, n.x, n.x * n.y, n.y * n.z, 3.0 * n.z * n.z - 1.0, n.x * n.z, n.x * n.x - n.y * n.y);
    vec3 total = vec3(0.0);
    [[unroll]] for (int i = 0; i < 9; ++i) total += environment.irradiance[i] * terms[i];
    return max(total, 0.0);
}

vec3 environment_specular(vec3 direction, float roughness) {
    vec2 uv = equirectangular(direction);
    float level = roughness * float(ENVIRONMENT_LEVELS - 1u);
    uint finer = min(uint(level), ENVIRONMENT_LEVELS - 2u);
    return mix(environment_at(uv, finer), environment_at(uv, finer + 1u), level - float(finer));
}

// The share of even light that highlights reflect: Schlick's curve, which flattens as the facets scatter. It is 1 for a
// white metal of any roughness, as light that bounces between facets comes out in the end.
vec3 specular_albedo(vec3 head_on, float roughness, float n_v) {
    return mix(head_on, vec3(1.0), schlick_weight(n_v) * square(1.0 - roughness));
}

// The luminance that a surface reflects, as the product of filtered light and albedo [Karis 2013].
vec3 environment_reflected(Surface surface, vec3 to_eye) {
    float n_v = min(abs(dot(surface.normal, to_eye)), 1.0), alpha = square(surface.roughness);
    // A rough lobe leans from the mirror direction towards the normal.
    vec3 peak = mix(reflect(-to_eye, surface.normal), surface.normal, square(alpha));
    vec3 glossy = environment_specular(unit_or_zero(peak), surface.roughness);
    vec3 diffuse = surface.base_color * environment_diffuse(surface.normal);
    vec3 dielectric = mix(diffuse, glossy, specular_albedo(vec3(DIELECTRIC_REFLECTANCE), surface.roughness, n_v));
    vec3 metal = glossy * specular_albedo(surface.base_color, surface.roughness, n_v);
    return mix(dielectric, metal, surface.metallic) * surface.occlusion;
}
#endif
