//! Built-in scenes, made in code: one to look at and one to time.

mod hall;
mod lanterns;
mod motion;
mod random;
mod stage;

pub use hall::Hall;

use crate::scene::Scene;
use motion::Animation;

/// A scene with its camera set, and its animation. The same arguments always give the same scene.
///
/// ```
/// use antumbra::demo::{Demo, Hall};
///
/// let mut demo = Demo::hall(Hall { lights: 16, instances: None, moving_lights: true });
/// demo.pose(1.5);
/// assert_eq!(demo.scene.lights().len(), 16);
/// ```
#[derive(Debug)]
pub struct Demo {
    /// The scene, as posed last, or at time 0.
    pub scene: Scene,
    animation: Animation,
}

impl Demo {
    /// A courtyard at night, where barred lanterns throw long soft shadows over stone. It is framed for 16:9.
    pub fn lanterns() -> Demo {
        lanterns::build()
    }

    /// A stress scene: a pillared hall with a light in each bay. Its cost is linear in lights and instances.
    pub fn hall(options: Hall) -> Demo {
        hall::build(options)
    }

    /// Puts the camera, and the props and lights that move, where they are at a time. It touches nothing else,
    /// and passes over what has been removed from the scene. A time that is not finite changes nothing.
    pub fn pose(&mut self, seconds: f64) {
        if seconds.is_finite() {
            self.animation.pose(&mut self.scene, seconds);
        }
    }
}

#[cfg(test)]
mod tests;
