//! An atlas with the planner that knows what it holds, and sharing those among the views of one scene.

use std::sync::{Arc, Mutex, Weak};

use glam::UVec2;

use super::budget::AtlasRoom;
use super::passes::Atlas;
use super::plan::{Decisions, Planner};
use super::{Quality, Shortcuts};
use crate::error::Result;
use crate::gpu::{Fate, Frame, Image, ImageSpec, PassKind, lock};
use crate::scene::Stamp;
use crate::space::Rect;

/// The cache grows in steps of this many texels, as each step copies it.
const CACHE_STEP: u32 = 512;

pub(super) struct Faces {
    pub planner: Planner,
    /// Each mask that was made from it holds it too. `None` until it is first drawn into.
    pub atlas: Option<Arc<Atlas>>,
    /// The resting casters of faces that also have moving ones, while there are any.
    pub cache: Option<Image>,
    /// The frames that carried out the last plan. If one was abandoned, the planner is wrong about the atlas.
    pub fates: Vec<Fate>,
}

/// Views that agree on all of this share their faces.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terms {
    pub scene: Stamp,
    pub atlas_room: AtlasRoom,
    pub quality: Quality,
    pub shortcuts: Shortcuts,
}

/// Where some views keep their faces. It is empty while a plan has them, so a plan that fails or is dropped leaves
/// nothing wrong behind.
pub(super) struct Shelf {
    terms: Terms,
    faces: Mutex<Option<Faces>>,
}

/// The shelves that some view still uses.
#[derive(Default)]
pub(super) struct Shelves(Mutex<Vec<Weak<Shelf>>>);

impl Shelves {
    pub fn find(&self, terms: Terms) -> Arc<Shelf> {
        let mut all = lock(&self.0);
        all.retain(|shelf| shelf.strong_count() > 0);
        let known = all.iter().filter_map(Weak::upgrade).find(|shelf| shelf.terms == terms);
        known.unwrap_or_else(|| {
            let new = Arc::new(Shelf { terms, faces: Mutex::default() });
            all.push(Arc::downgrade(&new));
            new
        })
    }
}

impl Shelf {
    pub fn take(&self) -> Faces {
        let kept = lock(&self.faces).take().filter(|faces| !faces.fates.iter().any(Fate::is_abandoned));
        let new =
            || Faces { planner: Planner::new(self.terms.atlas_room), atlas: None, cache: None, fates: Vec::new() };
        Faces { fates: Vec::new(), ..kept.unwrap_or_else(new) }
    }

    pub fn put_back(&self, faces: Faces) {
        *lock(&self.faces) = Some(faces);
    }
}

impl Faces {
    /// Gives the atlas and the cache the sizes that a plan needs.
    pub fn provide(&mut self, frame: &mut Frame, decisions: &Decisions) -> Result<Arc<Atlas>> {
        self.fates.push(frame.fate());
        if decisions.is_new_atlas {
            (self.atlas, self.cache) = (None, None);
        }
        let (most, in_use) = decisions.cache;
        let (old, has) = (self.cache.take(), |cache: &Image| in_use.is_some_and(|size| size.cmple(cache.size()).all()));
        if old.as_ref().is_some_and(has) {
            self.cache = old;
        } else if let Some(in_use) = in_use {
            let kept = old.as_ref().map_or(UVec2::ZERO, Image::size);
            let size = in_use.map(|side| side.next_multiple_of(CACHE_STEP)).max(kept).min(most);
            let cache = self.cache.insert(Image::new(frame.gpu, "shadow cache", ImageSpec::depth(size))?);
            if let Some(old) = old {
                frame.pass("shadow cache", PassKind::Transfer, |frame| {
                    frame.copy_rects(&old, cache, &[(Rect::at(UVec2::ZERO, kept), UVec2::ZERO)]);
                    Ok(())
                })?;
            }
        }
        let atlas =
            self.atlas.take().map_or_else(|| Atlas::new(frame.gpu, decisions.usage.atlas_size).map(Arc::new), Ok)?;
        Ok(Arc::clone(self.atlas.insert(atlas)))
    }
}
