#version 460
// `faces_cutout.frag`, for a device with a coarse rasterizer. Writing depth costs early tests, so it is a shader apart.
#define EXACT_DEPTH
#include "faces_cutout.frag"
