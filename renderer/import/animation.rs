//! Keyframes, and how they are interpolated [glTF 2.0, appendix C].

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec4, Vec4};
use gltf::json::accessor::Type;
use gltf::json::animation::{Interpolation, Property};

use super::accessor::Accessor;
use super::document::{Animation, Channel, Document, item, valid};
use super::error::{Locate, Result, require};
use super::rig::Trs;
use super::source::Source;

/// One channel of one animation.
#[derive(Clone, Debug)]
struct Track {
    interpolation: Interpolation,
    /// Ascending, and not empty.
    times: Arc<[f32]>,
    /// One for each time. A cubic spline has three: in-tangent, value and out-tangent.
    values: Arc<[Vec4]>,
    /// That of its whole animation.
    duration: f32,
}

impl Track {
    fn sample(&self, seconds: f64, mix: Mix) -> DVec4 {
        // Times are compared as the file stores them, so that 0.1 s falls on a key at 0.1 s.
        let loops = seconds as f32 > self.duration && self.duration > 0.0;
        let seconds = if loops { seconds % f64::from(self.duration) } else { seconds };
        let next = self.times.partition_point(|&time| time <= seconds as f32);
        let cubic = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| self.values[if cubic { 3 * key + 1 } else { key }].as_dvec4();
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
                let (leaving, arriving) = (self.values[3 * key + 2].as_dvec4(), self.values[3 * next].as_dvec4());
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
            let samples = tracks.iter().map(|track| track.sample(seconds, mix)).zip(1u32..);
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

/// The tracks of each animated node for which `wanted` holds.
pub(super) fn read(document: &Document, source: &mut Source, wanted: &[bool]) -> Result<HashMap<usize, Tracks>> {
    let (times, values, tracks) = Default::default();
    let mut reader = Reader { document, source, wanted, times, values, tracks };
    for (index, animation) in document.animations.iter().enumerate() {
        reader.animation(animation).at("animations", index)?;
    }
    Ok(reader.tracks)
}

/// Decodes each accessor once, however many channels share it.
struct Reader<'a> {
    document: &'a Document,
    source: &'a mut Source,
    wanted: &'a [bool],
    times: HashMap<usize, Arc<[f32]>>,
    values: HashMap<(usize, usize), Arc<[Vec4]>>,
    tracks: HashMap<usize, Tracks>,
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
        if !*item(self.wanted, "nodes", node)? || property == Property::MorphTargetWeights {
            return Ok(());
        }
        let interpolation = valid(sampler.interpolation, "interpolation")?;
        let times = self.times(sampler.input.value())?;
        let shape = if property == Property::Rotation { Type::Vec4 } else { Type::Vec3 };
        let values = self.values(sampler.output.value(), shape)?;
        let per_key = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        require(values.len() == times.len() * per_key, "its sampler's output does not match its input in count")?;
        let tracks = self.tracks.entry(node).or_default();
        let tracks = match property {
            Property::Translation => &mut tracks.translation,
            Property::Rotation => &mut tracks.rotation,
            _ => &mut tracks.scale,
        };
        tracks.push(Track { interpolation, times, values, duration });
        Ok(())
    }

    fn times(&mut self, index: usize) -> Result<Arc<[f32]>> {
        if let Some(times) = self.times.get(&index) {
            return Ok(Arc::clone(times));
        }
        let times = self.keys(index, Type::Scalar, |[time]| time)?;
        require(!times.is_empty() && times.is_sorted(), "it needs one time or more, in order")
            .at("accessors", index)?;
        self.times.insert(index, Arc::clone(&times));
        Ok(times)
    }

    fn values(&mut self, index: usize, shape: Type) -> Result<Arc<[Vec4]>> {
        let key = (index, shape.multiplicity());
        if let Some(values) = self.values.get(&key) {
            return Ok(Arc::clone(values));
        }
        let values = self.keys(index, shape, Vec4::from_array)?;
        self.values.insert(key, Arc::clone(&values));
        Ok(values)
    }

    fn keys<const N: usize, T>(&mut self, index: usize, shape: Type, key: fn([f32; N]) -> T) -> Result<Arc<[T]>> {
        let accessor = Accessor::open(self.document, self.source, index, &[shape])?;
        self.source.reserve_accessor_bytes(accessor.count as u64 * size_of::<T>() as u64).at("accessors", index)?;
        let keys = || accessor.rows().map(|row| accessor.floats::<N>(row));
        require(keys().flatten().all(f32::is_finite), "its keys must be finite").at("accessors", index)?;
        Ok(keys().map(key).collect())
    }
}
