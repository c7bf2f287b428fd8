// The depth pyramid over the atlas. A cell of level n spans CELL << n texels a side.
#ifndef PYRAMID_GLSL
#define PYRAMID_GLSL
#include "common.glsl"

#ifndef PYRAMID_ACCESS
#define PYRAMID_ACCESS readonly
#endif
layout(binding = 12) PYRAMID_ACCESS buffer Pyramid { Cell cells[]; };

uint cell_index(uint level_first, uint level_width, uvec2 cell) { return level_first + cell.y * level_width + cell.x; }
#endif
