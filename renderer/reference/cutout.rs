//! Alpha masks, read from the full-size texture as Vulkan's samplers read it.

use glam::{I64Vec2, Vec2};

use super::shape::Crossing;
use crate::scene::{AlphaMode, Filter, Material, MeshData, Sampler, Scene, Texture, Wrap};

/// A blended surface casts where it stops at least this share of the light.
const CASTING_OPACITY: f32 = 0.5;

/// Whether a ray passes through the surface where it crosses it.
pub(super) fn is_hole(scene: &Scene, material: &Material, mesh: &MeshData, crossing: &Crossing) -> bool {
    let alpha = || {
        let texel = material.base_color_texture.map_or(1.0, |slot| {
            let uv = crossing.interpolate(&mesh.uvs[slot.uv_set as usize]).unwrap_or_default();
            alpha_at(&scene.textures[slot.texture], slot.sampler, slot.transform.transform_point2(uv))
        });
        material.base_color.w * texel * crossing.interpolate(&mesh.colors).map_or(1.0, |color| color.w)
    };
    let coverage = match material.alpha {
        AlphaMode::Opaque => 1.0,
        AlphaMode::Mask { cutoff } => f32::from(alpha() >= cutoff),
        AlphaMode::Blend => alpha(),
    };
    coverage * (1.0 - material.transmission) < CASTING_OPACITY
}

fn alpha_at(texture: &Texture, sampler: Sampler, uv: Vec2) -> f32 {
    let size = texture.size().as_i64vec2();
    let texel = |at: Vec2| {
        let I64Vec2 { x, y } = at.as_i64vec2();
        let at = wrapped(y, size.y, sampler.wrap[1]) * size.x + wrapped(x, size.x, sampler.wrap[0]);
        f32::from(texture.rgba()[at as usize * 4 + 3]) / 255.0
    };
    let at = uv * size.as_vec2();
    if sampler.magnify == Filter::Nearest {
        return texel(at.floor());
    }
    let corner = (at - 0.5).floor();
    let share = at - 0.5 - corner;
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let row = |left: Vec2| mix(texel(left), texel(left + Vec2::X), share.x);
    mix(row(corner), row(corner + Vec2::Y), share.y)
}

fn wrapped(at: i64, side: i64, wrap: Wrap) -> i64 {
    match wrap {
        Wrap::Repeat => at.rem_euclid(side),
        Wrap::Mirror => at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side)),
        Wrap::Clamp => at.clamp(0, side - 1),
    }
}
