//! A report as text, beside its baseline if there is one.

use super::report::{Report, Setup, Spread};
use super::settings;
use crate::terminal::{self, printable, row};

type Figure<T> = (&'static str, fn(&Report) -> T);

const TOTALS: [Figure<Spread>; 5] = [
    ("all raster", |report| report.raster_ms),
    ("all compute", |report| report.compute_ms),
    ("all transfer", |report| report.transfer_ms),
    ("CPU", |report| report.cpu_ms),
    ("frame", |report| report.frame_ms),
];

const COUNTS: [Figure<f64>; 12] = [
    ("triangles", |report| report.triangles),
    ("shadowed lights", |report| report.shadowed_lights),
    ("faces drawn", |report| report.faces_drawn),
    ("faces cached", |report| report.faces_cached),
    ("shadow triangles", |report| report.shadow_triangles),
    ("shadow texels drawn", |report| report.shadow_texels),
    ("taps", |report| report.taps),
    ("tiles lit", |report| report.tiles_lit),
    ("tiles dark", |report| report.tiles_dark),
    ("tiles filtered", |report| report.tiles_filtered),
    ("tiles overflowed", |report| report.tiles_overflowed),
    ("shadow memory, MiB", |report| report.shadow_memory_mib),
];

/// A report from version 0.1.0 lacks these.
const LATER_COUNTS: [Figure<Option<f64>>; 8] = [
    ("commands", |report| report.commands),
    ("clusters drawn", |report| Some(report.culling.as_ref()?.clusters_drawn)),
    ("clusters culled", |report| Some(report.culling.as_ref()?.clusters_culled)),
    ("clusters occluded", |report| Some(report.culling.as_ref()?.clusters_occluded)),
    ("walled-off lights", |report| Some(report.culling.as_ref()?.walled_off_lights)),
    ("shadow clusters tried", |report| Some(report.culling.as_ref()?.shadow_clusters_tried)),
    ("shadow clusters drawn", |report| Some(report.culling.as_ref()?.shadow_clusters_drawn)),
    ("tiles graded", |report| Some(report.culling.as_ref()?.tiles_graded)),
];

/// What was measured, the times and the counts.
pub fn text(report: &Report, baseline: Option<&Report>) -> String {
    let mut heading = vec![format!("{} frame(s) of {}", report.frames, describe(&report.setup))];
    heading.extend(baseline.into_iter().flat_map(|old| settings::compare(report, old)));
    [heading.join("\n"), times(report, baseline), counts(report, baseline)].join("\n\n")
}

fn describe(setup: &Setup) -> String {
    let Setup { device, scene, lights, instances, size, quality, .. } = setup;
    let motion = if setup.animated { "animated" } else { "still" };
    let driver = if setup.software { ", a software driver" } else { "" };
    let scene = format!("{scene} ({lights} lights, {instances} instances, {motion})");
    printable(&format!("{scene} at {}x{}, {quality}, on {device}{driver}", size.x, size.y))
}

fn times(report: &Report, baseline: Option<&Report>) -> String {
    let line = |name: &str, kind: &str, time: &dyn Fn(&Report) -> Spread| {
        let Spread { median, p95 } = time(report);
        let cells = row![name, kind, format!("{median:.3}"), format!("{p95:.3}")];
        [cells, comparison(median, baseline.map(|old| time(old).median), 3)].concat()
    };
    let mut passes: Vec<_> = report.passes.iter().collect();
    passes.sort_by_key(|(_, pass)| pass.order);
    passes.extend(baseline.iter().flat_map(|old| &old.passes).filter(|(name, _)| !report.passes.contains_key(*name)));

    let mut rows = vec![header(row!["pass", "kind", "median ms", "p95 ms"], baseline)];
    for (name, pass) in passes {
        rows.push(line(name, &pass.kind, &|run| run.passes.get(name).map(|pass| pass.ms).unwrap_or_default()));
    }
    rows.push(row![]);
    rows.extend(TOTALS.map(|(name, time)| line(name, "", &time)));
    terminal::table(&rows, 2)
}

fn counts(report: &Report, baseline: Option<&Report>) -> String {
    let mut rows = vec![header(row!["per frame", "mean"], baseline)];
    let line = |name: &str, new: f64, old| [row![name, format!("{new:.1}")], comparison(new, old, 1)].concat();
    rows.extend(
        LATER_COUNTS.iter().filter_map(|(name, count)| Some(line(name, count(report)?, baseline.and_then(count)))),
    );
    rows.extend(COUNTS.map(|(name, count)| line(name, count(report), baseline.map(count))));
    terminal::table(&rows, 1)
}

fn header(mut cells: Vec<String>, baseline: Option<&Report>) -> Vec<String> {
    cells.extend(baseline.into_iter().flat_map(|_| row!["baseline", "change"]));
    cells
}

/// The cells of the baseline's columns.
fn comparison(new: f64, old: Option<f64>, decimals: usize) -> Vec<String> {
    let Some(old) = old else { return row![] };
    let change = match (old > 0.0, new > 0.0) {
        (true, _) => format!("{:+.1}%", 100.0 * (new / old - 1.0)),
        (false, true) => "new".into(),
        (false, false) => String::new(),
    };
    row![format!("{old:.decimals$}"), change]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_a_share_of_the_baseline() {
        assert_eq!(comparison(3.0, Some(4.0), 1), ["4.0", "-25.0%"]);
        assert_eq!(comparison(3.0, Some(0.0), 1), ["0.0", "new"]);
        assert_eq!(comparison(0.0, Some(0.0), 1), ["0.0", ""]);
    }
}
