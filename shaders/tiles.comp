#version 460
// Sums up each screen tile, in one invocation: sorts its pixels into parts, finds each part's box and how flat it is,
// and says which neighbours share a surface.
#define TILES_ACCESS writeonly
#include "include/view.glsl"
#include "include/work.glsl"

layout(local_size_x = SQUARE, local_size_y = SQUARE) in;

bool on_one_surface(Receiver a, Receiver b) {
    vec3 step = b.position - a.position;
    float off_plane = max(abs(dot(step, a.normal)), abs(dot(step, b.normal)));
    // The normals may differ by 30°, as neighbouring triangles of a coarse sphere do.
    return a.receives && b.receives && dot(a.normal, b.normal) > 0.86 && off_plane < pixel_size_at(a.position);
}

// Pixels belong together within this many pixels' sizes of each other, or at any distance along one plane.
const float NEAR_PIXELS = 24.0;

// The tile's first pass goes down strips of this many columns, and keeps a row of the strip in registers.
const int STRIP = 2;

bool suits(Part part, Receiver pixel) {
    vec3 step = pixel.position - part.anchor;
    float pixel_m = pixel_size_at(part.anchor);
    bool in_plane = dot(pixel.normal, part.normal) > 0.99 && abs(dot(step, part.normal)) < pixel_m;
    return is_empty(part) || in_plane || dot(step, step) < square(NEAR_PIXELS * pixel_m);
}

const Part NO_PIXELS = Part(vec3(HUGE), vec3(-HUGE), vec3(0.0), vec3(0.0), 0.0, 0.0, 0u, uvec2(0u));

uvec2 bit_of(uint within) { return uvec2(within < 32u, within >= 32u) << within % 32u; }

// A part's first pixel is its anchor. Until the part is stored, its `spread_normal` is squared.
void include(inout Part part, Receiver pixel, uint within) {
    bvec3 first = bvec3(is_empty(part));
    part.anchor = mix(part.anchor, pixel.position, first);
    part.normal = mix(part.normal, pixel.normal, first);
    part.low = min(part.low, pixel.position);
    part.high = max(part.high, pixel.position);
    vec3 turn = pixel.normal - part.normal;
    part.spread_m = max(part.spread_m, abs(dot(pixel.position - part.anchor, part.normal)));
    part.spread_normal = max(part.spread_normal, dot(turn, turn));
    part.traits |= (pixel.bulge_m > 0.0 ? HAS_FACETS : 0u) | (pixel.receives ? 0u : HAS_UNSHADOWED);
    part.members |= bit_of(within);
}

void store(uint tile, uint number, Part part) {
    part.spread_normal = sqrt(part.spread_normal);
    tiles[tile].parts[number] = part;
}

// Makes the first part and the links. Gives a bit for each pixel that is left for the other parts.
uvec2 first_pass(uint tile, ivec2 origin) {
    Part part = NO_PIXELS;
    uvec2 left = uvec2(0u), along_rows = uvec2(0u), along_columns = uvec2(0u);
    // The middle pixel is the best anchor.
    const uint MIDDLE = TILE / 2u;
    Receiver middle = receiver_at(origin + int(MIDDLE));
    if (middle.exists) include(part, middle, MIDDLE * TILE + MIDDLE);
    [[dont_unroll]] for (int first = 0; first < TILE; first += STRIP) {
        Receiver row[STRIP];
        [[unroll]] for (int i = 0; i < STRIP; ++i) row[i] = receiver_at(origin + ivec2(first + i, 0));
        [[dont_unroll]] for (int y = 0; y < TILE; ++y) {
            [[unroll]] for (int i = 0; i < STRIP; ++i) {
                uint x = first + i, within = y * TILE + x;
                if (row[i].exists && suits(part, row[i])) include(part, row[i], within);
                else left |= row[i].exists ? bit_of(within) : uvec2(0u);
                Receiver right = i + 1 < STRIP ? row[(i + 1) % STRIP] : receiver_at(origin + ivec2(x + 1u, y));
                along_rows |= on_one_surface(row[i], right) ? bit_of(within) : uvec2(0u);
                Receiver below = receiver_at(origin + ivec2(x, y + 1));
                along_columns |= on_one_surface(row[i], below) ? bit_of(x * TILE + y) : uvec2(0u);
                row[i] = below;
            }
        }
    }
    store(tile, 0u, part);
    tiles[tile].links = uint[](along_rows.x, along_rows.y, along_columns.x, along_columns.y);
    return left;
}

void main() {
    uvec2 position = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(position, view.tiles))) return;
    uint tile = position.y * view.tiles.x + position.x;
    uvec2 left = first_pass(tile, ivec2(position * TILE));
    // A pixel joins the first part that it suits, or else the last.
    [[dont_unroll]] for (uint number = 1u; number < PARTS; ++number) {
        Part part = NO_PIXELS;
        for (uvec2 untried = left; untried != uvec2(0u);) {
            uint within = first_member(untried);
            untried ^= bit_of(within);
            Receiver pixel = receiver_at(ivec2(position * TILE + uvec2(within % TILE, within / TILE)));
            if (number + 1u == PARTS || suits(part, pixel)) include(part, pixel, within);
        }
        left ^= part.members;
        store(tile, number, part);
    }
}
