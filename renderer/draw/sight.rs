//! What a viewpoint may see of a scene, as far as boxes tell, and the boxes that shadows may fall on.

use glam::DVec4;

use crate::scene::{Placed, Scene, SceneIndex, Viewpoint, Walls};
use crate::shaders::Cuts;
use crate::space::{Aabb, Frustum};

/// Receivers that together have a radius of fewer pixels than this get one box, which bounds the number of boxes by the
/// size of the picture.
const SMALL_PIXELS: f64 = 48.0;

pub(crate) struct Sight<'a> {
    pub scene: &'a Scene,
    pub index: &'a SceneIndex,
    pub viewpoint: &'a Viewpoint,
    /// Relative to the eye.
    pub cuts: Cuts,
    frustum: Frustum,
    walls: Walls<'a>,
    pixel_size: DVec4,
}

impl<'a> Sight<'a> {
    pub fn new(scene: &'a Scene, index: &'a SceneIndex, viewpoint: &'a Viewpoint) -> Self {
        let (cuts, walls) = (Cuts::around(scene, viewpoint.eye, f64::INFINITY), Walls::around(scene, index, viewpoint));
        Self {
            scene,
            index,
            viewpoint,
            cuts,
            frustum: viewpoint.frustum(),
            walls,
            pixel_size: viewpoint.pixel_size_plane(),
        }
    }

    fn relative(&self, bounds: &Aabb) -> Aabb {
        Aabb { min: bounds.min - self.viewpoint.eye, max: bounds.max - self.viewpoint.eye }
    }

    fn is_in_view(&self, bounds: &Aabb) -> bool {
        self.frustum.touches(bounds) && !self.cuts.remove(&self.relative(bounds))
    }

    /// False only if all of a box is outside the view, cut away or behind a wall.
    pub(super) fn may_see(&self, bounds: &Aabb) -> bool {
        self.is_in_view(bounds) && !self.walls.hide(bounds)
    }

    /// Whether a section plane cuts away any of it.
    pub(super) fn is_cut(&self, bounds: &Aabb) -> bool {
        self.cuts.touch(&self.relative(bounds))
    }

    fn is_small(&self, bounds: &Aabb) -> bool {
        let pixel_m = self.pixel_size.dot((bounds.centre() - self.viewpoint.eye).extend(1.0));
        bounds.half().length_squared() < (SMALL_PIXELS * pixel_m).powi(2)
    }

    /// Boxes that hold all that is seen of the surfaces that receive shadows.
    pub fn receivers(&self) -> Vec<Aabb> {
        let mut boxes = Vec::new();
        let receives = |placed: &&Placed| self.scene.instances[placed.id].receives_shadow;
        self.index.walk(|bounds, places, is_leaf| {
            let members = &self.index.all()[places];
            if !self.may_see(bounds) {
                return false;
            } else if self.is_small(bounds) {
                boxes.extend(members.iter().find(receives).and_then(|_| self.walls.trim(*bounds)));
                return false;
            } else if is_leaf {
                members.iter().filter(receives).for_each(|placed| self.add_receiver(placed, &mut boxes));
            }
            true
        });
        boxes
    }

    fn add_receiver(&self, placed: &Placed, boxes: &mut Vec<Aabb>) {
        let instance = &self.scene.instances[placed.id];
        let mesh = &self.scene.meshes[instance.mesh];
        let mut add = |bounds: Aabb| boxes.extend(self.is_in_view(&bounds).then(|| self.walls.trim(bounds)).flatten());
        if mesh.run_length() > 0 || instance.deformation().is_some() {
            return add(placed.bounds);
        }
        mesh.pieces.walk(|bounds, _, is_leaf| {
            let bounds = bounds.transformed(&instance.world_from_object);
            let is_last = is_leaf || self.is_small(&bounds);
            if is_last {
                add(bounds);
            }
            !is_last && self.may_see(&bounds)
        });
    }
}
