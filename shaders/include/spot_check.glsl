// Where texels are wider than pixels, nine pixels of a tile read all the texels that its 64 would. If their centre taps
// agree, the rest are taken to as well. That settles what the pyramid cannot: curved surfaces, and those beside a
// shadow.
#ifndef SPOT_CHECK_GLSL
#define SPOT_CHECK_GLSL
#include "taps.glsl"
#include "work.glsl"

// Three taps in a row read every texel between them if they span no more than this.
const float SPAN_TEXELS = 4.0;
// The corners come first, as they are the likeliest to differ.
const uint NINTHS[9] = uint[](0u, 8u, 2u, 6u, 4u, 1u, 3u, 5u, 7u);
const uint NO_PIXEL = TILE * TILE;

// A member in that ninth of the tile: if it can, the one on the tile's rim or in its middle.
uint pixel_in(uint ninth, uvec2 members) {
    uint x = ninth % 3u, y = ninth / 3u, best = x * 7u / 2u + TILE * (y * 7u / 2u);
    uint columns = (x == 0u ? 0x07u : x == 1u ? 0x18u : 0xE0u) * 0x01010101u;
    uvec2 rows = y == 0u ? uvec2(0x00FFFFFFu, 0u) : y == 1u ? uvec2(0xFF000000u, 0xFFu) : uvec2(0u, 0xFFFFFF00u);
    uvec2 found = members & rows & columns;
    if (is_member(found, best)) return best;
    return found.x != 0u ? findLSB(found.x) : found.y != 0u ? 32u + findMSB(found.y) : NO_PIXEL;
}

// The verdict on a part of the tile at `origin`. The bound is sharp.
uint spot_check(LightData light, Bound bound, Part part, ivec2 origin, inout uint taps) {
    FaceData face = faces[light.first_face + bound.face];
    // A weak light may miss a texel here and there.
    float widest = SPAN_TEXELS * inversesqrt(bound.effort) / face.scale;
    // A small part may have one pixel stand for three in a row.
    if (widest * anchor_of(light, part).distance_m < 3.0 * pixel_size_at(part.anchor)) return UNFILTERED;

    vec2 low = vec2(HUGE), high = vec2(-HUGE);
    bool lit = true, dark = true, any_averted = false;
    for (uint i = 0u; i < 9u && (lit || dark); ++i) {
        uint within = pixel_in(NINTHS[i], part.members);
        if (within == NO_PIXEL) continue;
        Subject subject = subject_of(light, receiver_at(origin + ivec2(within % TILE, within / TILE)));
        float blocked = sum(centre_tap(light, bound.face, face, subject).blocked);
        vec3 direction = into_face(light, bound.face, subject.position);
        low = min(low, direction.xy / max(direction.z, TINY));
        high = max(high, direction.xy / max(direction.z, TINY));
        bool averted = is_averted(light, subject), close = greatest(high - low) <= widest;
        lit = lit && close && !averted && blocked == 0.0;
        dark = dark && close && (averted || blocked == 4.0);
        any_averted = any_averted || averted;
        ++taps;
    }
    return lit ? LIT : !dark ? UNFILTERED : any_averted ? AVERTED : DARK;
}
#endif
