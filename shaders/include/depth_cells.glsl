// The farthest depth in each cell of the picture. Fine cells come first, row by row, and then coarse ones.
#ifndef DEPTH_CELLS_GLSL
#define DEPTH_CELLS_GLSL
#include "common.glsl"

layout(binding = 60) uniform Camera { CullView camera; };
layout(binding = 61) DEPTH_CELLS_ACCESS buffer DepthCells { float depth_cells[]; };

uint depth_cell_index(bool is_coarse, uvec2 cell) {
    uint first = is_coarse ? camera.cells.x * camera.cells.y : 0u;
    return first + cell.y * (is_coarse ? camera.cells.x / DEPTH_CELL : camera.cells.x) + cell.x;
}
#endif
