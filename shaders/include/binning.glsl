// Which lights reach a tile's parts, and how much each matters there.
#ifndef BINNING_GLSL
#define BINNING_GLSL
#include "lights.glsl"
#include "work.glsl"

const uint SQUARE_TILES = SQUARE * SQUARE;

shared vec3 lows[SQUARE_TILES], highs[SQUARE_TILES];
// A bit for each light.
shared uint candidates[MAX_LIGHTS / 32u];
shared uint traits[SQUARE_TILES];

// Finds the lights that reach the box around the square's tiles, and gives how many words of them this tile must try.
// Every invocation of the workgroup must call it.
uint find_candidates(Tile tile) {
    uint lane = gl_LocalInvocationIndex, words = (view.light_count + 31u) / 32u;
    vec3 low = vec3(HUGE), high = vec3(-HUGE);
    uint any_traits = 0u;
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
        low = min(low, tile.parts[i].low);
        high = max(high, tile.parts[i].high);
        any_traits |= tile.parts[i].traits;
    }
    bool shows_surface = low.x <= high.x;
    lows[lane] = low;
    highs[lane] = high;
    traits[lane] = any_traits;
    for (uint word = lane; word < words; word += SQUARE_TILES) candidates[word] = 0u;
    barrier();
    // Down each column, and then across them.
    if (lane < SQUARE) {
        for (uint i = lane + SQUARE; i < SQUARE_TILES; i += SQUARE) {
            low = min(low, lows[i]);
            high = max(high, highs[i]);
            any_traits |= traits[i];
        }
        lows[lane] = low;
        highs[lane] = high;
        traits[lane] = any_traits;
    }
    barrier();
    for (uint i = 0u; i < SQUARE; ++i) {
        low = min(low, lows[i]);
        high = max(high, highs[i]);
        any_traits |= traits[i];
    }
    for (uint light = lane; light < view.light_count && low.x <= high.x; light += SQUARE_TILES) {
        bool shines = lights[light].first_face != WALLED_OFF || (any_traits & HAS_UNSHADOWED) != 0u;
        if (shines && reaches(lights[light], low, high)) atomicOr(candidates[light / 32u], 1u << light % 32u);
    }
    barrier();
    return shows_surface ? words : 0u;
}

// Roughly the illuminance that a light gives a part, and never 0.
float importance(LightData light, Part part) {
    vec3 offset = offset_to(light, 0.5 * (part.low + part.high)),
        size = (part.high - part.low) * float(light.sun_m == 0.0);
    vec3 gap = max(abs(offset) - 0.5 * size, 0.0);
    float distance_squared = max(dot(offset, offset) + 0.25 * dot(size, size), 1e-12);
    float facing = clamp(dot(offset, part.normal) * inversesqrt(distance_squared) + part.spread_normal, 0.05, 1.0);
    return max(luminance_of(light.intensity) * range_window(light, dot(gap, gap)) * facing / distance_squared, TINY);
}

// The most that a light without a range gives any pixel of a part; HUGE for any other light.
float most_illuminance(LightData light, Part part) {
    vec3 gap = max(max(part.low - light.position, light.position - part.high), 0.0);
    bool endless = light.range_m >= ENDLESS_M && light.sun_m == 0.0;
    return endless ? luminance_of(light.intensity) / max(dot(gap, gap), TINY) : HUGE;
}

struct Arrival {
    // A bit for each part that the light reaches.
    uint reached;
    vec3 importance;
    // The most that it gives any of them, if it has no range.
    float most;
};

Arrival arrival_of(LightData light, Tile tile) {
    Arrival arrival = Arrival(0u, vec3(0.0), 0.0);
    [[unroll]] for (uint i = 0u; i < PARTS; ++i) {
        Part part = tile.parts[i];
        if (is_empty(part) || !reaches(light, part.low, part.high)) continue;
        arrival.reached |= 1u << i;
        arrival.importance[i] = importance(light, part);
        if (view.has_endless_lights != 0u) arrival.most = max(arrival.most, most_illuminance(light, part));
    }
    return arrival;
}

// Runs the statement that follows with `light` as the index of each candidate in turn.
#define FOR_CANDIDATES(light, words) \
    for (uint word = 0u; word < words; ++word) \
        for (uint bits = candidates[word], light; light = 32u * word + findLSB(bits), bits != 0u; bits &= bits - 1u)
#endif
