//! The opaque clusters that the device is to cull for the camera, in the order of drawing.

use std::ops::Range;

use super::{Sight, SurfaceKey};
use crate::assets::{Catalogue, PageId};
use crate::scene::{InstanceId, MeshId};
use crate::shaders::Task;
use crate::space::Aabb;

/// Consecutive candidates that are drawn in one state, from one page.
pub(crate) struct Draw {
    pub key: SurfaceKey,
    /// That of the first of them.
    pub mesh: MeshId,
    pub posed: Option<InstanceId>,
    pub candidates: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Candidates {
    pub tasks: Vec<Task>,
    pub draws: Vec<Draw>,
    /// Those of their batches, at full detail.
    pub primitives: u64,
}

/// Members of a batch that may be seen. Near ones sort first, so that hidden pixels are seldom shaded.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Found {
    /// That of the far side, so that floors and walls come after what stands before them. It is coarse, so that batches
    /// at like distances still share a draw.
    remoteness: i32,
    state: (SurfaceKey, PageId, Option<InstanceId>),
    members: (usize, usize),
}

impl Candidates {
    /// With `one_by_one`, each instance has a draw of its own.
    pub fn find(sight: &Sight, catalogue: &Catalogue, one_by_one: bool) -> Self {
        let (mut candidates, mut found) = (Self::default(), Vec::new());
        let placed = |member: usize| &sight.index.all()[catalogue.shown[member].place];
        for batch in catalogue.batches.iter().filter(|batch| sight.may_see(&batch.bounds)) {
            candidates.primitives += batch.primitives;
            let remoteness =
                (batch.bounds.centre().distance(sight.viewpoint.eye) + batch.bounds.half().length()).log2() as i32;
            let mut add = |members: Range<usize>, bounds: &Aabb| {
                let key = SurfaceKey::of(sight.scene, placed(members.start).id, sight.is_cut(bounds));
                let state = (key, batch.showing.page, batch.showing.posed);
                found.push(Found { remoteness, state, members: (members.start, members.end) });
            };
            if one_by_one || sight.is_cut(&batch.bounds) {
                let members = batch.members.clone().filter(|&member| sight.may_see(&placed(member).bounds));
                members.for_each(|member| add(member..member + 1, &placed(member).bounds));
            } else {
                add(batch.members.clone(), &batch.bounds);
            }
        }
        found.sort_unstable();
        for alike in found.chunk_by(|a, b| !one_by_one && a.state == b.state) {
            let (start, (key, _, posed)) = (candidates.count(), alike[0].state);
            let mut end = start;
            for &Found { members, .. } in alike {
                let (cluster, corners) = (catalogue.shown[members.0].first, key.topology.corners() as u32);
                candidates.tasks.push(Task { first: end as u32, cluster, corners, ..Task::default() });
                end += (catalogue.shown[members.1].first - cluster) as usize;
            }
            let mesh = sight.scene.instances[placed(alike[0].members.0).id].mesh;
            candidates.draws.push(Draw { key, mesh, posed, candidates: start..end });
        }
        candidates
    }

    pub fn count(&self) -> usize {
        self.draws.last().map_or(0, |draw| draw.candidates.end)
    }
}
