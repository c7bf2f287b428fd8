#version 460
// Settles each pair whose light is faint in its tile, with one tap for each part at each corner of the tile. Such a
// light's texels are about as wide as a tile, so a block of the mask would show little more.
#define PAIRS_ACCESS
#include "include/lights.glsl"
#include "include/spot_check.glsl"

layout(local_size_x = 64) in;

// A part's visibility at the corners. One where it has no pixel that faces the light gets the mean of the others.
vec4 corners_of(uint light_index, uint tile, uint part, inout uint taps) {
    uvec2 members = tiles[tile].parts[part].members;
    // Negative where there is no answer.
    vec4 corners = vec4(-1.0);
    [[dont_unroll]] for (uint corner = 0u; corner < 4u; ++corner) {
        uint within = pixel_in(corner % 2u * 2u + corner / 2u * 6u, members);
        // A part that has no pixel near any corner is judged by its first.
        if (within == NO_PIXEL && corner == 3u && greatest(corners) < 0.0) within = first_member(members);
        if (within == NO_PIXEL) continue;
        LightData light = lights[light_index];
        Subject subject = subject_of(light, receiver_at(tile_origin(tile) + ivec2(within % TILE, within / TILE)));
        if (is_averted(light, subject)) continue;
        uint face = light.only_face == ANY_FACE ? face_toward(light, subject.position) : light.only_face;
        Tap found = centre_tap(light, face, faces[light.first_face + face], subject);
        float visibility = max(1.0 - blend(found, found.blocked), 0.0);
        corners = mix(corners, vec4(visibility), equal(uvec4(corner), uvec4(0u, 1u, 2u, 3u)));
        ++taps;
    }
    bvec4 is_known = greaterThanEqual(corners, vec4(0.0));
    return mix(vec4(sum(max(corners, 0.0)) / max(sum(vec4(is_known)), 1.0)), corners, is_known);
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (index >= counters.pairs || pairs[index].effort != 0.0) return;
    uint tile = pairs[index].state >> PARTS, state = UNREACHED, taps = 0u;
    vec3 codes = vec3(0.0);
    for (uint left = pairs[index].state & (1u << PARTS) - 1u; left != 0u; left &= left - 1u) {
        uint part = findLSB(left);
        float code = encode_corners(corners_of(pairs[index].light, tile, part, taps));
        codes = mix(codes, vec3(code), equal(uvec3(part), uvec3(0u, 1u, 2u)));
        state = joint_verdict(state, code == 0.0 ? DARK : code == encode_corners(vec4(1.0)) ? LIT : UNFILTERED);
    }
    pairs[index].state = state == UNFILTERED ? GRADED : state;
    pairs[index].nearest = codes;
    pairs[index].findings = ANY_FACE;
    COUNT_TAPS(taps);
}
