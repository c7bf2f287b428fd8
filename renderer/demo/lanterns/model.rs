//! One mesh put together from shapes.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::scene::MeshData;
use crate::shapes;

pub(super) fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// `count` even turns about the Y axis.
pub(super) fn turns(count: u32) -> impl Iterator<Item = Affine3A> {
    (0..count).map(move |step| Affine3A::from_rotation_y(TAU * step as f32 / count as f32))
}

/// Positions and normals only, until [`Model::box_mapped`] gives it UVs.
pub(super) struct Model(MeshData);

impl Model {
    pub fn new(name: &str) -> Self {
        Self(MeshData { name: name.into(), ..MeshData::default() })
    }

    /// `placing` may not mirror, nor stretch one way more than another.
    pub fn add(&mut self, part: &MeshData, placing: Affine3A) {
        let first = self.0.positions.len() as u32;
        self.0.indices.extend(part.indices.iter().map(|index| first + index));
        self.0.positions.extend(part.positions.iter().map(|&position| placing.transform_point3(position)));
        self.0.normals.extend(part.normals.iter().map(|&normal| placing.transform_vector3(normal).normalize()));
    }

    /// A box between two opposite corners.
    pub fn block(&mut self, from: [f32; 3], to: [f32; 3]) {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        self.add(&shapes::cuboid((to - from).abs()), Affine3A::from_translation(from.midpoint(to)));
    }

    pub fn rod(&mut self, from: Vec3, to: Vec3, radius: f32) {
        let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
        let placing = Affine3A::from_rotation_translation(turn, from.midpoint(to));
        self.add(&shapes::cylinder(radius, from.distance(to), 8), placing);
    }

    /// A profile of [radius, height] points, as [`shapes::lathe`] takes it.
    pub fn turned(&mut self, profile: &[[f32; 2]], segments: u32, placing: Affine3A) {
        let profile: Vec<_> = profile.iter().copied().map(Vec2::from).collect();
        self.add(&shapes::lathe(&profile, segments), placing);
    }

    /// A convex, counter-clockwise outline in XY, drawn out to `depth` along Z on either side of that plane.
    pub fn prism(&mut self, outline: &[Vec2], depth: f32, placing: Affine3A) {
        self.polygon(outline.iter().map(|point| point.extend(depth)).collect(), placing);
        self.polygon(outline.iter().rev().map(|point| point.extend(-depth)).collect(), placing);
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.polygon(vec![from.extend(depth), from.extend(-depth), to.extend(-depth), to.extend(depth)], placing);
        }
    }

    /// A flat, convex face.
    pub fn polygon(&mut self, positions: Vec<Vec3>, placing: Affine3A) {
        let normals = vec![(positions[1] - positions[0]).cross(positions[2] - positions[0]); positions.len()];
        let indices = (2..positions.len() as u32).flat_map(|corner| [0, corner - 1, corner]).collect();
        self.add(&MeshData { positions, normals, indices, ..MeshData::default() }, placing);
    }

    pub fn mesh(self) -> MeshData {
        self.0
    }

    /// The mesh with UVs in metres, each triangle's projected along the axis that it faces most.
    pub fn box_mapped(self) -> MeshData {
        let MeshData { name, positions, normals, indices, .. } = self.0;
        let unshared = |values: &[Vec3]| indices.iter().map(|&index| values[index as usize]).collect::<Vec<_>>();
        let (positions, normals) = (unshared(&positions), unshared(&normals));
        let uvs = positions.as_chunks::<3>().0.iter().flat_map(|&[a, b, c]| {
            let facing = (b - a).cross(c - a);
            let axis = facing.abs().max_position();
            let up = if axis == 1 { Vec3::NEG_Z } else { Vec3::Y };
            let right = up.cross(Vec3::AXES[axis] * facing.signum());
            [a, b, c].map(|position| Vec2::new(position.dot(right), -position.dot(up)))
        });
        let (uvs, indices) = ([uvs.collect(), Vec::new()], (0..indices.len() as u32).collect());
        MeshData { name, positions, normals, uvs, indices, ..MeshData::default() }
    }
}
