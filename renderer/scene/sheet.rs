//! A mesh's sheets: its large flat parts, such as the faces of a wall or a floor, with the openings in them.

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::MeshData;
use crate::space::Aabb;

/// A sheet's rectangle is divided into this many cells along each side, so that a row of them is one word.
const CELLS: usize = u64::BITS as usize;
/// The least area of a sheet, as a share of the largest side of the mesh's box. It admits a room's wall in a mesh that
/// holds a whole building.
const LEAST_SHEET: f64 = 1.0 / 256.0;
/// The same for one of its triangles, which bounds the work on a finely divided mesh.
const LEAST_TRIANGLE: f64 = 1.0 / 8192.0;
/// The most sheets of a mesh.
const MOST_SHEETS: usize = 64;
/// How far a corner may be from its sheet's plane, as a share of the mesh's size: a few roundings of an `f32`.
const FLATNESS: f64 = 1e-6;
/// An edge that reaches less than this share of the way into a cell counts as lying on the cell's rim.
const RIM: f64 = 1e-4;

type Triangle = [Vec3; 3];

/// Triangles that lie in one plane and face one way.
#[derive(Clone, Debug)]
pub(super) struct Sheet {
    /// In the sheet's own axes, its rectangle runs from 0 to 1 along x and y, and its front faces +z.
    pub object_from_sheet: DAffine3,
    /// The share of the rectangle that it covers.
    pub cover: f64,
    /// For each row of cells, a bit for each that the triangles cover wholly.
    rows: Box<[u64; CELLS]>,
}

impl Sheet {
    /// From the largest.
    pub fn all_of(data: &MeshData) -> Vec<Self> {
        let size = 2.0 * Aabb::of_points(data.positions.iter().map(|at| at.as_dvec3())).half();
        let (side_area, extent) = ((size * size.yzx()).max_element(), size.max_element());
        let (mut numbers, mut planes) = (HashMap::default(), Vec::<(f64, Vec<Triangle>)>::new());
        for corners in data.indices.as_chunks::<3>().0 {
            let triangle = corners.map(|at| data.positions[at as usize]);
            let across = area_normal(&triangle);
            if across.length() > LEAST_TRIANGLE * side_area {
                // Triangles that this rounding joins wrongly are left out when the sheet is made.
                let normal = across.normalize();
                let plane = (normal.extend(normal.dot(triangle[0].into()) / extent) * 4096.0).round().as_i64vec4();
                let number = *numbers.entry(plane).or_insert_with(|| {
                    planes.push(Default::default());
                    planes.len() - 1
                });
                planes[number].0 += across.length();
                planes[number].1.push(triangle);
            }
        }
        planes.retain(|(area, _)| *area >= LEAST_SHEET * side_area);
        planes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let sheets = planes.into_iter().take(MOST_SHEETS).map(|(_, triangles)| Self::new(triangles, FLATNESS * extent));
        sheets.filter(|sheet| sheet.cover > 0.0).collect()
    }

    fn new(mut triangles: Vec<Triangle>, flatness: f64) -> Self {
        let area = |triangle: &Triangle| area_normal(triangle).length_squared();
        let largest = *triangles.iter().max_by(|a, b| area(a).total_cmp(&area(b))).expect("a plane has a triangle");
        let (origin, normal) = (largest[0].as_dvec3(), area_normal(&largest).normalize());
        triangles.retain(|corners| corners.iter().all(|at| (at.as_dvec3() - origin).dot(normal).abs() <= flatness));
        triangles.extend(triangles.is_empty().then_some(largest));

        // The rectangle lies along whichever edge of the largest triangle makes it least.
        let along = |edge: usize| {
            let right = (largest[(edge + 1) % 3].as_dvec3() - largest[edge].as_dvec3()).normalize();
            let axes = DMat3::from_cols(right, normal.cross(right), normal);
            let Aabb { min, max } =
                Aabb::of_points(triangles.iter().flatten().map(|at| axes.transpose() * (at.as_dvec3() - origin)));
            let scale = DMat3::from_diagonal((max - min).with_z(1.0));
            DAffine3::from_mat3_translation(axes * scale, origin + axes * min.with_z(0.0))
        };
        let by_area = |a: &DAffine3, b: &DAffine3| a.matrix3.determinant().total_cmp(&b.matrix3.determinant());
        let object_from_sheet = (0..3).map(along).min_by(by_area).expect("there are three");

        let sheet_from_object = object_from_sheet.inverse();
        let rows = covered_cells(&triangles, |at| sheet_from_object.transform_point3(at.into()).xy() * CELLS as f64);
        let cover = f64::from(rows.iter().map(|row| row.count_ones()).sum::<u32>()) / (CELLS * CELLS) as f64;
        Self { object_from_sheet, cover, rows }
    }

    /// Whether the triangles cover all of a rectangle, in the sheet's own axes.
    pub fn covers(&self, low: DVec2, high: DVec2) -> bool {
        let is_inside = low.cmpge(DVec2::ZERO).all() && high.cmple(DVec2::ONE).all();
        let [first, last] = [low.min(high), high.max(low)].map(|at| (at * CELLS as f64).min(DVec2::splat(63.0)));
        let columns = bits(first.x, last.x);
        is_inside
            && (self.cover == 1.0
                || self.rows[first.y as usize..=last.y as usize].iter().all(|row| !row & columns == 0))
    }
}

/// As long as the triangle's area.
fn area_normal(triangle: &Triangle) -> DVec3 {
    let [a, b, c] = triangle.map(DVec3::from);
    (b - a).cross(c - a) / 2.0
}

/// A bit for each whole number from `first` to `last`, both rounded down.
fn bits(first: f64, last: f64) -> u64 {
    let from = |at: f64| u64::MAX.checked_shl(at as u32).unwrap_or(0);
    from(first) & !from(last + 1.0)
}

/// The least and the greatest x of an edge, between two heights.
fn span([a, b]: [DVec2; 2], low: f64, high: f64) -> Option<(f64, f64)> {
    let (lower, upper) = if a.y < b.y { (a, b) } else { (b, a) };
    let x_at = |y: f64| lower.x + (upper.x - lower.x) * (y - lower.y) / (upper.y - lower.y);
    let start = if lower.y < low { x_at(low) } else { lower.x };
    let end = if upper.y > high { x_at(high) } else { upper.x };
    (lower.y <= high && upper.y >= low).then(|| (start.min(end), start.max(end)))
}

/// A cell is covered if its middle is, and no edge crosses it that has a triangle on one side only.
fn covered_cells(triangles: &[Triangle], place: impl Fn(Vec3) -> DVec2) -> Box<[u64; CELLS]> {
    let edges = |&[a, b, c]: &Triangle| [[a, b], [b, c], [c, a]];
    // Adding 0 makes the two zeros alike.
    let key = |edge: [Vec3; 2]| edge.map(|at| (at + 0.0).to_array().map(f32::to_bits));
    let all = HashSet::from_iter(triangles.iter().flat_map(edges).map(key));
    let (mut middles, mut crossed) = (Box::new([0; CELLS]), [0; CELLS]);
    for triangle in triangles {
        let placed = edges(triangle).map(|edge| edge.map(&place));
        let is_open = edges(triangle).map(|[a, b]| !all.contains(&key([b, a])));
        let heights = DVec3::from(placed.map(|[start, _]| start.y));
        for row in heights.min_element() as usize..CELLS.min(heights.max_element() as usize + 1) {
            let y = row as f64;
            let spans = placed.iter().filter_map(|&edge| span(edge, y + 0.5, y + 0.5));
            if let Some((left, right)) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
                middles[row] |= bits(left + 0.5 - RIM, right - 0.5 + RIM);
            }
            let open = placed.iter().zip(is_open).filter(|(_, is_open)| *is_open);
            for (left, right) in open.filter_map(|(&edge, _)| span(edge, y + RIM, y + 1.0 - RIM)) {
                crossed[row] |= bits(left + RIM, right - RIM);
            }
        }
    }
    middles.iter_mut().zip(crossed).for_each(|(row, crossed)| *row &= !crossed);
    middles
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, UVec2, dvec2};

    use super::*;

    /// Random cells of a turned grid are left open, and rectangles are tried against the grid itself.
    #[test]
    fn a_sheet_covers_no_opening_and_most_of_what_is_closed() {
        const SIDE: u32 = 7;
        let (mut closed_tries, mut covered) = (0, 0);
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let turn = DQuat::from_scaled_axis(DVec3::new(rng.f64(), rng.f64(), rng.f64()));
            let cells = || (0..SIDE * SIDE).map(|cell| UVec2::new(cell % SIDE, cell / SIDE));
            let open = Vec::from_iter(cells().filter(|_| rng.u8(..10) == 0));
            let mut data = MeshData::default();
            for cell in cells().filter(|cell| !open.contains(cell)) {
                let corners = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].map(|at| cell + UVec2::from(at));
                data.positions.extend(corners.map(|at| (turn * at.as_dvec2().extend(0.0)).as_vec3()));
            }
            data.indices.extend(0..data.positions.len() as u32);
            let sheets = Sheet::all_of(&data);
            for _ in 0..100 {
                let low = dvec2(rng.f64(), rng.f64()) * 9.0 - 1.0;
                let high = low + dvec2(rng.f64(), rng.f64()) * 2.0;
                let meets = |cell: &UVec2| low.cmplt(cell.as_dvec2() + 1.0).all() && high.cmpgt(cell.as_dvec2()).all();
                let is_closed = low.min_element() > 0.0 && high.max_element() < 7.0 && !open.iter().any(meets);
                let covers = |sheet: &Sheet| {
                    let into_sheet = sheet.object_from_sheet.inverse() * DAffine3::from_quat(turn);
                    let rect = Aabb { min: low.extend(0.0), max: high.extend(0.0) }.transformed(&into_sheet);
                    sheet.covers(rect.min.xy(), rect.max.xy())
                };
                let is_covered = sheets.iter().any(covers);
                assert!(is_closed || !is_covered, "seed {seed}: {low} to {high}");
                closed_tries += u32::from(is_closed);
                covered += u32::from(is_covered);
            }
        }
        assert!(closed_tries > 500 && covered > closed_tries * 3 / 4, "{covered} of {closed_tries}");
    }
}
