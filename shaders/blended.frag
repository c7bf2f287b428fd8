#version 460
// Lights a surface that can be seen through. Each output's colour is added to its target, once that has been
// multiplied by the output's alpha.
#include "include/environment.glsl"
#include "include/mask.glsl"
#include "include/shading.glsl"

// It writes no depth, so a discard need not delay the test.
layout(early_fragment_tests) in;
layout(push_constant) uniform Params { BlendedParams params; };
layout(binding = 36) readonly buffer LightBits { uint light_bits[]; };

layout(location = 0) out vec4 out_lit;
layout(location = 1) out vec4 out_unlit;
// Optical depths add, which lets each channel of the background be dimmed by its own amount.
layout(location = 2) out vec4 out_optical_depth;

// The mask has nothing for this surface, so it is filtered here.
float unmasked_visibility(uint index, LightData light, Receiver receiver) {
    return visibility_of(list_entry(every_light(), index), light, receiver, ivec2(gl_FragCoord.xy));
}

vec3 luminance_from(Surface surface, Receiver receiver, vec3 to_eye) {
    vec3 total = surface.emission + params.ambient * ambient_albedo(surface);
    if (environment.width > 0u) total += environment_reflected(surface, to_eye);
    for (uint word = 0u; word < params.words; ++word) {
        for (uint bits = light_bits[params.first_word + word]; bits != 0u; bits &= bits - 1u) {
            uint index = 32u * word + findLSB(bits);
            LightData light = lights[index];
            vec3 to_light;
            float arriving = attenuation(light, receiver.position, to_light);
            vec3 unshadowed = light.intensity * arriving * reflected(surface, to_eye, to_light);
            if (greatest(unshadowed) > 0.0) total += unshadowed * unmasked_visibility(index, light, receiver);
        }
    }
    return total;
}

void main() {
    Fragment fragment = shade();
    Surface surface = fragment.surface;
    float alpha = material.blends == 0u ? 1.0 : clamp(fragment.alpha, 0.0, 1.0);
    discard_if_absent();
    if (alpha == 0.0) discard;

    Receiver receiver =
        Receiver(relative_receives.xyz, fragment.face_normal, true, fragment.receives, fragment.bulge_m);
    vec3 to_eye = normalize(toward_eye(receiver.position));
    // A metal lets nothing through, and a dielectric only what it does not mirror [KHR_materials_transmission].
    float clear = material.transmission * (1.0 - surface.metallic);
    float n_v = min(abs(dot(surface.normal, to_eye)), 1.0);
    vec3 mirrored = specular_albedo(vec3(DIELECTRIC_REFLECTANCE), surface.roughness, n_v);
    vec3 through = mix(vec3(1.0), clear * clamp(surface.base_color, 0.0, 1.0) * (1.0 - mirrored), alpha);
    surface.base_color *= 1.0 - clear;

    vec3 lit = vec3(0.0), unlit = vec3(0.0);
    if (is_unlit(surface)) unlit = clamp(surface.base_color, 0.0, 1.0);
    else lit = min(luminance_from(surface, receiver, to_eye), params.brightest);
    out_lit = vec4(lit * alpha, luminance_of(through));
    out_unlit = vec4(unlit * alpha, out_lit.a);
    out_optical_depth = vec4(-log(max(through, TINY)), 1.0);
}
