// A pixel of the G-buffer, and what one light adds to it.
#ifndef POINT_GLSL
#define POINT_GLSL
#include "gbuffer.glsl"
#include "mask.glsl"

struct Point {
    ivec2 pixel;
    Receiver receiver;
    Surface surface;
    vec3 to_eye;
};

// The pixel may lie beyond the picture, and then shows no surface.
Point point_at(ivec2 pixel) {
    Receiver receiver = receiver_at(pixel);
    Surface surface = surface_at(min(pixel, ivec2(view.size) - 1));
    return Point(pixel, receiver, surface, normalize(toward_eye(receiver.position)));
}

vec3 light_from(LightData light, float visibility, Point point) {
    vec3 to_light;
    float arriving = attenuation(light, point.receiver.position, to_light) * visibility;
    return arriving > 0.0 ? light.intensity * arriving * reflected(point.surface, point.to_eye, to_light) : vec3(0.0);
}
#endif
