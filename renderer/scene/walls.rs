//! Walls: the few flat, opaque surfaces that fill most of the space around the eye. They prove, without drawing
//! anything, that a box cannot be seen or that a lamp cannot reach it. Floors and ceilings count as walls.

use glam::{DAffine3, DVec2, DVec3, DVec4, Vec3Swizzles};

use super::sheet::Sheet;
use super::{AlphaMode, InstanceId, Placed, Scene, SceneIndex, Viewpoint};
use crate::space::Aabb;

/// Each box is tried against every wall. A room with a few partitions has this many.
const MOST_WALLS: usize = 16;
/// The most instances whose sheets are weighed.
const MOST_INSTANCES: usize = 128;
/// An instance is weighed only if its radius is at least this share of its distance.
const LEAST_SIZE: f64 = 0.25;
/// In steradians. The far end of a hall that is ten times as long as it is high fills about this.
const LEAST_SOLID_ANGLE: f64 = 0.05;
/// What is nearer to a wall than this share of its width lies on it. Vertices are rounded by a hundredth of that.
const TOLERANCE: f64 = 1e-5;

/// Where two walls meet, each may hide a box but for a strip beside its own plane, which the other hides. This is the
/// widest such strip, as a share of the box's depth.
const SEAM: f64 = 1.0 / 8.0;

/// A sheet that another hides is kept if it is within this share of that one's width. It is then the far side of a
/// thick wall, which shades what is built into the wall.
const THICKEST: f64 = 0.04;

/// Two walls make no corner if the cosine of the angle between them is greater than this.
const MOST_PARALLEL: f64 = 0.99;

struct Wall<'a> {
    instance: InstanceId,
    sheet: &'a Sheet,
    /// Into the sheet's axes, but with z in metres from the wall, towards the eye.
    from_world: DAffine3,
    /// Its dot product with (position, 1) is that z.
    plane: DVec4,
    /// What counts as nothing along each of those axes.
    tolerance: DVec3,
    /// The eye in those axes.
    eye: DVec3,
    /// False if the camera does not draw the side that it sees, or its near plane may cut the wall.
    hides: bool,
    casts: bool,
}

/// From the one that fills most of the space.
#[derive(Default)]
pub(crate) struct Walls<'a>(Vec<Wall<'a>>);

/// A sheet in the world.
struct Candidate<'a> {
    solid_angle: f64,
    instance: InstanceId,
    sheet: &'a Sheet,
    world_from_sheet: DAffine3,
}

impl<'a> Walls<'a> {
    /// An orthographic view has none.
    pub fn around(scene: &'a Scene, index: &SceneIndex, viewpoint: &Viewpoint) -> Self {
        let Some((eye, near_m)) = viewpoint.centre_and_near() else { return Self::default() };
        let size = |bounds: &Aabb| bounds.half().length_squared() / bounds.distance_squared(eye);
        let mut large = Vec::new();
        index.query(|bounds| size(bounds) >= LEAST_SIZE * LEAST_SIZE, |placed| large.push(*placed));
        large.retain(|placed| is_solid(scene, placed));
        large.sort_by(|a, b| size(&b.bounds).total_cmp(&size(&a.bounds)));

        let mut candidates = Vec::new();
        for placed in large.into_iter().take(MOST_INSTANCES) {
            let instance = &scene.instances[placed.id];
            let mesh = &scene.meshes[instance.mesh];
            let sheets = mesh.proxy.sheets(mesh.data()).iter().map(|sheet| {
                let world_from_sheet = instance.world_from_object * sheet.object_from_sheet;
                let solid_angle = sheet.cover * solid_angle(&world_from_sheet, eye);
                Candidate { solid_angle, instance: placed.id, sheet, world_from_sheet }
            });
            candidates.extend(sheets.filter(|candidate| candidate.solid_angle >= LEAST_SOLID_ANGLE));
        }
        candidates.sort_by(|a, b| b.solid_angle.total_cmp(&a.solid_angle));

        let mut walls = Vec::<Wall>::new();
        for candidate in candidates {
            let rect = Aabb { min: DVec3::ZERO, max: DVec3::ONE.with_z(0.0) };
            let is_behind = |wall: &Wall| {
                let seen = rect.transformed(&(wall.from_world * candidate.world_from_sheet));
                let depth_m = -seen.min.z;
                let is_hidden = || wall.hides_beyond(seen, SEAM * depth_m);
                let is_far_side = depth_m > wall.tolerance.z && depth_m * TOLERANCE < THICKEST * wall.tolerance.z;
                wall.hides && wall.casts && !is_far_side && seen.max.z < wall.tolerance.z && is_hidden()
            };
            if walls.len() < MOST_WALLS && !walls.iter().any(is_behind) {
                walls.extend(Wall::new(scene, &candidate, eye, near_m));
            }
        }
        Self(walls)
    }

    /// Whether one wall hides all of a box from the camera.
    pub fn hide(&self, bounds: &Aabb) -> bool {
        let is_behind = |wall: &&Wall| wall.hides && wall.heights(bounds).y < -wall.tolerance.z;
        self.0.iter().filter(is_behind).any(|wall| wall.hides_beyond(bounds.transformed(&wall.from_world), 0.0))
    }

    /// A box that holds all that the camera may see of this one.
    pub fn trim(&self, mut bounds: Aabb) -> Option<Aabb> {
        // A wall that has trimmed a box may let an earlier one do so too.
        for _ in 0..3 {
            let before = bounds;
            for wall in self.0.iter().filter(|wall| wall.hides) {
                let heights = wall.heights(&bounds);
                if heights.x < -2.0 * wall.tolerance.z {
                    bounds = wall.trim(bounds, heights)?;
                }
            }
            if bounds == before {
                break;
            }
        }
        Some(bounds).filter(|bounds| !self.hide_in_corner(bounds))
    }

    /// Whether a box that is behind two walls, and touches both, is hidden by the corner that they make. A line to it
    /// crosses one wall's plane first, at a point that is before the other's.
    fn hide_in_corner(&self, bounds: &Aabb) -> bool {
        let touches = |wall: &&Wall| wall.hides && wall.heights(bounds).y.abs() <= wall.tolerance.z;
        let hides_its_part = |wall: &Wall, other: &Wall| {
            let crossed = wall.crossed(&bounds.transformed(&wall.from_world), &Aabb { min: wall.eye, max: wall.eye });
            let to_world = wall.from_world.inverse();
            let normal = (to_world.matrix3.transpose() * other.plane.truncate()).with_z(0.0);
            let plane = normal.extend(other.plane.dot(to_world.translation.extend(1.0)));
            above(crossed, plane).is_none_or(|crossed| wall.covers(&crossed))
        };
        let walls = || self.0.iter().filter(touches);
        let meet = |a: &Wall, b: &Wall| a.plane.truncate().dot(b.plane.truncate()).abs() < MOST_PARALLEL;
        walls().any(|a| walls().any(|b| meet(a, b) && hides_its_part(a, b) && hides_its_part(b, a)))
    }

    /// Those that stand between the eye and all of a ball, and so may keep its light from what the camera sees.
    pub fn before(&self, centre: DVec3, radius_m: f64) -> Screen<'_> {
        self.facing(centre, radius_m, |wall, height| height < -(radius_m + 4.0 * wall.tolerance.z))
    }

    /// Those that are more than `clear_m` from a point, on either side, and whose instance `stays`.
    pub fn beside(&self, centre: DVec3, clear_m: f64, stays: impl Fn(InstanceId) -> bool) -> Screen<'_> {
        self.facing(centre, 0.0, |wall, height| height.abs() > clear_m + 4.0 * wall.tolerance.z && stays(wall.instance))
    }

    fn facing(&self, centre: DVec3, radius_m: f64, suits: impl Fn(&Wall, f64) -> bool) -> Screen<'_> {
        let walls = self.0.iter().filter(|wall| wall.casts && suits(wall, wall.plane.dot(centre.extend(1.0))));
        Screen(Vec::from_iter(walls.map(|wall| {
            let rows = wall.from_world.matrix3.transpose();
            let half = DVec3::new(rows.x_axis.length(), rows.y_axis.length(), 1.0) * radius_m;
            (wall, Aabb::around(wall.from_world.transform_point3(centre), half))
        })))
    }
}

/// Some walls, each with the box around one lamp in its axes.
#[derive(Default)]
pub(crate) struct Screen<'a>(Vec<(&'a Wall<'a>, Aabb)>);

impl Screen<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one wall keeps all of the lamp's light from all of a box. What lies on a wall counts as behind it.
    pub fn shades(&self, bounds: &Aabb) -> bool {
        self.shades_beyond(bounds, -3.0)
    }

    /// The same for a box that is wholly apart from the wall, and so is not the wall itself.
    pub fn hides(&self, bounds: &Aabb) -> bool {
        self.shades_beyond(bounds, 3.0)
    }

    fn shades_beyond(&self, bounds: &Aabb, tolerances: f64) -> bool {
        self.0.iter().any(|(wall, lamp)| {
            let heights = wall.heights(bounds);
            let least_depth = if lamp.min.z > 0.0 { -heights.y } else { heights.x };
            least_depth > tolerances * wall.tolerance.z
                && wall.covers(&wall.crossed(&bounds.transformed(&wall.from_world), lamp))
        })
    }
}

impl<'a> Wall<'a> {
    /// `None` for one that a transform has flattened.
    fn new(scene: &Scene, candidate: &Candidate<'a>, eye: DVec3, near_m: f64) -> Option<Self> {
        let (instance, mut to_world) = (&scene.instances[candidate.instance], candidate.world_from_sheet);
        let (right, down) = (to_world.matrix3.x_axis, to_world.matrix3.y_axis);
        let winding = right.cross(down).try_normalize()?;
        let side = winding.dot(eye - to_world.translation).signum();
        to_world.matrix3.z_axis = winding * side;
        let from_world = to_world.inverse();
        let (eye, size) = (from_world.transform_point3(eye), DVec2::new(right.length(), down.length()));
        let is_drawn = (side > 0.0) != instance.is_mirrored() || scene.materials[instance.material].double_sided;
        from_world.is_finite().then(|| Self {
            instance: candidate.instance,
            sheet: candidate.sheet,
            from_world,
            plane: (winding * side).extend(from_world.translation.z),
            tolerance: TOLERANCE * size.max_element() / size.extend(1.0),
            eye,
            hides: is_drawn && eye.z > near_m,
            casts: instance.casts_shadow,
        })
    }

    /// The least and the greatest z in a box.
    fn heights(&self, bounds: &Aabb) -> DVec2 {
        let reach = self.plane.truncate().abs().dot(bounds.half());
        self.plane.dot(bounds.centre().extend(1.0)) + DVec2::new(-reach, reach)
    }

    /// Whether it is before all of a box, in its axes, that is more than `depth_m` behind it.
    fn hides_beyond(&self, mut bounds: Aabb, depth_m: f64) -> bool {
        bounds.max.z = bounds.max.z.min(-depth_m);
        self.covers(&self.crossed(&bounds, &Aabb { min: self.eye, max: self.eye }))
    }

    /// Takes from a box, which has these [`heights`](Self::heights), what the wall hides of it.
    fn trim(&self, bounds: Aabb, heights: DVec2) -> Option<Aabb> {
        let seen = bounds.transformed(&self.from_world);
        let depths = [SEAM * -heights.x, SEAM * SEAM * -heights.x, 0.0].map(|depth_m| depth_m.max(self.tolerance.z));
        let hidden = depths.into_iter().take_while(|&depth_m| self.hides_beyond(seen, depth_m)).last();
        hidden.map_or(Some(bounds), |depth_m| above(bounds, self.plane + DVec4::W * depth_m))
    }

    /// Where its plane meets the lines from `source`, which is all on one side, to the part of `target` that is on the
    /// other. All three are in the wall's axes.
    fn crossed(&self, target: &Aabb, source: &Aabb) -> Aabb {
        let away = |bounds: &Aabb, side: f64| (DVec2::new(bounds.min.z, bounds.max.z) * side).max(DVec2::ZERO);
        let (depth, height) = (away(target, -source.min.z.signum()), away(source, source.min.z.signum()));
        // The least and the greatest share of a line, from the target, at which it meets the plane.
        let least = depth.min_element() / (depth.min_element() + height.max_element());
        let most = depth.max_element() / (depth.max_element() + height.min_element());
        let low = target.min.lerp(source.min, least).min(target.min.lerp(source.min, most));
        let high = target.max.lerp(source.max, least).max(target.max.lerp(source.max, most));
        Aabb { min: low.with_z(0.0), max: high.with_z(0.0) }
    }

    /// What reaches only a little past the rim counts as within it.
    fn covers(&self, rect: &Aabb) -> bool {
        let pull_in = |at: DVec3| {
            let inside = at.xy().clamp(DVec2::ZERO, DVec2::ONE);
            DVec2::select((at.xy() - inside).abs().cmple(4.0 * self.tolerance.xy()), inside, at.xy())
        };
        self.sheet.covers(pull_in(rect.min), pull_in(rect.max))
    }
}

/// The least box that holds the part of one that is above a plane, if any is.
fn above(bounds: Aabb, plane: DVec4) -> Option<Aabb> {
    let normal = plane.truncate();
    let height = plane.dot(bounds.centre().extend(1.0)) + normal.abs().dot(bounds.half());
    // From the box's highest corner, no axis can go farther than takes it down to the plane.
    let reach = height / normal.abs();
    let min = DVec3::select(normal.cmpgt(DVec3::ZERO), bounds.min.max(bounds.max - reach), bounds.min);
    let max = DVec3::select(normal.cmplt(DVec3::ZERO), bounds.max.min(bounds.min + reach), bounds.max);
    (height > 0.0).then_some(Aabb { min, max })
}

/// Whether an instance has its mesh's own shape, with no holes and no cuts.
fn is_solid(scene: &Scene, placed: &Placed) -> bool {
    let instance = &scene.instances[placed.id];
    let material = &scene.materials[instance.material];
    let is_cut = scene.sections().iter().any(|section| {
        section.normal.dot(placed.bounds.centre() - section.point) + section.normal.abs().dot(placed.bounds.half())
            > 0.0
    });
    material.alpha == AlphaMode::Opaque && !material.is_blended() && instance.deformation().is_none() && !is_cut
}

/// That of a sheet's rectangle, from its two triangles [Van Oosterom and Strackee 1983], or 0 if it is too small to
/// count.
fn solid_angle(world_from_sheet: &DAffine3, eye: DVec3) -> f64 {
    let (origin, axes) = (world_from_sheet.translation - eye, world_from_sheet.matrix3);
    // Most sheets are so small that this bound settles them.
    let gap_m =
        (origin + (axes.x_axis + axes.y_axis) / 2.0).length() - (axes.x_axis.length() + axes.y_axis.length()) / 2.0;
    if gap_m > 0.0 && axes.x_axis.cross(axes.y_axis).length() < LEAST_SOLID_ANGLE * gap_m * gap_m {
        return 0.0;
    }
    let [a, b, c, d] = [DVec3::ZERO, axes.x_axis, axes.x_axis + axes.y_axis, axes.y_axis]
        .map(|corner| (origin + corner).normalize_or_zero());
    let triangle = |b: DVec3, c: DVec3| a.dot(b.cross(c)).abs().atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a));
    2.0 * (triangle(b, c) + triangle(c, d))
}
