//! Simple meshes with normals and UVs, centred on the origin, their fronts facing outward.
//!
//! Round shapes turn about the Y axis in `segments` steps, and never fewer than 3.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::scene::MeshData;

const LEAST_SEGMENTS: u32 = 3;

/// A rectangle in the XZ plane, facing +Y. Its texture's top is towards −Z.
pub fn plane(size: Vec2) -> MeshData {
    let mut mesh = named("plane");
    push_rectangle(&mut mesh, Vec3::Y, Vec3::NEG_Z, Vec3::new(size.x, 0.0, size.y));
    mesh
}

/// A box with sharp edges. Each face shows the whole texture, upright on the sides.
pub fn cuboid(size: Vec3) -> MeshData {
    let mut mesh = named("cuboid");
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        push_rectangle(&mut mesh, side, Vec3::Y, size);
    }
    push_rectangle(&mut mesh, Vec3::Y, Vec3::NEG_Z, size);
    push_rectangle(&mut mesh, Vec3::NEG_Y, Vec3::Z, size);
    mesh
}

/// A sphere whose UVs are longitude and latitude.
pub fn sphere(radius: f32, segments: u32) -> MeshData {
    let steps = segments.max(LEAST_SEGMENTS).div_ceil(2);
    let between = (1..steps).map(|step| Vec2::from_angle(PI * (step as f32 / steps as f32 - 0.5)));
    let profile = [Vec2::NEG_Y].into_iter().chain(between).chain([Vec2::Y]).map(|point| point * radius);
    MeshData { name: "sphere".into(), ..lathe(&profile.collect::<Vec<_>>(), segments) }
}

/// A cylinder with flat caps.
pub fn cylinder(radius: f32, height: f32, segments: u32) -> MeshData {
    let (low, high) = (Vec2::new(radius, -height / 2.0), Vec2::new(radius, height / 2.0));
    let profile = [low.with_x(0.0), low, low, high, high, high.with_x(0.0)];
    MeshData { name: "cylinder".into(), ..lathe(&profile, segments) }
}

/// A ring in the XZ plane: a tube of diameter `thickness`, whose middle is `radius` from the origin.
pub fn torus(radius: f32, thickness: f32, segments: u32) -> MeshData {
    let steps = (segments / 2).max(LEAST_SEGMENTS);
    let profile = circle(steps).map(|point| Vec2::X * radius + point * thickness / 2.0);
    MeshData { name: "torus".into(), ..lathe(&profile.collect::<Vec<_>>(), segments) }
}

/// Turns a profile of (radius, height) points about the Y axis. The surface faces outward where the profile rises.
///
/// It is smooth, also at an end on the axis and between two ends that meet; repeat a point for a crease or a tip.
/// u runs once around, from +Z towards +X, and v runs along the profile's length, from 1 to 0.
pub fn lathe(profile: &[Vec2], segments: u32) -> MeshData {
    let segments = segments.max(LEAST_SEGMENTS);
    let length: f32 = profile.windows(2).map(|edge| edge[0].distance(edge[1])).sum();
    let mut mesh = named("lathe");
    let mut travelled = 0.0;
    for (row, &point) in profile.iter().enumerate() {
        travelled += point.distance(profile[row.saturating_sub(1)]);
        let (normal, v) = (profile_normal(profile, row), 1.0 - travelled / length.max(f32::MIN_POSITIVE));
        for (step, turn) in circle(segments).enumerate() {
            let turned = |flat: Vec2| Vec3::new(flat.x * turn.y, flat.y, flat.x * turn.x);
            mesh.positions.push(turned(point));
            mesh.normals.push(turned(normal));
            mesh.uvs[0].push(Vec2::new(step as f32 / segments as f32, v));
        }
    }
    for (row, edge) in (0..).zip(profile.windows(2)).filter(|(_, edge)| edge[0] != edge[1]) {
        for step in 0..segments {
            let low = row * (segments + 1) + step;
            let high = low + segments + 1;
            // A row on the axis is one point, which leaves half of each quad.
            if edge[0].x != 0.0 {
                mesh.indices.extend([low, low + 1, high + 1]);
            }
            if edge[1].x != 0.0 {
                mesh.indices.extend([low, high + 1, high]);
            }
        }
    }
    mesh
}

fn named(name: &str) -> MeshData {
    MeshData { name: name.into(), ..MeshData::default() }
}

/// `steps + 1` points on the unit circle. The last is exactly the first, so that no light leaks through a seam.
fn circle(steps: u32) -> impl Iterator<Item = Vec2> {
    (0..=steps).map(move |step| Vec2::from_angle(TAU * (step % steps) as f32 / steps as f32))
}

fn profile_normal(profile: &[Vec2], at: usize) -> Vec2 {
    let last = profile.len() - 1;
    let closed = last > 1 && profile[0] == profile[last];
    let before = at.checked_sub(1).or(closed.then(|| last - 1));
    let after = if at < last { Some(at + 1) } else { closed.then_some(1) };
    // Past an end on the axis, the surface goes on as the profile's mirror image.
    let mirrored = |other: Option<usize>| match other {
        Some(other) if profile[at].x == 0.0 => profile[other] * Vec2::new(-1.0, 1.0),
        _ => profile[at],
    };
    let from = before.map_or_else(|| mirrored(after), |before| profile[before]);
    let to = after.map_or_else(|| mirrored(before), |after| profile[after]);
    let along = (profile[at] - from).normalize_or_zero() + (to - profile[at]).normalize_or_zero();
    -along.normalize_or(Vec2::Y).perp()
}

/// Adds the face of a box of `size` that looks along `normal`.
fn push_rectangle(mesh: &mut MeshData, normal: Vec3, up: Vec3, size: Vec3) {
    let (first, right) = (mesh.positions.len() as u32, up.cross(normal));
    for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
        mesh.positions.push((normal * 0.5 + right * (uv.x - 0.5) + up * (0.5 - uv.y)) * size);
        mesh.normals.push(normal);
        mesh.uvs[0].push(uv);
    }
    mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::scene::Mesh;

    fn triangles(mesh: &MeshData) -> impl Iterator<Item = [usize; 3]> {
        mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| at as usize))
    }

    /// Each closed shape, and the volume of the solid that it stands for.
    fn solids(segments: u32) -> [(MeshData, f32); 5] {
        let (rim, tip) = (Vec2::new(2.0, -1.5), Vec2::new(0.0, 1.5));
        [
            (cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
            (sphere(2.0, segments), 4.0 / 3.0 * PI * 8.0),
            (cylinder(0.5, 3.0, segments), PI * 0.25 * 3.0),
            (torus(2.0, 1.0, segments), TAU * 2.0 * PI * 0.25),
            (lathe(&[-tip, rim, rim, tip, tip], segments), PI * 4.0),
        ]
    }

    #[test]
    fn signed_volumes_match_the_formulas() {
        for (mesh, expected) in solids(96) {
            let corners = triangles(&mesh).map(|triangle| triangle.map(|at| mesh.positions[at]));
            let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((volume / expected - 1.0).abs() < 0.005, "{}: {volume}, not {expected}", mesh.name);
        }
    }

    #[test]
    fn winding_agrees_with_normals_and_no_texture_is_mirrored() {
        for mesh in solids(24).map(|(mesh, _)| mesh).into_iter().chain([plane(Vec2::new(2.0, 3.0))]) {
            for triangle in triangles(&mesh) {
                let [a, b, c] = triangle.map(|at| mesh.positions[at]);
                let facing = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&at| mesh.normals[at].dot(facing) > 0.9), "{}", mesh.name);
                // v runs down, so counter-clockwise is negative.
                let [a, b, c] = triangle.map(|at| mesh.uvs[0][at]);
                assert!((b - a).perp_dot(c - a) < 0.0, "{}", mesh.name);
            }
        }
    }

    #[test]
    fn solids_are_watertight_at_any_segment_count() {
        for (mesh, _) in [0, 3, 4, 17].into_iter().flat_map(solids) {
            // Adding zero turns −0 into 0.
            let place = |at: usize| (mesh.positions[at] + Vec3::ZERO).to_array().map(f32::to_bits);
            let mut edges = HashMap::new();
            for [a, b, c] in triangles(&mesh).map(|triangle| triangle.map(place)) {
                [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
            }
            assert!(!edges.is_empty());
            assert!(edges.keys().all(|&(from, to)| edges.get(&(to, from)) == Some(&1)), "{}", mesh.name);
        }
    }

    #[test]
    fn curved_normals_are_exact_at_poles_and_seams() {
        let ball = sphere(2.0, 12);
        assert!(ball.positions.iter().zip(&ball.normals).all(|(at, normal)| normal.abs_diff_eq(at / 2.0, 1e-5)));
        let ring = torus(2.0, 1.0, 12);
        for (at, normal) in ring.positions.iter().zip(&ring.normals) {
            assert!(normal.abs_diff_eq((at - at.with_y(0.0).normalize() * 2.0) / 0.5, 1e-5));
        }
    }

    #[test]
    fn shapes_are_centred_and_as_large_as_asked() {
        for (mesh, size) in [
            (plane(Vec2::new(2.0, 3.0)), [2.0, 0.0, 3.0]),
            (cuboid(Vec3::new(1.0, 2.0, 3.0)), [1.0, 2.0, 3.0]),
            (sphere(2.0, 16), [4.0; 3]),
            (cylinder(0.5, 3.0, 16), [1.0, 3.0, 1.0]),
            (torus(2.0, 1.0, 16), [5.0, 1.0, 5.0]),
        ] {
            let bounds = Mesh::new(mesh).unwrap().bounds();
            assert!(bounds.centre().length() < 1e-6 && (bounds.half() * 2.0).abs_diff_eq(size.into(), 1e-5));
        }
    }

    #[test]
    fn a_profile_with_no_length_gives_a_valid_empty_mesh() {
        for profile in [&[][..], &[Vec2::X], &[Vec2::X; 3]] {
            assert_eq!(Mesh::new(lathe(profile, 8)).unwrap().triangle_count(), 0);
        }
    }
}
