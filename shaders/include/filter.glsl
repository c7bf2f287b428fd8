// Soft shadows for one point: percentage-closer filtering over a kernel that follows the blockers [Fernando 2005].
#ifndef FILTER_GLSL
#define FILTER_GLSL
#include "taps.glsl"

// The bare numbers here and in `search.comp` were chosen by scoring against ray tracing.

struct Shadow {
    float visibility;
    // The penumbra's half-width across the light's direction.
    float half_width_m;
    // How far in front of the receiver the blockers are; negative if none was found.
    float blocker_m;
    uint taps;
    // Whether the light is below the receiver's horizon.
    bool averted;
};

// The mean distance ratio of the blockers within `radius`, or 0 if there is none.
float search(LightData light, Subject subject, inout Kernel kernel, Spiral spiral, Tap centre, float radius, int taps) {
    float weights = sum(centre.blocked);
    float ratios = weights * distance_ratio(centre);
    vec2 heading = spiral.heading;
    float step = 1.0 / float(taps);
    for (int i = 0; i < taps; ++i) {
        float from_centre = radius * sqrt((float(i) + spiral.jitter) * step);
        Tap found = tap_at(light, subject, kernel, heading * from_centre);
        float ratio = distance_ratio(found);
        // A blocker too far aside to hide any of the light only hints at the depth of nearer parts that taps missed.
        bool hides = kernel_radius(light, subject.distance_m, ratio) + kernel.texel_m >= from_centre;
        float weight = sum(found.blocked) * (hides ? 1.0 : 0.02);
        weights += weight;
        ratios += weight * ratio;
        heading = turn_by_golden_angle(heading);
    }
    return ratios / max(weights, TINY);
}

// Blockers at one distance or at two.
struct Layers {
    // The kernel's radius for the near layer, then for the far one.
    vec2 radii;
    // The distance ratio that parts them; 0 if there is one layer.
    float split;
    // The far layer's `blocked_shares`, if it is too close to the receiver to need taps of its own.
    vec2 at_centre;
};

// The share of the light's disc that is hidden, each part weighted by its cosine at the receiver. A tap that cannot
// tell is doubtful, and counts as blocked where most of those around it are.
float filter_disc(LightData light, Subject subject, Kernel kernel, Spiral spiral, vec2 tilt, Layers layers, int taps) {
    float weights = 0.0, hidden = 0.0, doubtful = 0.0, step = 1.0 / float(taps);
    // How much of what bears on the doubtful taps is blocked, and how much of it there is.
    vec2 evidence = vec2(1e-4);
    // A wall beside the receiver rises towards the light more slowly than this, too slowly for any ray to meet it.
    float rise = light.min_kernel_m > 0.0 ? 0.0 : 0.7 * layers.radii.x / max(light.radius_m, TINY);
    vec2 heading = spiral.heading;
    for (int i = 0; i < taps; ++i) {
        float area = (float(i) + spiral.jitter) * step, from_centre = sqrt(area);
        vec2 on_disc = heading * from_centre;
        float weight = max(1.0 + dot(tilt, on_disc), 1e-3);
        bool layered = layers.split > 0.0;
        float split = layered ? layers.split : 1.0 + rise * from_centre;
        vec2 wide = blocked_shares(tap_at(light, subject, kernel, on_disc * layers.radii.x), split);
        float blocked = wide.y, doubt = wide.x - wide.y;
        vec2 seen = vec2(wide.y, 1.0 - doubt);
        if (layered) {
            // The ray is tested where it crosses each layer. There the near one may hide the far one from the light.
            vec2 narrow = layers.at_centre;
            if (layers.radii.y > 0.0) {
                narrow = blocked_shares(tap_at(light, subject, kernel, on_disc * layers.radii.y), split);
            }
            seen = vec2(doubt, 1.0 - wide.y) / (0.002 + square(area));
            blocked = mix(narrow.x - narrow.y, 1.0, wide.y);
            doubt = narrow.y * (1.0 - wide.y);
        }
        weights += weight;
        hidden += weight * blocked;
        doubtful += weight * doubt;
        evidence += seen;
        heading = turn_by_golden_angle(heading);
    }
    return (hidden + doubtful * smoothstep(0.3, 0.7, evidence.x / evidence.y)) / weights;
}

int tap_count(Bound bound, float texels, uint most) {
    return int(rounded(max(bound.effort * min(2.0 + view.taps_per_texel * texels, float(most)) + 0.4, 1.0)));
}

Shadow shadow_at(LightData light, Bound bound, Receiver receiver, Spiral spiral) {
    Subject subject = subject_of(light, receiver);
    float distance_m = subject.distance_m;
    Shadow shadow = Shadow(0.0, 0.0, -1.0, 0u, is_averted(light, subject));
    if (!shadow.averted) {
        Kernel kernel = kernel_of(light, bound.face, subject);
        float least = least_radius(kernel, bound, pixel_size_at(receiver.position));
        bool searches = bound.layers.x == 0.0;
        vec2 ratios = distance_m * (searches ? vec2(bound.nearest, 0.0) : bound.layers);
        float radius = kernel_radius(light, distance_m, ratios.x);
        float far_radius = kernel_radius(light, distance_m, ratios.y), hidden = 0.0;
        Layers layers = Layers(vec2(0.0, far_radius > least ? far_radius : 0.0), 0.0, vec2(0.0));
        if (radius - far_radius > least && !searches) layers.split = 0.5 * (max(ratios.y, 1.0) + ratios.x);
        if (searches || radius <= least || layers.split > 0.0) {
            Tap centre = tap(kernel.probe, kernel.centre_in_face);
            float centre_ratio = distance_ratio(centre);
            layers.at_centre = blocked_shares(centre, layers.split);
            hidden = layers.at_centre.x;
            shadow.taps = 1u;
            if (searches) ratios.x = centre_ratio;
            if (searches && radius > least) {
                int taps = tap_count(bound, radius / kernel.texel_m, view.search_taps);
                ratios.x = search(light, subject, kernel, spiral, centre, radius, taps);
                radius = ratios.x > 0.0 ? min(kernel_radius(light, distance_m, ratios.x), radius) : 0.0;
                shadow.taps += taps;
            }
            // What hides the light's centre is at a known distance. A wider kernel than its own would look past it.
            float own_radius = kernel_radius(light, distance_m, centre_ratio);
            radius = mix(radius, min(radius, own_radius), layers.at_centre.y);
            layers.radii.y = mix(layers.radii.y, min(layers.radii.y, own_radius), layers.at_centre.x);
        }
        if (radius > least) {
            int taps = tap_count(bound, radius / kernel.texel_m, view.filter_taps);
            // A bilinear tap has a blur of its own.
            layers.radii.x = sqrt(max(square(radius) - 0.6 * square(kernel.texel_m), 0.0));
            vec2 tilt = kernel.lean * (light.radius_m / max(subject.height, 0.1 * light.radius_m + TINY));
            hidden = filter_disc(light, subject, kernel, spiral, tilt, layers, taps);
            shadow.taps += layers.split > 0.0 && layers.radii.y > 0.0 ? 2 * taps : taps;
        }
        shadow.visibility = clamp(1.0 - hidden, 0.0, 1.0);
        shadow.half_width_m = layers.split > 0.0 ? mix(far_radius, radius, 0.3) : radius;
        if (ratios.x > 0.0) shadow.blocker_m = max(distance_m - distance_m / ratios.x, 0.0);
    }
    return shadow;
}
#endif
