// Soft shadows for one point: percentage-closer filtering over a kernel that follows the blockers [Fernando 2005].
//
// With P the receiver relative to the light and S a point on the light's disc, the ray from P to S crosses a blocker
// at distance b in the direction P + (|P| / b - 1) S. Taps go in those directions, on whichever face that is.
#ifndef FILTER_GLSL
#define FILTER_GLSL
#include "atlas.glsl"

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

// A receiver in the light's axes, relative to the light.
struct Subject {
    vec3 position;
    vec3 normal;
    float distance_m;
    // Of the light above the receiver's plane.
    float height;
    float error_m;
    float bulge_m;
};

Subject subject_of(LightData light, Receiver receiver) {
    vec3 position = receiver.position, normal = receiver.normal;
    into_light(light, position, normal);
    float distance_m = length(position);
    return Subject(position, normal, distance_m, -dot(position, normal), position_error(receiver.position, distance_m), receiver.bulge_m);
}

// A subject as one face sees it. A blocker is in front of its surface, and nearer to the light than it is.
struct Probe {
    FaceData face;
    vec3 surface;
    vec3 front;
};

Probe probe_of(LightData light, uint index, Subject subject) {
    FaceData face = faces[light.first_face + index];
    // Light still arrives from just below the horizon: from the rim of its sphere, and on the smooth surface that a
    // facet stands for. There the plane is tipped until it clears the light's centre, and lifted to that surface.
    bool below = subject.height <= 0.0;
    float height = below ? 0.8 * subject.distance_m / face.scale + 3.0 * subject.bulge_m : subject.height;
    vec3 normal = subject.normal - subject.position * ((height - subject.height) / square(subject.distance_m));
    float offset = min(below ? HUGE : clearance(face, subject.distance_m, height) + subject.error_m, 0.5 * height);
    vec3 to_light = into_face(light, index, subject.position) * (-1.0 / subject.distance_m);
    return Probe(
        face,
        threshold_of(face, into_face(light, index, normal), height - offset),
        threshold_of(face, to_light, subject.distance_m - offset));
}

struct Tap {
    // 1 for each of four texels that is a blocker.
    vec4 blocked;
    vec4 inverse_z;
    // 1 / z at the receiver's distance.
    float front;
    // Where the direction falls among the four.
    vec2 fraction;
};

// `direction` is in the face's axes. Taps never leave the face's own region.
Tap tap(Probe probe, vec3 direction) {
    vec4 limits = tap_limits(probe.face);
    vec2 at = clamp(direction.xy * (probe.face.scale / max(direction.z, TINY)), limits.xy, limits.zw) + 0.5;
    vec2 corner = floor(at);
    vec4 inverse_z = gather(probe.face, corner);
    vec4 threshold = max(max(thresholds_around(probe.surface, corner), thresholds_around(probe.front, corner)), 0.0);
    return Tap(vec4(greaterThan(inverse_z, threshold)), inverse_z, threshold_at(probe.front, corner), at - corner);
}

// The bilinear blend of a value for each of a tap's texels.
float blend(Tap found, vec4 values) {
    vec2 rows = mix(values.wx, values.zy, found.fraction.x);
    return mix(rows.x, rows.y, found.fraction.y);
}

// How much of a tap is blocked, and how much by something whose distance ratio is above `split`.
vec2 blocked_shares(Tap found, float split) {
    vec4 near = mix(vec4(0.0), found.blocked, greaterThan(found.inverse_z, vec4(split * found.front)));
    return vec2(blend(found, found.blocked), blend(found, near));
}

// The mean, over a tap's blockers, of the receiver's distance over theirs.
float distance_ratio(Tap found) {
    return sum(found.blocked * found.inverse_z) / max(sum(found.blocked) * found.front, TINY);
}

// Two unit vectors across a third [Duff et al. 2017].
mat2x3 axes_across(vec3 n) {
    float side = n.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (side + n.z);
    float b = n.x * n.y * a;
    return mat2x3(1.0 + side * n.x * n.x * a, side * b, -side * n.x, b, side + n.y * n.y * a, -n.y);
}

// Where a subject's taps go.
struct Kernel {
    // In the axes of the one face that holds it, or else in the light's.
    vec3 centre;
    mat2x3 axes;
    // The subject's normal along those two axes.
    vec2 lean;
    bool crosses_faces;
    // For the face that holds its centre.
    Probe probe;
    vec3 centre_in_face;
    float texel_m;
};

Kernel kernel_of(LightData light, uint face, Subject subject) {
    bool crosses_faces = face == ANY_FACE;
    if (crosses_faces) face = face_toward(light, subject.position);
    Probe probe = probe_of(light, face, subject);
    vec3 in_face = into_face(light, face, subject.position), centre = mix(in_face, subject.position, bvec3(crosses_faces));
    mat2x3 axes = axes_across(centre * (1.0 / subject.distance_m));
    vec2 lean = mix(into_face(light, face, subject.normal), subject.normal, bvec3(crosses_faces)) * axes;
    return Kernel(centre, axes, lean, crosses_faces, probe, in_face, max(in_face.z, TINY) / probe.face.scale);
}

// A kernel adds nothing to a bilinear tap unless it is a fair part of a texel, and of a pixel. For a weak light
// it has to be more.
float least_radius(Kernel kernel, Bound bound, float pixel_m) { return max(0.4 * kernel.texel_m, 0.5 * pixel_m) / min(bound.effort, 1.0); }

Tap tap_at(LightData light, Subject subject, Kernel kernel, vec2 offset) {
    vec3 direction = kernel.centre + kernel.axes * offset;
    Probe probe = kernel.probe;
    if (kernel.crosses_faces) {
        uint face = face_toward(light, direction);
        probe = probe_of(light, face, subject);
        direction = into_face(light, face, direction);
    }
    return tap(probe, direction);
}

// Each pixel of a 4x4 square turns and stretches its spiral of taps differently, so that the square's taps together
// fill the disc evenly, and so do those of any 2x2 square. Smoothing averages exactly such squares.
struct Spiral {
    vec2 heading;
    float jitter;
};

Spiral spiral_of(ivec2 pixel) {
    int x = pixel.x, y = pixel.y;
    int turn = ((x ^ y) & 1) << 3 | (y & 1) << 2 | ((x ^ y) & 2) | (y & 2) >> 1;
    int stretch = (y & 1) << 3 | (x & 1) << 2 | ((x ^ y << 1) & 2) | ((y >> 1 ^ x) & 1);
    float angle = float(turn) * (PI / 8.0) + 0.2;
    return Spiral(vec2(cos(angle), sin(angle)), (float(stretch) + 0.5) / 16.0);
}

vec2 turn_by_golden_angle(vec2 v) { return mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * v; }

// The mean distance ratio of the blockers within `radius`, or 0 if there is none.
float search(LightData light, Subject subject, Kernel kernel, Spiral spiral, Tap centre, float radius, int taps) {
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

// The share of the light's disc that is hidden, each part weighted by its cosine at the receiver.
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
        vec2 wide = blocked_shares(tap_at(light, subject, kernel, on_disc * layers.radii.x), layered ? layers.split : 1.0 + rise * from_centre);
        float blocked = wide.y, doubt = wide.x - wide.y;
        vec2 seen = vec2(wide.y, 1.0 - doubt);
        if (layered) {
            // The ray is tested where it crosses each layer. There the near one may hide the far one from the light.
            vec2 narrow = layers.at_centre;
            if (layers.radii.y > 0.0) narrow = blocked_shares(tap_at(light, subject, kernel, on_disc * layers.radii.y), layers.split);
            seen = vec2(doubt, 1.0 - wide.y) / (0.05 + area);
            blocked = mix(narrow.x - narrow.y, 1.0, wide.y);
            doubt = narrow.y * (1.0 - wide.y);
        }
        weights += weight;
        hidden += weight * blocked;
        doubtful += weight * doubt;
        evidence += seen;
        heading = turn_by_golden_angle(heading);
    }
    return (hidden + doubtful * smoothstep(0.2, 0.7, evidence.x / evidence.y)) / weights;
}

int tap_count(Bound bound, float texels, uint most) {
    return int(bound.effort * min(2.0 + view.taps_per_texel * texels, float(most)) + 0.9);
}

Shadow shadow_at(LightData light, Bound bound, Receiver receiver, Spiral spiral) {
    Subject subject = subject_of(light, receiver);
    float distance_m = subject.distance_m;
    Shadow shadow = Shadow(0.0, 0.0, -1.0, 0u, is_averted(light, subject.height, distance_m, subject.bulge_m > 0.0));
    if (!shadow.averted) {
        Kernel kernel = kernel_of(light, bound.face, subject);
        float least = least_radius(kernel, bound, pixel_size_at(receiver.position));
        bool searches = bound.layers.x == 0.0;
        vec2 ratios = distance_m * bound.layers;
        float radius = bound.nearest > 0.0 ? kernel_radius(light, distance_m, searches ? distance_m * bound.nearest : ratios.x) : 0.0;
        float far_radius = kernel_radius(light, distance_m, ratios.y), hidden = 0.0;
        Layers layers = Layers(vec2(0.0, far_radius > least ? far_radius : 0.0), 0.0, vec2(0.0));
        if (radius - far_radius > least && !searches) {
            layers.split = mix(max(ratios.y, 1.0), ratios.x, 0.5);
        }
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
