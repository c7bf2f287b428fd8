// Where the taps of a kernel go, and what each one finds.
//
// With P the receiver relative to the light and S a point on the light's disc, the ray from P to S crosses a blocker
// at distance b in the direction P + (|P| / b - 1) S. Taps go in those directions, on whichever face that is.
#ifndef TAPS_GLSL
#define TAPS_GLSL
#include "atlas.glsl"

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
    return Subject(position, normal, distance_m, -dot(position, normal),
        position_error(receiver.position, distance_m), receiver.bulge_m);
}

Subject anchor_of(LightData light, Part part) {
    return subject_of(light, Receiver(part.anchor, part.normal, true, true, 0.0));
}

bool is_averted(LightData light, Subject subject) {
    return is_averted(light, subject.height, subject.distance_m, subject.bulge_m > 0.0);
}

// A subject as one face sees it. A blocker is in front of its surface, and nearer to the light than it is.
struct Probe {
    FaceData face;
    vec3 surface;
    vec3 front;
};

Probe probe_of(LightData light, uint index, FaceData face, Subject subject) {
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

Probe probe_of(LightData light, uint index, Subject subject) {
    return probe_of(light, index, faces[light.first_face + index], subject);
}

// The probe of the face that holds the subject itself, and that face. The two paths stay apart so that the common one
// reads one record for all pixels.
Probe centre_probe(LightData light, inout uint face, Subject subject) {
    if (face != ANY_FACE) return probe_of(light, face, subject);
    face = face_toward(light, subject.position);
    return probe_of(light, face, subject);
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

// The tap towards the subject itself, on a face that holds it.
Tap centre_tap(LightData light, uint index, FaceData face, Subject subject) {
    return tap(probe_of(light, index, face, subject), into_face(light, index, subject.position));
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
    // The face of the last tap, which at first is the one that holds its centre.
    uint face;
    Probe probe;
    vec3 centre_in_face;
    float texel_m;
};

Kernel kernel_of(LightData light, uint face, Subject subject) {
    bool crosses_faces = face == ANY_FACE;
    Probe probe = centre_probe(light, face, subject);
    vec3 in_face = into_face(light, face, subject.position),
        centre = mix(in_face, subject.position, bvec3(crosses_faces));
    mat2x3 axes = axes_across(centre * (1.0 / subject.distance_m));
    vec2 lean = mix(into_face(light, face, subject.normal), subject.normal, bvec3(crosses_faces)) * axes;
    return Kernel(centre, axes, lean, crosses_faces, face, probe, in_face, max(in_face.z, TINY) / probe.face.scale);
}

// A kernel adds nothing to a bilinear tap unless it is a fair part of a texel, and of a pixel. For a weak light
// it has to be more.
float least_radius(Kernel kernel, Bound bound, float pixel_m) {
    return max(0.4 * kernel.texel_m, 0.5 * pixel_m) / min(bound.effort, 1.0);
}

Tap tap_at(LightData light, Subject subject, inout Kernel kernel, vec2 offset) {
    vec3 direction = kernel.centre + kernel.axes * offset;
    if (kernel.crosses_faces) {
        uint face = face_toward(light, direction);
        subject.position = kernel.centre;
        if (face != kernel.face) kernel.probe = probe_of(light, face, subject);
        kernel.face = face;
        direction = into_face(light, face, direction);
    }
    return tap(kernel.probe, direction);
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
#endif
