#version 460
// Smooths the mask along one axis, an invocation to two lines of a block, and writes it transposed: run twice, it
// smooths both axes and leaves the blocks as they were laid out.
//
// The kernels [1 2 1] and [1 2 2 2 1] weigh each pixel of the filter's 2x2 and 4x4 patterns equally, so they remove
// that pattern completely. They stop at the edge of a surface.
#include "include/view.glsl"
#include "include/work.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Params { SmoothParams params; };
// Two codes to a word.
layout(binding = 15) readonly buffer SmoothFrom { uint from_words[]; };
layout(binding = 16) writeonly buffer SmoothTo { uint to_words[]; };

const uint TWICE = 0x10001u;

// One word of a line in another tile's block for the same light.
uint neighbour_word(uint tile, uint light, uint line, uint word) {
    TileList list = tile_lists[tile];
    if (list.first == UNLISTED || list.count == 0u) return CODE_UNUSED * TWICE;
    uint low = list.first;
    for (uint count = list.count; count > 1u; count -= count / 2u) {
        if (pairs[low + count / 2u].light <= light) low += count / 2u;
    }
    uint state = pairs[low].light == light ? pairs[low].state : UNFILTERED;
    if (has_block(state)) return from_words[(state * TILE + line) * WORDS_PER_LINE + word];
    return code_of(state) * TWICE;
}

uint line_links(uint tile, uint line) {
    return tiles[tile].links[2u * params.axis + line / 4u] >> 8u * (line % 4u) & 0xFFu;
}

// `codes` has two pixels of each neighbour at its ends. `widest` stands in for the widths that are unknown.
void smooth_line(inout uint codes[TILE + 4u], uint links, uint widest) {
    float values[TILE + 4u], joined[TILE + 3u];
    [[unroll]] for (uint i = 0u; i < TILE + 4u; ++i) values[i] = decode_visibility(codes[i]);
    [[unroll]] for (uint i = 0u; i < TILE + 3u; ++i) {
        joined[i] = float((links & 1u << i) != 0u && ((codes[i] | codes[i + 1u]) & CODE_UNUSED) == 0u);
    }
    [[unroll]] for (uint i = 2u; i < TILE + 2u; ++i) {
        uint widths = (codes[i] & 15u) == WIDTH_UNKNOWN ? widest : codes[i] & 15u;
        uint width = widths >> 2u * params.axis & 3u;
        vec2 near = vec2(joined[i - 1u], joined[i]) * (width == WIDTH_5 ? 1.0 : width == WIDTH_3 ? 0.5 : 0.0);
        vec2 far = near * vec2(joined[i - 2u], joined[i + 1u]) * (width == WIDTH_5 ? 0.5 : 0.0);
        float total = values[i] + dot(near, vec2(values[i - 1u], values[i + 1u]))
            + dot(far, vec2(values[i - 2u], values[i + 2u]));
        codes[i] = encode_visibility(total / (1.0 + sum(vec4(near, far)))) | (codes[i] & CODE_UNUSED) | widths;
    }
}

// Leaves the line's own codes from `codes[2]` on.
void smooth_line_of(uint block, uint line, out uint codes[TILE + 4u]) {
    uvec2 widest = uvec2(0u);
    bool any_light = false, any_shadow = false;
    [[unroll]] for (uint i = 0u; i < TILE; ++i) {
        uint code = from_words[(block * TILE + line) * WORDS_PER_LINE + i / 2u] >> 16u * (i % 2u) & 0xFFFFu;
        codes[i + 2u] = code;
        widest = max(widest, code & uvec2(3u, 12u));
        any_light = any_light || code >= 32u;
        any_shadow = any_shadow || ((code & CODE_UNUSED) == 0u && code < encode_visibility(1.0));
    }
    // A line that is wholly lit or dark stays so, as it would had classification proved it.
    if (any_light && any_shadow && (params.axis == 0u ? widest.x : widest.y >> 2) > WIDTH_1) {
        uint job = block_jobs[block], tile = jobs[job].tile, light = jobs[job].light;
        uint stride = params.axis == 0u ? 1u : view.tiles.x;
        // The last pixel of a row or column of tiles is linked to nothing, so no link wraps around.
        uint links = line_links(tile, line) << 2;
        uint before = CODE_UNUSED * TWICE, after = before;
        if (tile >= stride) links |= line_links(tile - stride, line) >> 6;
        if ((links & 2u) != 0u) before = neighbour_word(tile - stride, light, line, WORDS_PER_LINE - 1u);
        if ((links & 2u << TILE) != 0u) {
            after = neighbour_word(tile + stride, light, line, 0u);
            links |= line_links(tile + stride, line) << TILE + 2u;
        }
        codes[0] = before & 0xFFFFu;
        codes[1] = before >> 16;
        codes[TILE + 2u] = after & 0xFFFFu;
        codes[TILE + 3u] = after >> 16;
        smooth_line(codes, links, widest.x | widest.y);
    }
}

void main() {
    uint index = GROUP_INDEX * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    uint block = index / WORDS_PER_LINE, word = index % WORDS_PER_LINE;
    if (block >= counters.blocks) return;
    uvec4 across[2] = uvec4[](uvec4(0u), uvec4(0u));
    [[dont_unroll]] for (uint half_word = 0u; half_word < 2u; ++half_word) {
        uint codes[TILE + 4u];
        smooth_line_of(block, 2u * word + half_word, codes);
        [[unroll]] for (uint i = 0u; i < TILE; ++i) across[i / 4u][i % 4u] |= codes[i + 2u] << 16u * half_word;
    }
    [[unroll]] for (uint i = 0u; i < TILE; ++i) {
        to_words[(block * TILE + i) * WORDS_PER_LINE + word] = across[i / 4u][i % 4u];
    }
}
