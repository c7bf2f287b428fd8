// glTF's metallic-roughness BRDF [glTF 2.0, appendix B].
#ifndef BRDF_GLSL
#define BRDF_GLSL
#include "common.glsl"

struct Surface {
    vec3 base_color;
    vec3 normal;
    float roughness;
    float metallic;
    float occlusion;
    vec3 emission;
};

// The occlusion of a surface that shows its base colour as it is.
const float UNLIT = -1.0;

bool is_unlit(Surface surface) { return surface.occlusion < 0.0; }

// Of a dielectric with refractive index 1.5, at normal incidence.
const float DIELECTRIC_REFLECTANCE = 0.04;
// A mirror would show a point light in no pixel at all, or infinitely bright.
const float LEAST_ROUGHNESS = 0.03;

// Trowbridge-Reitz.
float ggx_distribution(float alpha_squared, float n_h) {
    return alpha_squared / (PI * square(mix(1.0, alpha_squared, square(n_h))));
}

// Height-correlated Smith, over 4 (n·l) (n·v) [Heitz 2014].
float smith_visibility(float alpha_squared, float n_l, float n_v) {
    float seen = n_l * sqrt(mix(square(n_v), 1.0, alpha_squared));
    float lit = n_v * sqrt(mix(square(n_l), 1.0, alpha_squared));
    return 0.5 / max(seen + lit, 1e-9);
}

float schlick_weight(float cosine) { return square(square(1.0 - cosine)) * (1.0 - cosine); }

// The BRDF times the cosine: luminance for each lux that arrives at right angles.
vec3 reflected(Surface surface, vec3 to_eye, vec3 to_light) {
    vec3 halfway = (to_eye + to_light) * inversesqrt(max(dot(to_eye + to_light, to_eye + to_light), TINY));
    float n_l = max(dot(surface.normal, to_light), 0.0), n_v = abs(dot(surface.normal, to_eye));
    float alpha_squared = square(square(max(surface.roughness, LEAST_ROUGHNESS)));
    float specular = ggx_distribution(alpha_squared, clamp(dot(surface.normal, halfway), 0.0, 1.0))
        * smith_visibility(alpha_squared, n_l, n_v);
    float grazing = schlick_weight(clamp(dot(to_eye, halfway), 0.0, 1.0));
    vec3 dielectric = mix(surface.base_color * (1.0 / PI), vec3(specular), mix(DIELECTRIC_REFLECTANCE, 1.0, grazing));
    vec3 metal = mix(surface.base_color, vec3(1.0), grazing) * specular;
    return mix(dielectric, metal, surface.metallic) * n_l;
}

// The share of uniform surroundings that is reflected, taking Fresnel at normal incidence.
vec3 ambient_albedo(Surface surface) {
    return mix(surface.base_color, vec3(1.0), DIELECTRIC_REFLECTANCE * (1.0 - surface.metallic)) * surface.occlusion;
}
#endif
