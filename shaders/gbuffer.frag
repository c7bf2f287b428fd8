#version 460
// Opaque surfaces, for the lighting pass.
#include "include/exact_depth.glsl"
#include "include/gbuffer.glsl"
#include "include/shading.glsl"

layout(push_constant) uniform Params { GBufferParams params; };

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normal;
layout(location = 2) out vec4 out_emission;
layout(location = 3) out uint out_receiver;

void main() {
    Fragment fragment = shade();
#ifdef EXACT_DEPTH
    gl_FragDepth = exact_depth(params.clip_from_relative * vec4(relative_receives.xyz, 1.0), params.size);
#endif
    discard_if_absent();

    PackedSurface texels = pack_surface(fragment.surface);
    out_color = texels.color_occlusion;
    out_normal = texels.normal_roughness_metallic;
    out_emission = texels.emission;
    out_receiver = fragment.bulge_m > 0.0
        ? encode_facet(fragment.face_normal, fragment.receives, fragment.bulge_m)
        : encode_receiver(fragment.face_normal, fragment.receives);
}
