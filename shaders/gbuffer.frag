#version 460
// The one surface. A texture that is neutral is not read.
#include "include/gbuffer.glsl"
#include "include/surface.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normal;
layout(location = 2) out vec4 out_emission;
layout(location = 3) out uint out_receiver;

vec3 unit_or(vec3 v, vec3 otherwise) {
    float length_squared = dot(v, v);
    return length_squared > TINY ? v * inversesqrt(length_squared) : otherwise;
}

// `front` is the normal of the triangle's front, and `steps` the change in position to the next pixel along x and y.
vec3 mapped_normal(vec3 front, mat2x3 steps) {
    vec2 uv = uv_of(NORMAL, uvs);
    vec3 texel = (texture(normal_texture, uv).xyz * 2.0 - 1.0) * vec3(vec2(material.normal_scale), 1.0);
    // Without tangents, right is where u grows and up is where v shrinks.
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    float winding = uv_x.x * uv_y.y - uv_x.y * uv_y.x < 0.0 ? -1.0 : 1.0;
    bool given = tangent.w != 0.0;
    vec3 right = given ? tangent.xyz : steps * vec2(uv_y.y, -uv_x.y) * winding;
    right = unit_or(right - front * dot(front, right), vec3(0.0));
    vec3 up = cross(front, right);
    float side = given ? tangent.w : dot(up, steps * vec2(uv_y.x, -uv_x.x)) * winding;
    return unit_or(mat3(right, side < 0.0 ? -up : up, front) * texel, front);
}

void main() {
    mat2x3 steps = mat2x3(dFdx(relative_receives.xyz), dFdy(relative_receives.xyz));
    steps *= 1.0 / max(greatest(abs(steps[0])), TINY);
    vec3 face_normal = unit_or(cross(steps[1], steps[0]), vec3(0.0, 1.0, 0.0));
    float side = gl_FrontFacing ? 1.0 : -1.0;

    vec3 tint = mix(vec3(1.0), color.rgb, material.tints_emission);
    Surface surface = Surface(
        material.base_color.rgb * color.rgb, unit_or(normal, face_normal * side),
        material.roughness, material.metallic, 1.0, material.emissive * tint);
    if (has_texture(BASE_COLOR)) surface.base_color *= texture(base_color_texture, uv_of(BASE_COLOR, uvs)).rgb;
    if (has_texture(METALLIC_ROUGHNESS)) {
        vec4 texel = texture(metallic_roughness_texture, uv_of(METALLIC_ROUGHNESS, uvs));
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
    }
    if (has_texture(NORMAL)) surface.normal = mapped_normal(surface.normal, steps);
    if (has_texture(OCCLUSION)) {
        surface.occlusion = mix(1.0, texture(occlusion_texture, uv_of(OCCLUSION, uvs)).r, material.occlusion_strength);
    }
    if (has_texture(EMISSIVE)) surface.emission *= texture(emissive_texture, uv_of(EMISSIVE, uvs)).rgb;
    surface.normal *= side;
    // After the last derivative, which a discarded neighbour would spoil.
    discard_if_absent();

    PackedSurface texels = pack_surface(surface);
    out_color = texels.color_occlusion;
    out_normal = texels.normal_roughness_metallic;
    out_emission = texels.emission;
    out_receiver = encode_receiver(face_normal, relative_receives.w > 0.5);
}
