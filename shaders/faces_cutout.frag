#version 460
// Discards a caster's holes, and if the pipeline trims, also what is inside the light or beyond a section plane.
#include "include/exact_depth.glsl"
#include "include/material.glsl"
#include "include/sections.glsl"
#include "include/variant.glsl"

layout(push_constant) uniform Params { CasterParams params; };
layout(binding = 48) readonly buffer CasterFaces { CasterFace caster_faces[]; };

layout(location = 0) in vec4 uvs;
// What `project` in `include/caster.glsl` gives, and the vertex colour's alpha.
layout(location = 1) in vec4 in_face_alpha;
layout(location = 2) flat in uint face;
layout(location = 3) in vec4 clip;

// In the face's axes.
vec3 offset_from_light(vec3 in_face) {
    float sun_m = caster_faces[face].sun_m;
    vec2 scales = sun_m > 0.0 ? vec2(sun_m) : vec2(1.0, in_face.z);
    return vec3(in_face.xy * caster_faces[face].tangent * scales.x + caster_faces[face].centre * scales.y, in_face.z);
}

void main() {
#ifdef EXACT_DEPTH
    gl_FragDepth = exact_depth(clip, params.atlas_size);
#endif
    if (is_hole(uvs, in_face_alpha.w, material.shadow_cutoff)) discard;
    if (trims() == 0u) return;
    vec3 offset = offset_from_light(in_face_alpha.xyz);
    if (dot(offset, offset) < square(caster_faces[face].radius_m)) discard;
    DISCARD_IF_CUT(caster_faces[face].cuts, offset);
}
