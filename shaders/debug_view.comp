#version 460
// Pictures of the mask and the atlas that the frame made.
#include "include/gbuffer.glsl"
#include "include/mask.glsl"
#include "include/work.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant) uniform Params { DebugParams params; };
layout(binding = 32, rgba32f) uniform writeonly image2D picture;

const vec3 NO_BLOCKER = vec3(0.0, 0.12, 0.3);

bool is_shown(uint light) { return params.light == EVERY_LIGHT || params.light == light; }

float illuminance(LightData light, Receiver receiver, Surface surface) {
    vec3 to_light;
    float arriving = attenuation(light, receiver.position, to_light);
    return luminance_of(light.intensity) * arriving * max(dot(surface.normal, to_light), 0.0);
}

// The visibility, each light weighted by the illuminance that it would give.
vec3 shadow_view(ivec2 pixel, Receiver receiver) {
    Surface surface = surface_at(pixel);
    float arrived = 0.0, sent = 0.0;
    TileList list = list_at(pixel);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        LightData light = lights[pair.light];
        float lux = is_shown(pair.light) ? illuminance(light, receiver, surface) : 0.0;
        sent += light.first_face == WALLED_OFF ? 0.0 : lux;
        arrived += lux * visibility_of(pair, light, receiver, pixel);
    }
    // A light that is walled off is listed only where it gives something, but it is sent all the same.
    for (uint i = 0u; i < view.light_count; ++i) {
        if (lights[i].first_face == WALLED_OFF && is_shown(i)) sent += illuminance(lights[i], receiver, surface);
    }
    return vec3(receiver.exists && sent > 0.0 ? arrived / sent : 1.0);
}

// The bound that the pixel was filtered with.
Bound bound_at(Pair pair, ivec2 pixel) {
    if (pair.effort == 0.0) return whole_bound(list_entry(every_light(), pair.light));
    return has_block(pair.state) ? bound_of(block_jobs[pair.state], part_at(list_at(pixel), pixel)) : whole_bound(pair);
}

// For the brightest light: red grows with the penumbra's width and green with the blocker's distance, from a dark
// red where the blocker touches the surface.
vec3 penumbra_view(ivec2 pixel, Receiver receiver) {
    Surface surface = surface_at(pixel);
    Pair brightest;
    float most = 0.0;
    TileList list = list_at(pixel);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        bool shown = is_shown(pair.light) && has_faces(lights[pair.light]);
        float lux = shown ? illuminance(lights[pair.light], receiver, surface) : 0.0;
        if (lux > most) {
            most = lux;
            brightest = pair;
        }
    }
    if (!receiver.receives || most == 0.0) return vec3(0.0);
    LightData light = lights[brightest.light];
    if (brightest.state == LIT) return NO_BLOCKER;
    Shadow shadow = shadow_at(light, bound_at(brightest, pixel), receiver, spiral_of(pixel));
    if (shadow.blocker_m < 0.0 || shadow.visibility == 1.0) return NO_BLOCKER;
    float pixels = shadow.half_width_m / pixel_size_at(receiver.position);
    float light_m = distance(receiver.position, light.position) + 0.1 * light.sun_m;
    return vec3(mix(0.3, 1.0, pixels / (pixels + 8.0)), shadow.blocker_m / light_m, 0.0);
}

// The share of the tile's lights that are filtered or graded (red), proved lit (green) and proved dark (blue). Those
// that overflowed the mask are white.
vec3 tiles_view(ivec2 pixel) {
    vec3 total = vec3(0.0);
    float count = 0.0;
    TileList list = list_at(pixel);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        if (!is_shown(pair.light)) continue;
        total += vec3(bvec3(pair.state <= GRADED, pair.state == LIT, is_dark(pair.state)))
            + float(pair.state == UNFILTERED);
        ++count;
    }
    return total / max(count, 1.0) * (any(equal(pixel % int(TILE), ivec2(0))) ? 0.8 : 1.0);
}

// The atlas fitted to the picture. Each band of grey is a doubling of distance; guard bands are orange.
vec3 atlas_view(ivec2 pixel) {
    vec2 texels_per_pixel = 1.0 / (view.atlas_texel * vec2(view.size));
    vec2 texel = (vec2(pixel) + 0.5) * greatest(texels_per_pixel);
    for (uint i = 0u; i < view.light_count; ++i) {
        if (!is_shown(i) || !has_faces(lights[i])) continue;
        for (uint side = 0u; side < 6u; ++side) {
            FaceData face = faces[lights[i].first_face + side];
            float from_centre = greatest(abs(texel - face.centre - face.middle));
            if (face.inverse_near == 0.0 || from_centre >= face.half_size) continue;
            float inverse_z = texelFetch(atlas, ivec2(texel), 0).x * face.inverse_near;
            float grey = inverse_z > 0.0 ? 0.3 + 0.6 * abs(fract(log2(inverse_z) / 2.0) * 2.0 - 1.0) : 0.12;
            return from_centre > face.half_covered ? vec3(1.0, 0.6, 0.2) * (0.3 + 0.7 * grey) : vec3(grey);
        }
    }
    return all(lessThan(texel * view.atlas_texel, vec2(1.0))) ? vec3(0.02, 0.04, 0.1) : vec3(0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    vec3 color;
    if (params.show == SHOW_SHADOW) color = shadow_view(pixel, receiver_at(pixel));
    else if (params.show == SHOW_PENUMBRA) color = penumbra_view(pixel, receiver_at(pixel));
    else if (params.show == SHOW_TILES) color = tiles_view(pixel);
    else color = atlas_view(pixel);
    imageStore(picture, pixel, vec4(color, 1.0));
}
