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

bool suits(Part part, Receiver pixel) {
    vec3 step = pixel.position - part.anchor;
    float pixel_m = pixel_size_at(part.anchor);
    bool in_plane = dot(pixel.normal, part.normal) > 0.99 && abs(dot(step, part.normal)) < pixel_m;
    return is_empty(part) || in_plane || dot(step, step) < square(NEAR_PIXELS * pixel_m);
}

void include(inout Part part, Receiver pixel, uvec2 bit) {
    bvec3 first = bvec3(is_empty(part));
    part.anchor = mix(part.anchor, pixel.position, first);
    part.normal = mix(part.normal, pixel.normal, first);
    part.low = min(part.low, pixel.position);
    part.high = max(part.high, pixel.position);
    vec3 turn = pixel.normal - part.normal;
    part.spread_m = max(part.spread_m, abs(dot(pixel.position - part.anchor, part.normal)));
    part.spread_normal = max(part.spread_normal, dot(turn, turn));
    part.has_facets |= uint(pixel.bulge_m > 0.0);
    part.members |= bit;
}

// A pixel joins the first part that it suits, or else the last.
void sort_pixel(inout Tile tile, Receiver pixel, int x, int y) {
    uvec2 bit = uvec2(y < 4, y >= 4) << 8 * (y & 3) + x;
    bool left = pixel.exists;
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
        bool joins = left && (i + 1u == PARTS || suits(tile.parts[i], pixel));
        if (joins) include(tile.parts[i], pixel, bit);
        left = left && !joins;
    }
}

void main() {
    uvec2 position = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(position, view.tiles))) return;
    ivec2 origin = ivec2(position * TILE);
    Tile tile;
    tile.links = uint[](0u, 0u, 0u, 0u);
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
        tile.parts[i] = Part(vec3(HUGE), vec3(-HUGE), vec3(0.0), vec3(0.0), 0.0, 0.0, 0u, uvec2(0u));
    }
    // A part's first pixel is its anchor, and the middle one suits that best.
    const int MIDDLE = int(TILE / 2u);
    sort_pixel(tile, receiver_at(origin + MIDDLE), MIDDLE, MIDDLE);
    Receiver row[TILE];
    [[unroll]] for (int x = 0; x < TILE; ++x) row[x] = receiver_at(origin + ivec2(x, 0));
    [[dont_unroll]] for (int y = 0; y < TILE; ++y) {
        Receiver beyond = receiver_at(origin + ivec2(TILE, y));
        uint along_row = 0u;
        [[unroll]] for (int x = 0; x < TILE; ++x) {
            Receiver below = receiver_at(origin + ivec2(x, y + 1));
            sort_pixel(tile, row[x], x, y);
            along_row |= uint(on_one_surface(row[x], x + 1 < TILE ? row[(x + 1) % TILE] : beyond)) << x;
            tile.links[2 + x / 4] |= uint(on_one_surface(row[x], below)) << (8 * (x % 4) + y);
            row[x] = below;
        }
        tile.links[0] |= y < 4 ? along_row << 8 * (y & 3) : 0u;
        tile.links[1] |= y < 4 ? 0u : along_row << 8 * (y & 3);
    }
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) tile.parts[i].spread_normal = sqrt(tile.parts[i].spread_normal);
    tiles[position.y * view.tiles.x + position.x] = tile;
}
