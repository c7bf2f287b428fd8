//! Stone materials, whose colour, normal and roughness textures all follow from one field of worn blocks.

use glam::{Affine2, UVec2, Vec2, Vec3, vec3};

use crate::demo::random::Random;
use crate::demo::stage::Stage;
use crate::scene::{Material, MaterialId, TextureRef};

/// A repeating square of stonework, for meshes whose UVs are in metres.
pub(super) struct Stone {
    name: &'static str,
    /// A power of two.
    texels: usize,
    side_m: f32,
    /// Courses, and blocks in a course. Without them it is one block with no joints.
    blocks: Option<[usize; 2]>,
    /// Each block's sRGB colour lies between these.
    colors: [Vec3; 2],
    roughness: f32,
}

pub(super) const PAVING: Stone = Stone {
    name: "paving",
    texels: 512,
    side_m: 3.2,
    blocks: Some([8, 5]),
    colors: [vec3(0.53, 0.53, 0.54), vec3(0.67, 0.64, 0.60)],
    roughness: 0.5,
};

pub(super) const MASONRY: Stone = Stone {
    name: "masonry",
    texels: 512,
    side_m: 3.6,
    blocks: Some([12, 6]),
    colors: [vec3(0.66, 0.61, 0.55), vec3(0.76, 0.73, 0.67)],
    roughness: 0.85,
};

pub(super) const LIMESTONE: Stone = Stone {
    name: "limestone",
    texels: 128,
    side_m: 1.0,
    blocks: None,
    colors: [vec3(0.8, 0.78, 0.73); 2],
    roughness: 0.7,
};

const JOINT_M: f32 = 0.003;
const BEVEL_M: f32 = 0.016;
const JOINT_DEPTH_M: f32 = 0.005;
const WEAR_DEPTH_M: f32 = 0.006;

#[derive(Clone, Copy)]
struct Block {
    color: Vec3,
    /// Metres of height for each metre along u and v.
    slope: Vec2,
    /// Added to noise lookups, so that marks do not run on into the next block.
    noise_offset: usize,
}

/// Where a texel lies among the blocks.
struct Spot {
    block: Block,
    from_corner_m: Vec2,
    to_joint_m: f32,
}

impl Stone {
    pub fn material(&self, stage: &mut Stage) -> MaterialId {
        let mut random = Random(self.texels as u64);
        let noise = fractal_noise(self.texels, &mut random);
        let bytes = |value: Vec3| (value.extend(1.0) * 255.0 + 0.5).to_array().map(|code| code as u8);
        let (mut colors, mut roughness, mut heights) = (Vec::new(), Vec::new(), Vec::new());
        self.lay(&mut random, |Spot { block, from_corner_m, to_joint_m }| {
            let wear = noise[(heights.len() + block.noise_offset) % noise.len()];
            let rise = ((to_joint_m - JOINT_M + wear * 0.008) / BEVEL_M).clamp(0.0, 1.0);
            let face = rise * (2.0 - rise);
            heights.push(face * (JOINT_DEPTH_M + wear * WEAR_DEPTH_M + block.slope.dot(from_corner_m)));
            colors.push(bytes(block.color * (0.62 + 0.38 * face) * (1.0 + 0.13 * wear)));
            // Feet and weather polish what stands proud.
            roughness.push(bytes(vec3(1.0, 1.0 + face * (self.roughness - 0.15 * wear - 1.0), 0.0)));
        });
        let normals = normals(&heights, self.texels, self.side_m).map(|normal| bytes(normal * 0.5 + 0.5)).collect();

        let mut texture = |kind: &str, texels| {
            let slot = stage.texture(format!("{} {kind}", self.name), UVec2::splat(self.texels as u32), texels);
            Some(TextureRef { transform: Affine2::from_scale(Vec2::splat(self.side_m.recip())), ..slot })
        };
        let material = Material {
            name: self.name.into(),
            base_color_texture: texture("colour", colors),
            metallic_roughness_texture: texture("roughness", roughness),
            normal_texture: texture("normals", normals),
            ..Material::default()
        };
        stage.material(material)
    }

    /// Visits each texel, top row first.
    fn lay(&self, random: &mut Random, mut visit: impl FnMut(Spot)) {
        let Some([courses, across]) = self.blocks else {
            let block = Block { color: self.colors[0], slope: Vec2::ZERO, noise_offset: 0 };
            return (0..self.texels.pow(2))
                .for_each(|_| visit(Spot { block, from_corner_m: Vec2::ZERO, to_joint_m: f32::INFINITY }));
        };
        let metres = |texel: usize| (texel as f32 + 0.5) * self.side_m / self.texels as f32;
        for course in 0..courses {
            let [top, bottom] = [course, course + 1].map(|edge| edge * self.texels / courses);
            // For each column: its block, and the texels to that block's left and right ends.
            let mut columns = Vec::new();
            for number in 1..=across {
                let jitter = if number < across { random.within(-0.22..0.22) } else { 0.0 };
                let width = ((number as f32 + jitter) * self.texels as f32 / across as f32) as usize - columns.len();
                let block = Block {
                    color: self.colors[0].lerp(self.colors[1], random.within(0.0..1.0)) * random.within(0.94..1.04),
                    slope: random.vector(-0.008..0.008).truncate(),
                    noise_offset: random.within(0.0..self.texels.pow(2) as f32) as usize,
                };
                columns.extend((0..width).map(|left| (block, left, width - 1 - left)));
            }
            let stagger = (course % 2) as f32 / 2.0 + random.within(0.0..0.25);
            columns.rotate_right((stagger * (self.texels / across) as f32) as usize);
            for row in top..bottom {
                for &(block, left, right) in &columns {
                    let to_joint_m = metres(left.min(right).min(row - top).min(bottom - 1 - row));
                    visit(Spot { block, from_corner_m: Vec2::new(metres(left), metres(row - top)), to_joint_m });
                }
            }
        }
    }
}

/// A repeating square of noise, mostly within ±1: a coarse grid is doubled again and again, with fainter detail
/// added each time.
fn fractal_noise(side: usize, random: &mut Random) -> Vec<f32> {
    let (mut size, mut strength) = (side / 64, 0.8);
    let mut field = vec![0.0; size * size];
    loop {
        field.iter_mut().for_each(|value| *value += random.within(-strength..strength));
        if size == side {
            return field;
        }
        // The nearer and the farther of the two coarse cells around a fine one.
        let cells = |fine: usize| [fine / 2, (fine / 2 + if fine % 2 == 1 { 1 } else { size - 1 }) % size];
        let blend = |[near, far]: [f32; 2]| 0.75 * near + 0.25 * far;
        let fine = (0..2 * size).flat_map(|y| (0..2 * size).map(move |x| (cells(x), cells(y))));
        field = fine.map(|(xs, ys)| blend(ys.map(|y| blend(xs.map(|x| field[y * size + x]))))).collect();
        (size, strength) = (size * 2, strength * 0.72);
    }
}

/// The tangent-space normals of a repeating square of heights, +Y towards its top.
fn normals(heights_m: &[f32], side: usize, side_m: f32) -> impl Iterator<Item = Vec3> {
    let height = move |x: usize, y: usize| heights_m[(y & (side - 1)) * side + (x & (side - 1))];
    (side..2 * side).flat_map(move |y| {
        (side..2 * side).map(move |x| {
            let run_m = 2.0 * side_m / side as f32;
            vec3(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1), run_m).normalize()
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normals_lean_away_from_a_bump_and_across_the_edges() {
        let mut heights = [0.0; 16];
        heights[0] = 2.0;
        let normals: Vec<_> = normals(&heights, 4, 4.0).collect();
        let [right, left, below, above] = [1, 3, 4, 12].map(|texel| normals[texel]);
        for (normal, lean) in [(right, Vec3::X), (left, Vec3::NEG_X), (below, Vec3::NEG_Y), (above, Vec3::Y)] {
            assert!(normal.abs_diff_eq((lean + Vec3::Z).normalize(), 1e-6));
        }
    }
}
