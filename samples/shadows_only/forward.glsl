#version 460
// Every shader of the forward renderer. The application defines which one it wants.
#define SHADOW_SET 1
#include "shadows.glsl"

layout(push_constant) uniform Params { mat4 clip_from_relative; };

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 0) out vec3 relative;
invariant gl_Position;

void main() {
    relative = position;
    gl_Position = clip_from_relative * vec4(position, 1.0);
}
#else
layout(location = 0) in vec3 relative;

vec3 face_normal() { return normalize(cross(dFdy(relative), dFdx(relative))); }

vec3 illuminance(uint light, vec3 normal) {
    vec3 to_light;
    float arriving = attenuation(lights[light], relative, to_light);
    return lights[light].intensity * arriving * max(dot(normal, to_light), 0.0);
}

vec3 displayed(vec3 lux) { return sqrt(lux / (lux + 10.0)); }
#endif

#ifdef PREPASS
layout(location = 0) out uint receiver;

void main() { receiver = encode_receiver(face_normal(), true); }
#endif

#ifdef OPAQUE
// Alpha is the share of the light that arrives.
layout(location = 0) out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 normal = face_normal(), sent = vec3(0.0), arrived = vec3(0.0);
    TileList list = list_at(pixel);
    for (uint i = 0u; i < list.count; ++i) {
        Pair pair = list_entry(list, i);
        vec3 lux = illuminance(pair.light, normal);
        sent += lux;
        arrived += lux * mask_visibility(pair, relative, normal, pixel);
    }
    color = vec4(displayed(arrived), sent != vec3(0.0) ? luminance_of(arrived) / luminance_of(sent) : 1.0);
}
#endif

#ifdef GLASS
layout(location = 0) out vec4 color;

void main() {
    vec3 normal = face_normal(), arrived = vec3(0.0);
    for (uint light = 0u; light < view.light_count; ++light) {
        arrived += illuminance(light, normal) * atlas_visibility(light, relative, normal, ivec2(gl_FragCoord.xy));
    }
    color = vec4(displayed(arrived * vec3(0.0, 0.3, 4.0)), 0.6);
}
#endif
