#version 460
// `gbuffer.frag`, for a device with a coarse rasterizer. Writing depth costs early tests, so it is a shader apart.
#define EXACT_DEPTH
#include "gbuffer.frag"
