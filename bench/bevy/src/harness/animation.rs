//! Animations, posed by the harness and not by the clock.

use std::collections::HashSet;

use bevy::animation::AnimationTargetId;
use bevy::prelude::*;

use super::Harness;
use crate::Outcome;

impl Harness {
    pub(super) fn set_up_animations(&mut self, clips: Vec<Handle<AnimationClip>>) -> Outcome<()> {
        let world = self.app.world_mut();
        let mut seen = HashSet::new();
        for (id, name) in world.query::<(&AnimationTargetId, &Name)>().iter(world) {
            if !seen.insert(*id) {
                return Err(format!("Bevy finds animated nodes by name, and '{name}' is used twice"));
            }
        }

        let (graph, nodes) = AnimationGraph::from_clips(clips.clone());
        let assets = world.resource::<Assets<AnimationClip>>();
        let durations = clips.iter().map(|c| assets.get(c).unwrap().duration());
        self.clips = nodes.into_iter().zip(durations).collect();
        let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);

        let mut query = world.query_filtered::<Entity, With<AnimationPlayer>>();
        for entity in query.iter(world).collect::<Vec<_>>() {
            let handle = AnimationGraphHandle(graph.clone());
            world.entity_mut(entity).insert(handle);
        }
        // A new graph becomes usable one frame after it is added.
        self.step().map(drop)
    }

    pub(super) fn each_player(&mut self, mut action: impl FnMut(&mut AnimationPlayer)) {
        let world = self.app.world_mut();
        for mut player in world.query::<&mut AnimationPlayer>().iter_mut(world) {
            action(&mut player);
        }
    }

    /// Holds every clip at `time`, whatever the wall clock does.
    pub fn pose(&mut self, time: f32) {
        let clips = self.clips.clone();
        self.each_player(|player| {
            for &(node, duration) in &clips {
                let wraps = time > duration && duration > 0.0;
                let time = if wraps { time % duration } else { time };
                player.play(node).pause().set_seek_time(time);
            }
        });
    }
}
