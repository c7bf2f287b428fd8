//! Keyframes, and how they are interpolated [glTF 2.0, appendix C].

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DQuat, DVec4};
use gltf::json::accessor::Type;
use gltf::json::animation::{Interpolation, Property};

use super::accessor::Accessor;
use super::document::{Animation, Channel, Document, item, valid};
use super::error::{Locate, Result, Warnings, require};
use super::source::Source;
use super::transform::Trs;

/// One channel of one animation.
#[derive(Clone, Debug)]
pub(super) struct Track {
    interpolation: Interpolation,
    /// Ascending, and not empty.
    times: Arc<[f32]>,
    /// One value for each time. A cubic spline has three: in-tangent, value and out-tangent.
    values: Arc<[f32]>,
    /// How many numbers make a value.
    pub width: usize,
    /// That of its whole animation.
    duration: f32,
}

impl Track {
    /// All the numbers of the value at `seconds`.
    pub fn weights(&self, seconds: f64) -> Vec<f32> {
        let fours = (0..self.width).step_by(4).map(|first| self.sample(seconds, first, DVec4::lerp));
        fours.flat_map(|four| four.as_vec4().to_array()).take(self.width).collect()
    }

    /// Up to four numbers of the value at `seconds`, from the `first`.
    fn sample(&self, seconds: f64, first: usize, mix: Mix) -> DVec4 {
        let stored = |row: usize| {
            let numbers = &self.values[row * self.width..][first..self.width];
            DVec4::from_array(std::array::from_fn(|at| numbers.get(at).map_or(0.0, |&number| number.into())))
        };
        // Times are compared as the file stores them, so that 0.1 s falls on a key at 0.1 s.
        let loops = seconds as f32 > self.duration && self.duration > 0.0;
        let seconds = if loops { seconds % f64::from(self.duration) } else { seconds };
        let next = self.times.partition_point(|&time| time <= seconds as f32);
        let cubic = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| stored(if cubic { 3 * key + 1 } else { key });
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(key);
        }
        let start = f64::from(self.times[key]);
        let span = f64::from(self.times[next]) - start;
        let t = ((seconds - start) / span).clamp(0.0, 1.0);
        match self.interpolation {
            Interpolation::Step => value(key),
            Interpolation::Linear => mix(value(key), value(next), t),
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (stored(3 * key + 2), stored(3 * next));
                let tangents = (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t) * span;
                value(key).lerp(value(next), t * t * (3.0 - 2.0 * t)) + tangents
            }
        }
    }
}

/// Goes a share of the way from one value to another.
type Mix = fn(DVec4, DVec4, f64) -> DVec4;

fn unit(quaternion: DVec4) -> DQuat {
    DQuat::from_vec4(quaternion.normalize_or(DVec4::W))
}

fn slerp(from: DVec4, to: DVec4, share: f64) -> DVec4 {
    unit(from).slerp(unit(to), share).into()
}

/// Everything that animates one node.
#[derive(Clone, Debug, Default)]
pub(super) struct Tracks {
    translation: Vec<Track>,
    rotation: Vec<Track>,
    scale: Vec<Track>,
}

impl Tracks {
    /// Animations that drive the same property have equal weights.
    pub fn sample(&self, rest: Trs, seconds: f64) -> Trs {
        let mean = |tracks: &[Track], mix: Mix| {
            let samples = tracks.iter().map(|track| track.sample(seconds, 0, mix)).zip(1u32..);
            samples
                .reduce(|(mean, _), (value, count)| (mix(mean, value, 1.0 / f64::from(count)), count))
                .map(|all| all.0)
        };
        Trs {
            translation: mean(&self.translation, DVec4::lerp).map_or(rest.translation, DVec4::truncate),
            rotation: mean(&self.rotation, slerp).map_or(rest.rotation, unit),
            scale: mean(&self.scale, DVec4::lerp).map_or(rest.scale, DVec4::truncate),
        }
    }
}

/// For each animated node that is `wanted`, the tracks of its transform and the one of its morph weights.
pub(super) fn read(
    document: &Document,
    source: &mut Source,
    wanted: &[bool],
    is_joint: &[bool],
    warnings: &mut Warnings,
) -> Result<(HashMap<usize, Tracks>, HashMap<usize, Track>)> {
    let (keys, ordered, tracks, weights) = Default::default();
    let mut reader = Reader { document, source, wanted, keys, ordered, tracks, weights };
    let mut deformed = HashSet::new();
    for (index, animation) in document.animations.iter().enumerate() {
        // Animations of one skeleton or face are alternatives, such as a walk and a jump. Their mean is neither.
        let deformations = animation.channels.iter().filter_map(|Channel { target, .. }| {
            let (node, property) = (target.node?, valid(target.path, "path").ok()?);
            (property == Property::MorphTargetWeights || *is_joint.get(node)?).then_some((node, property as u8))
        });
        if deformations.clone().any(|deformation| deformed.contains(&deformation)) {
            warnings.add("animations that drive the same joints or morph weights as an earlier one are not played");
            continue;
        }
        if animation.channels.iter().any(|channel| channel.target.node.is_none()) {
            warnings.add("animations of anything but nodes are ignored");
        }
        deformed.extend(deformations);
        reader.animation(animation).at("animations", index)?;
    }
    Ok((reader.tracks, reader.weights))
}

/// Decodes each accessor once, however many channels share it.
struct Reader<'a> {
    document: &'a Document,
    source: &'a mut Source,
    wanted: &'a [bool],
    /// By accessor, and by how many components it must have.
    keys: HashMap<(usize, usize), Arc<[f32]>>,
    /// The accessors that are known to be fit for times.
    ordered: HashSet<usize>,
    tracks: HashMap<usize, Tracks>,
    weights: HashMap<usize, Track>,
}

impl Reader<'_> {
    fn animation(&mut self, animation: &Animation) -> Result<()> {
        let mut duration = 0f32;
        for (index, sampler) in animation.samplers.iter().enumerate() {
            let times = self.times(sampler.input.value()).at("samplers", index)?;
            duration = duration.max(times[times.len() - 1]);
        }
        for (index, channel) in animation.channels.iter().enumerate() {
            self.channel(animation, channel, duration).at("channels", index)?;
        }
        Ok(())
    }

    fn channel(&mut self, animation: &Animation, channel: &Channel, duration: f32) -> Result<()> {
        // A target without a node belongs to an extension.
        let Some(node) = channel.target.node else { return Ok(()) };
        let sampler = item(&animation.samplers, "samplers", channel.sampler)?;
        let property = valid(channel.target.path, "path")?;
        if !*item(self.wanted, "nodes", node)? {
            return Ok(());
        }
        let interpolation = valid(sampler.interpolation, "interpolation")?;
        let times = self.times(sampler.input.value())?;
        let shape = match property {
            Property::Rotation => Type::Vec4,
            Property::Translation | Property::Scale => Type::Vec3,
            Property::MorphTargetWeights => Type::Scalar,
        };
        let values = self.keys(sampler.output.value(), shape)?;
        let rows = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = if shape == Type::Scalar { values.len() / rows } else { shape.multiplicity() };
        require(values.len() == rows * width, "its sampler's output does not match its input in count")?;
        let track = Track { interpolation, times, values, width, duration };
        match property {
            Property::Translation => self.tracks.entry(node).or_default().translation.push(track),
            Property::Rotation => self.tracks.entry(node).or_default().rotation.push(track),
            Property::Scale => self.tracks.entry(node).or_default().scale.push(track),
            Property::MorphTargetWeights => _ = self.weights.entry(node).or_insert(track),
        }
        Ok(())
    }

    fn times(&mut self, index: usize) -> Result<Arc<[f32]>> {
        let times = self.keys(index, Type::Scalar)?;
        if self.ordered.insert(index) {
            require(!times.is_empty() && times.is_sorted(), "it needs one time or more, in order")
                .at("accessors", index)?;
        }
        Ok(times)
    }

    fn keys(&mut self, index: usize, shape: Type) -> Result<Arc<[f32]>> {
        let width = shape.multiplicity();
        if let Some(keys) = self.keys.get(&(index, width)) {
            return Ok(Arc::clone(keys));
        }
        let accessor = Accessor::open(self.document, self.source, index, &[shape])?;
        self.source.reserve_accessor_bytes(accessor.count as u64 * width as u64 * 4).at("accessors", index)?;
        let keys: Arc<[_]> =
            accessor.rows().flat_map(|row| accessor.floats::<4>(row).into_iter().take(width)).collect();
        require(keys.iter().all(|key| key.is_finite()), "its keys must be finite").at("accessors", index)?;
        self.keys.insert((index, width), Arc::clone(&keys));
        Ok(keys)
    }
}
