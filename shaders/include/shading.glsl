// The one surface, from a fragment's inputs and its material. A texture that is neutral is not read.
#ifndef SHADING_GLSL
#define SHADING_GLSL
#include "brdf.glsl"
#include "surface.glsl"

struct Fragment {
    Surface surface;
    float alpha;
    // Of the triangle, on the side that is seen.
    vec3 face_normal;
    bool receives;
    float bulge_m;
};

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

// It takes derivatives, so it comes before any discard.
Fragment shade() {
    mat2x3 steps = mat2x3(dFdx(relative_receives.xyz), dFdy(relative_receives.xyz));
    steps *= 1.0 / max(greatest(abs(steps[0])), TINY);
    vec3 face_normal = unit_or(cross(steps[1], steps[0]), vec3(0.0, 1.0, 0.0));
    if (corners() < 3u) face_normal = unit_or(normal, vec3(0.0, 1.0, 0.0));
    float side = gl_FrontFacing ? 1.0 : -1.0;

    vec4 base = material.base_color * color;
    if (has_texture(BASE_COLOR)) base *= texture(base_color_texture, uv_of(BASE_COLOR, uvs));
    vec3 tint = mix(vec3(1.0), color.rgb, material.tints_emission);
    Surface surface = Surface(
        base.rgb, unit_or(normal, face_normal * side), material.roughness, material.metallic, 1.0,
            material.emissive * tint);
    if (has_texture(METALLIC_ROUGHNESS)) {
        vec4 texel = texture(metallic_roughness_texture, uv_of(METALLIC_ROUGHNESS, uvs));
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
    }
    if (corners() == 3u && has_texture(NORMAL)) surface.normal = mapped_normal(surface.normal, steps);
    if (has_texture(OCCLUSION)) {
        surface.occlusion = mix(1.0, texture(occlusion_texture, uv_of(OCCLUSION, uvs)).r, material.occlusion_strength);
    }
    if (has_texture(EMISSIVE)) surface.emission *= texture(emissive_texture, uv_of(EMISSIVE, uvs)).rgb;
    surface.normal *= side;
    // Points and lines without normals show their colour and their emission, unlit [glTF 2.0, "Point and Line
    // Materials"].
    bool bare = corners() < 3u && normal == vec3(0.0);
    if (bare && material.unlit == 0u) surface.base_color += surface.emission;
    if (bare || material.unlit != 0u) surface.occlusion = UNLIT;
    // The mean depth below the vertices' tangent planes [Hanika 2021]. On a flat triangle it is only rounding.
    float bulge_m = side * (tangent_plane - dot(normal, relative_receives.xyz));
    bulge_m = bulge_m > 2e-6 * greatest(abs(relative_receives.xyz)) ? bulge_m : 0.0;
    return Fragment(surface, base.a, face_normal, relative_receives.w > 0.5, bulge_m);
}
#endif
