#version 460
// Fills the blocks of the mask, a few to each workgroup, and says how widely each pixel may be smoothed.
#include "include/filter.glsl"
#include "include/lights.glsl"
#include "include/team.glsl"
#include "include/work.glsl"

layout(binding = 8) writeonly buffer Blocks { uint block_words[]; };

// The change in position, along the surface, to the next pixel on an axis of the screen.
vec3 pixel_step(Receiver receiver, vec3 axis) {
    vec3 to_eye = toward_eye(receiver.position);
    vec3 step = axis - to_eye * (dot(axis, receiver.normal) / max(dot(to_eye, receiver.normal), TINY));
    return step * pixel_size_at(receiver.position);
}

// Smoothing is allowed once the penumbra's half-width is a few pixels along that axis.
uint smoothing_width(vec3 step, vec3 to_light, float half_width_m) {
    float across_light = dot(step, step) - square(dot(step, to_light)), width = square(half_width_m);
    return width > square(7.0) * across_light ? WIDTH_5 : width > square(1.8) * across_light ? WIDTH_3 : WIDTH_1;
}

const uint SHARP = WIDTH_1 | WIDTH_1 << 2;

uint sharp_code(LightData light, uint index, FaceData face, Receiver receiver) {
    Subject subject = subject_of(light, receiver);
    Tap centre = centre_tap(light, index, face, subject);
    uint widths = sum(centre.blocked) > 0.0 ? SHARP : WIDTH_UNKNOWN;
    return is_averted(light, subject) ? CODE_UNUSED : encode_visibility(1.0 - blend(centre, centre.blocked)) | widths;
}

uint soft_code(LightData light, Bound bound, Receiver receiver, ivec2 offset, inout uint taps) {
    // Tiles start at multiples of the pattern's size.
    Shadow shadow = shadow_at(light, bound, receiver, spiral_of(offset));
    uint widths = shadow.blocker_m < 0.0 ? WIDTH_UNKNOWN : SHARP;
    if (shadow.blocker_m >= 0.0 && shadow.half_width_m > 0.0) {
        vec3 to_light = normalize(offset_to(light, receiver.position));
        widths = smoothing_width(pixel_step(receiver, view.right), to_light, shadow.half_width_m)
            | smoothing_width(pixel_step(receiver, view.down), to_light, shadow.half_width_m) << 2;
    }
    taps += shadow.taps;
    return shadow.averted ? CODE_UNUSED : encode_visibility(shadow.visibility) | widths;
}

// Smoothing reads a little way past where the light ends.
bool is_near_light(LightData light, vec3 position) {
    float margin = 8.0 * pixel_size_at(position);
    vec3 offset = offset_to(light, position);
    return dot(offset, offset) < square(light.range_m + margin) && outside_cone(light, -offset) <= margin;
}

// An invocation's pixels of the tile at hand, and the part that each is in: PARTS if it receives no shadow.
Receiver receivers[MOST_PIXELS];
uint parts[MOST_PIXELS];

void read_tile(uint tile) {
    ivec2 origin = tile_origin(tile);
    FOR_OWN_PIXELS(i) {
        receivers[i] = receiver_at(origin + own_offset(i));
        parts[i] = PARTS;
    }
    [[unroll]] for (uint part = 0u; part < PARTS; ++part) {
        uvec2 members = tiles[tile].parts[part].members;
        FOR_OWN_PIXELS(i) parts[i] = receivers[i].receives && is_member(members, own_index(i)) ? part : parts[i];
    }
}

// For a team with one pixel to an invocation, where two invocations have the halves of a word. Blocks take turns in it,
// so that one barrier for each is enough.
shared uint codes_to_pair[2][TILE * TILE];

// Every invocation of the workgroup must call it. An invocation's own pixels lie one below the other.
void store(uint block, uint codes[MOST_PIXELS]) {
    if (own_pixels() == 1u) {
        codes_to_pair[block % 2u][own_index(0u)] = codes[0];
        barrier();
        codes[1] = codes_to_pair[block % 2u][own_index(0u) ^ TILE];
    }
    [[unroll]] for (uint i = 0u; i < MOST_PIXELS; i += 2u) {
        bool is_upper = i < own_pixels() && own_offset(i).y % 2 == 0;
        if (is_upper) block_words[word_of(block, uvec2(own_offset(i)))] = codes[i] | codes[i + 1u] << 16;
    }
}

void fill(uint block, uint job, inout uint taps) {
    LightData light = lights[jobs[job].light];
    uint codes[MOST_PIXELS], reached[MOST_PIXELS];
    FOR_OWN_PIXELS(i) {
        codes[i] = CODE_UNUSED;
        reached[i] = is_near_light(light, receivers[i].position) ? parts[i] : PARTS;
    }
    [[dont_unroll]] for (uint part = 0u; part < PARTS; ++part) {
        uint verdict = verdict_in(pairs[jobs[job].pair].findings, part);
        if (verdict != UNFILTERED) {
            FOR_OWN_PIXELS(i) codes[i] = parts[i] == part ? code_of(verdict) : codes[i];
            continue;
        }
        Bound bound = bound_of(job, part);
        if (is_sharp(bound)) {
            FaceData face = faces[light.first_face + bound.face];
            FOR_OWN_PIXELS(i) if (reached[i] == part) {
                codes[i] = sharp_code(light, bound.face, face, receivers[i]);
                ++taps;
            }
            continue;
        }
        // One copy of the filter serves all the pixels.
        [[dont_unroll]] for (uint at = 0u; at < own_pixels(); ++at) {
            Receiver receiver = receivers[0];
            bool wanted = false;
            FOR_OWN_PIXELS(i) if (i == at) {
                receiver = receivers[i];
                wanted = reached[i] == part;
            }
            if (wanted) {
                uint code = soft_code(light, bound, receiver, own_offset(at), taps);
                FOR_OWN_PIXELS(i) codes[i] = i == at ? code : codes[i];
            }
        }
    }
    store(block, codes);
}

void main() {
    uint first = GROUP_INDEX * BLOCKS_PER_GROUP, taps = 0u, tile = ~0u;
    uint end = min(first + BLOCKS_PER_GROUP, counters.blocks);
    for (uint block = first; block < end; ++block) {
        uint job = block_jobs[block], before = tile;
        tile = jobs[job].tile;
        // A tile's blocks follow one another.
        if (tile != before) read_tile(tile);
        fill(block, job, taps);
    }
    COUNT_TAPS(taps);
}
