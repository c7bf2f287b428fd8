#version 460
// Sums up each screen tile, in one invocation: its box, how flat it is, and which neighbours share a surface.
#define TILES_ACCESS writeonly
#include "include/view.glsl"
#include "include/work.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

bool on_one_surface(Receiver a, Receiver b) {
    vec3 step = b.position - a.position;
    float off_plane = max(abs(dot(step, a.normal)), abs(dot(step, b.normal)));
    // The normals may differ by 30°, as neighbouring triangles of a coarse sphere do.
    return a.receives && b.receives && dot(a.normal, b.normal) > 0.86 && off_plane < pixel_size_at(a.position);
}

void include_pixel(inout Tile tile, Receiver pixel) {
    bvec3 exists = bvec3(pixel.exists), first = bvec3(tile.low.x > tile.high.x);
    tile.anchor = mix(tile.anchor, pixel.position, first);
    tile.normal = mix(tile.normal, pixel.normal, first);
    tile.low = mix(tile.low, min(tile.low, pixel.position), exists);
    tile.high = mix(tile.high, max(tile.high, pixel.position), exists);
    vec3 turn = pixel.normal - tile.normal;
    vec2 spread = pixel.exists ? vec2(abs(dot(pixel.position - tile.anchor, tile.normal)), dot(turn, turn)) : vec2(0.0);
    tile.has_facets |= uint(pixel.exists && pixel.bulge_m > 0.0);
    tile.spread_m = max(tile.spread_m, spread.x);
    tile.spread_normal = max(tile.spread_normal, spread.y);
}

void main() {
    uvec2 position = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(position, view.tiles))) return;
    ivec2 origin = ivec2(position * TILE);
    Tile tile = Tile(vec3(HUGE), vec3(-HUGE), vec3(0.0), vec3(0.0), 0.0, 0.0, 0u, uint[](0u, 0u, 0u, 0u));
    // The first pixel that shows anything is the anchor, and the middle one suits that best.
    include_pixel(tile, receiver_at(origin + int(TILE / 2u)));
    Receiver row[TILE];
    [[unroll]] for (int x = 0; x < TILE; ++x) row[x] = receiver_at(origin + ivec2(x, 0));
    [[dont_unroll]] for (int y = 0; y < TILE; ++y) {
        Receiver beyond = receiver_at(origin + ivec2(TILE, y));
        uint along_row = 0u;
        [[unroll]] for (int x = 0; x < TILE; ++x) {
            Receiver below = receiver_at(origin + ivec2(x, y + 1));
            include_pixel(tile, row[x]);
            along_row |= uint(on_one_surface(row[x], x + 1 < TILE ? row[(x + 1) % TILE] : beyond)) << x;
            tile.links[2 + x / 4] |= uint(on_one_surface(row[x], below)) << (8 * (x % 4) + y);
            row[x] = below;
        }
        tile.links[0] |= y < 4 ? along_row << 8 * (y & 3) : 0u;
        tile.links[1] |= y < 4 ? 0u : along_row << 8 * (y & 3);
    }
    tile.spread_normal = sqrt(tile.spread_normal);
    tiles[position.y * view.tiles.x + position.x] = tile;
}
