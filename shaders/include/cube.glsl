// The faces of a cube, in the order +X, -X, +Y, -Y, +Z, -Z.
#ifndef CUBE_GLSL
#define CUBE_GLSL

// A spot's one face and each of a sun's cascades have the axes of this one.
const uint FORWARD_FACE = 4u;

// Into a face's right, down and forward, as `atlas::Basis::CUBE` has them.
vec3 into_cube_face(uint face, vec3 v) {
    vec3 turned = mix(mix(v, v.zxy, bvec3(face < 4u)), v.yzx, bvec3(face < 2u));
    float side = (face & 1u) == 0u ? 1.0 : -1.0;
    return turned * vec3(side, 1.0, side);
}

// A bit for each face that may see a box, if the faces reach `margin` times as far as a right angle does.
uint faces_facing(vec3 centre, vec3 half_size, float margin) {
    vec3 aside = max(abs(centre) - half_size, 0.0);
    vec3 needed = max(aside.yzx, aside.zxy);
    uvec3 bits = uvec3(greaterThanEqual((half_size + centre) * margin, needed))
        + 2u * uvec3(greaterThanEqual((half_size - centre) * margin, needed));
    return bits.x | bits.y << 2 | bits.z << 4;
}

// The least and greatest tangents of a box in a face's axes, over the part of it that is beyond `near_z`.
vec4 tangents_of(vec3 centre, vec3 extent, float near_z) {
    vec4 sides = vec4(centre.xy - extent.xy, centre.xy + extent.xy);
    vec2 inverse_z = 1.0 / max(centre.z + vec2(extent.z, -extent.z), near_z);
    return sides * mix(inverse_z.xxxx, inverse_z.yyyy, greaterThan(sides * vec4(-1.0, -1.0, 1.0, 1.0), vec4(0.0)));
}
#endif
