#version 460
// Gives each command room for the instances that it counted. Their order makes no difference to depth.
#include "include/caster_culling.glsl"

void main() {
    uint command = own_number();
    uint count = command < params.count ? commands[command].instance_count : 0u;
    if (count == 0u) return;
    commands[command].first_instance = atomicAdd(counts.placed, count);
    commands[command].instance_count = 0u;
    count_drawn(count, commands[command].index_count / 3u);
}
