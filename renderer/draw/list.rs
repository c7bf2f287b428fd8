//! Gathering runs of primitives into instanced, indirect draws.

use std::hash::Hash;
use std::ops::Range;

use bytemuck::Pod;
use foldhash::HashMap;

use crate::assets::Uploaded;
use crate::error::Result;
use crate::gpu::{RasterPass, Written};
use crate::scene::{InstanceId, MeshId};

/// Consecutive primitives of a mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Run {
    pub mesh: MeshId,
    /// The instance, if it has vertices of its own.
    pub posed: Option<InstanceId>,
    pub first: u32,
    pub end: u32,
}

impl Run {
    pub fn new(mesh: MeshId, posed: Option<InstanceId>, primitives: Range<usize>) -> Self {
        Self { mesh, posed, first: primitives.start as u32, end: primitives.end as u32 }
    }
}

/// A run with the state that it is drawn in. All of its placements make one instanced draw.
struct Group<K> {
    key: K,
    run: Run,
    placements: u32,
}

/// What to draw, in any order. `K` is the state that a draw needs, and also sets the order of drawing. `P` is a
/// placement: what the vertex shader is told of each copy of a run.
pub(crate) struct DrawList<K, P> {
    groups: Vec<Group<K>>,
    numbers: HashMap<(K, Run), u32>,
    /// Each with the number of its group.
    placements: Vec<(u32, P)>,
}

impl<K, P> Default for DrawList<K, P> {
    fn default() -> Self {
        Self { groups: Vec::new(), numbers: HashMap::default(), placements: Vec::new() }
    }
}

impl<K: Copy + Ord + Hash, P: Pod> DrawList<K, P> {
    pub fn add(&mut self, key: K, run: Run, placement: P) {
        let number = *self.numbers.entry((key, run)).or_insert_with(|| {
            self.groups.push(Group { key, run, placements: 0 });
            self.groups.len() as u32 - 1
        });
        self.groups[number as usize].placements += 1;
        self.placements.push((number, placement));
    }

    /// Draws it all, with one command for each state and page of geometry. `set_state` binds what a key stands for.
    pub fn record(
        self,
        pass: &mut RasterPass,
        world: Uploaded,
        mut set_state: impl FnMut(&mut RasterPass, K) -> Result<()>,
    ) -> Result<()> {
        let assets = world.assets;
        let state_of = |group: &Group<K>| (group.key, assets.meshes.page_of(group.run.mesh), group.run.posed);
        let mut order = Vec::from_iter(self.groups.iter().zip(0..).map(|(group, at)| (state_of(group), group.run, at)));
        order.sort_unstable();

        let (mut next_places, mut placed) = (vec![0; order.len()], 0);
        let commands = Vec::from_iter(order.iter().map(|&(_, run, number)| {
            let copies = placed..placed + self.groups[number].placements;
            (next_places[number], placed) = (copies.start as usize, copies.end);
            assets.meshes.command(run.mesh, run.first..run.end, copies)
        }));
        let placements = pass.upload_with(self.placements.len(), |places: &mut [P]| {
            for &(number, placement) in &self.placements {
                places[next_places[number as usize]] = placement;
                next_places[number as usize] += 1;
            }
        })?;
        let (indirect, mut drawn, mut state) = (pass.upload(&commands)?, 0, None);
        let is_debugged = pass.is_debugged();
        for alike in order.chunk_by(|a, b| a.0 == b.0 && (!is_debugged || a.1.mesh == b.1.mesh)) {
            let ((key, ..), run, _) = alike[0];
            if state.replace(key) != Some(key) {
                set_state(pass, key)?;
            }
            world.draw(
                pass,
                run.mesh,
                run.posed,
                Written { commands: indirect, placements },
                drawn..drawn + alike.len(),
            );
            drawn += alike.len();
        }
        Ok(())
    }
}
