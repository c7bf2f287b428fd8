#version 460
// Solid casters: positions only, and no fragment shader.
#include "include/caster.glsl"

void main() { project(); }
