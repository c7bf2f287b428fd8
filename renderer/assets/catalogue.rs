//! A scene as lists of clusters, which is how the device culls it.
//!
//! A shape is a chunk of a mesh, with its levels of detail. A cluster is one instance's copy of a shape. Clusters come
//! in the order of the scene's index, so the instances beneath a node of the index have consecutive clusters.

use std::ops::Range;

use foldhash::HashMap;
use glam::DVec3;

use super::mesh::Meshes;
use super::pages::PageId;
use crate::scene::{
    AlphaMode, CHUNK_TRIANGLES, Instance, InstanceId, Keeps, Material, MaterialId, MeshId, Scene, SceneIndex, Stamp,
    Topology,
};
use crate::shaders::{Cluster, InstanceData, LEVELS, Level, Levels, Place, Shape};
use crate::space::Aabb;

/// The most instances in a batch. The CPU culls each batch as a whole, and the device its clusters.
const BATCH_INSTANCES: usize = 32;

/// How instances are drawn into shadow faces. Those that agree on it share their shapes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Casting {
    /// The material, if it makes holes.
    pub holes: Option<MaterialId>,
    /// Whether it is mirrored, if from outside its front faces hide all of its back faces.
    pub solid: Option<bool>,
}

/// The shapes of a mesh, for the instances that draw it in one way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Kind {
    /// `None` if they cast no shadow.
    pub casting: Option<Casting>,
    pub page: PageId,
    /// The instance, if it has vertices of its own.
    pub posed: Option<InstanceId>,
    pub mesh: MeshId,
}

/// How an instance is drawn for the camera. Those that agree on it can share a draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Showing {
    pub is_blended: bool,
    pub topology: Topology,
    pub material: MaterialId,
    pub mirrored: bool,
    pub page: PageId,
    pub posed: Option<InstanceId>,
}

/// Nearby opaque instances that are shown alike.
pub(crate) struct Batch {
    pub showing: Showing,
    /// Into [`Catalogue::shown`].
    pub members: Range<usize>,
    pub bounds: Aabb,
    pub primitives: u64,
}

/// An instance, in the camera's order.
#[derive(Clone, Copy)]
pub(crate) struct Shown {
    /// In the scene's index.
    pub place: usize,
    /// Where its clusters start in [`Catalogue::shown_clusters`].
    pub first: u32,
}

struct Entry {
    kind: Kind,
    showing: Showing,
    first_cluster: u32,
    batch: Option<usize>,
}

/// What the device must be told after [`Catalogue::follow`].
#[derive(Default)]
pub(super) struct Edits {
    pub instances: Vec<(usize, InstanceData)>,
    pub shapes: Vec<(usize, Shape)>,
}

pub(crate) struct Catalogue {
    /// When the index was put in order.
    order: Stamp,
    /// When the instances and the meshes, and then the materials, had last changed.
    seen: ([Stamp; 2], Stamp),
    /// One for each place in the index.
    entries: Vec<Entry>,
    /// Each kind's shapes, and the mesh that they were made from.
    kinds: HashMap<Kind, (Range<usize>, Option<Stamp>)>,
    /// What the entries depend on, of each material in use.
    materials: HashMap<MaterialId, Opacity>,
    pub shapes: Vec<Shape>,
    pub kind_of_shape: Vec<Kind>,
    pub clusters: Vec<Cluster>,
    pub batches: Vec<Batch>,
    /// The opaque instances, batch by batch, and a last one that only marks the end.
    pub shown: Vec<Shown>,
    /// The places of the others.
    pub blended: Vec<usize>,
    /// Any that a caster without holes uses.
    pub plain_material: Option<MaterialId>,
}

/// Whether a material has holes, is blended and can cast.
type Opacity = [bool; 3];

fn opacity(material: &Material) -> Opacity {
    [material.alpha != AlphaMode::Opaque, material.is_blended(), material.shadow_cutoff().is_some()]
}

impl Catalogue {
    pub(super) fn new(scene: &Scene, index: &SceneIndex, meshes: &Meshes) -> Self {
        let (entries, kinds, materials, shapes, kind_of_shape, clusters, batches, shown, blended) = Default::default();
        let (order, seen, plain_material) = (index.order, stamps(scene), None);
        let mut new = Self {
            order,
            seen,
            entries,
            kinds,
            materials,
            shapes,
            kind_of_shape,
            clusters,
            batches,
            shown,
            blended,
            plain_material,
        };
        index.all().iter().for_each(|placed| new.add(scene, meshes, placed.id));
        new.make_batches(index);
        new
    }

    fn add(&mut self, scene: &Scene, meshes: &Meshes, id: InstanceId) {
        let ((kind, showing), instance) = (classify(scene, meshes, id), &scene.instances[id]);
        let (shapes, _) = self.kinds.entry(kind).or_insert_with(|| {
            let first = self.shapes.len();
            self.shapes.extend(shapes_of(scene, meshes, instance, kind));
            self.kind_of_shape.resize(self.shapes.len(), kind);
            (first..self.shapes.len(), scene.meshes.stamp(kind.mesh))
        });
        let (place, first_cluster) = (self.entries.len() as u32, self.clusters.len() as u32);
        self.clusters.extend(shapes.clone().map(|shape| Cluster { instance: place, shape: shape as u32 }));
        self.entries.push(Entry { kind, showing, first_cluster, batch: None });
        self.materials.entry(instance.material).or_insert_with(|| opacity(&scene.materials[instance.material]));
        if kind.casting.is_some_and(|casting| casting.holes.is_none()) {
            self.plain_material = Some(instance.material);
        }
    }

    fn make_batches(&mut self, index: &SceneIndex) {
        let mut places = Vec::from_iter(self.entries.iter().map(|entry| entry.showing).zip(0..));
        places.sort_unstable();
        self.blended = places.extract_if(.., |(showing, _)| showing.is_blended).map(|(_, place)| place).collect();
        let mut first = 0;
        for members in places.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(BATCH_INSTANCES)) {
            let (start, mut indices) = (self.shown.len(), 0);
            for &(_, place) in members {
                let clusters = &self.clusters[self.clusters_of(place..place + 1)];
                let own = |cluster: &Cluster| self.shapes[cluster.shape as usize].surface.levels[0].index_count;
                indices += clusters.iter().map(own).map(u64::from).sum::<u64>();
                self.shown.push(Shown { place, first });
                first += clusters.len() as u32;
                self.entries[place].batch = Some(self.batches.len());
            }
            let (showing, members) = (members[0].0, start..self.shown.len());
            let primitives = indices / showing.topology.corners() as u64;
            self.batches.push(Batch { showing, members, bounds: Aabb::EMPTY, primitives });
            self.refit(self.batches.len() - 1, index);
        }
        self.shown.push(Shown { place: 0, first });
    }

    fn refit(&mut self, batch: usize, index: &SceneIndex) {
        let members = &self.shown[self.batches[batch].members.clone()];
        self.batches[batch].bounds =
            members.iter().map(|shown| index.all()[shown.place].bounds).fold(Aabb::EMPTY, Aabb::union);
    }

    /// Takes in what has moved or changed shape. `None` if more has changed, and a new catalogue is needed.
    pub(super) fn follow(&mut self, scene: &Scene, index: &SceneIndex, meshes: &Meshes) -> Option<Edits> {
        let (reshaped, materials) = std::mem::replace(&mut self.seen, stamps(scene));
        let is_as_before = |id| self.materials.get(&id).is_none_or(|&was| scene.material(id).map(opacity) == Some(was));
        (self.order == index.order && scene.materials.changed_since(materials)?.into_iter().all(is_as_before))
            .then_some(())?;
        let (mut edits, mut batches) = (Edits::default(), Vec::new());
        for id in scene.reshaped_since(reshaped)? {
            let Some(place) = index.place_of(id) else { continue };
            let (&Entry { kind, showing, batch, .. }, instance) = (&self.entries[place], &scene.instances[id]);
            ((kind, showing) == classify(scene, meshes, id)).then_some(())?;
            let ((shapes, made_from), mesh) = (self.kinds.get_mut(&kind)?, scene.meshes.stamp(kind.mesh));
            if std::mem::replace(made_from, mesh) != mesh || kind.posed.is_some() {
                let new = shapes_of(scene, meshes, instance, kind);
                (new.len() == shapes.len()).then_some(())?;
                self.shapes[shapes.clone()].copy_from_slice(&new);
                edits.shapes.extend(shapes.clone().zip(new));
            }
            edits.instances.push((place, InstanceData::of(scene, id)));
            batches.extend(batch);
        }
        batches.sort_unstable();
        batches.dedup();
        batches.into_iter().for_each(|batch| self.refit(batch, index));
        Some(edits)
    }

    /// The clusters of the instances at these places of the index.
    pub fn clusters_of(&self, places: Range<usize>) -> Range<usize> {
        let first = |place| self.entries.get(place).map_or(self.clusters.len(), |at: &Entry| at.first_cluster as usize);
        first(places.start)..first(places.end)
    }

    /// The clusters of [`shown`](Self::shown), in its order.
    pub(super) fn shown_clusters(&self) -> Vec<Cluster> {
        let opaque = &self.shown[..self.shown.len() - 1];
        opaque
            .iter()
            .flat_map(|shown| &self.clusters[self.clusters_of(shown.place..shown.place + 1)])
            .copied()
            .collect()
    }
}

fn stamps(scene: &Scene) -> ([Stamp; 2], Stamp) {
    ([scene.instances.changed(), scene.meshes.changed()], scene.materials.changed())
}

fn classify(scene: &Scene, meshes: &Meshes, id: InstanceId) -> (Kind, Showing) {
    let instance = &scene.instances[id];
    let (mesh, material) = (&scene.meshes[instance.mesh], &scene.materials[instance.material]);
    let (page, posed, mirrored) =
        (meshes.page_of(instance.mesh), instance.deformation().map(|_| id), instance.is_mirrored());
    let holes = (material.alpha != AlphaMode::Opaque).then_some(instance.material);
    let casting = Casting { holes, solid: (mesh.proxy.is_solid && holes.is_none()).then_some(mirrored) };
    let (is_blended, topology) = (material.is_blended(), mesh.data().topology);
    (
        Kind { casting: instance.is_caster(scene).then_some(casting), page, posed, mesh: instance.mesh },
        Showing { is_blended, topology, material: instance.material, mirrored, page, posed },
    )
}

fn shapes_of(scene: &Scene, meshes: &Meshes, instance: &Instance, kind: Kind) -> Vec<Shape> {
    let (mesh, mut shapes) = (&scene.meshes[kind.mesh], Vec::new());
    let command = |range: &Range<usize>| meshes.command(kind.mesh, range.start as u32..range.end as u32, 0..0);
    let add = |own: Range<usize>, bounds: Aabb| {
        let levels = |keeps| {
            let simplified = mesh.proxy.levels(shapes.len(), keeps).iter().map(|level| (level.error, &level.triangles));
            // A shape's own first level has all of its triangles.
            let own = (matches!(keeps, Keeps::Surface) || simplified.len() == 0).then_some((0.0, &own));
            let mut all = Levels::default();
            for (error, primitives) in own.into_iter().chain(simplified).take(LEVELS) {
                let (first_index, index_count) = (command(primitives).first_index, command(primitives).index_count);
                all.levels[all.count as usize] = Level { error, first_index, index_count };
                all.count += 1;
            }
            all
        };
        let has_holes = kind.casting.is_some_and(|casting| casting.holes.is_some());
        let (surface, caster) = (levels(Keeps::Surface), levels(if has_holes { Keeps::Surface } else { Keeps::Shape }));
        let (centre, half_size) = (bounds.centre().as_vec3(), bounds.half().as_vec3());
        shapes.push(Shape { centre, half_size, first_vertex: command(&own).first_vertex, surface, caster });
    };
    instance.visit_runs(mesh, CHUNK_TRIANGLES, |bounds| Some(*bounds), add);
    shapes
}

impl Place {
    pub fn of(position: DVec3) -> Self {
        let high = position.as_vec3();
        Self { high, low: (position - high.as_dvec3()).as_vec3() }
    }
}

impl InstanceData {
    pub(super) fn of(scene: &Scene, id: InstanceId) -> Self {
        let instance = &scene.instances[id];
        let bounds = scene.meshes[instance.mesh].bounds();
        Self {
            axes: instance.world_from_object.matrix3.as_mat3(),
            origin: Place::of(instance.world_from_object.translation),
            centre: bounds.centre().as_vec3(),
            half_size: bounds.half().as_vec3(),
            stretch: instance.stretch() as f32,
            receives: f32::from(instance.receives_shadow),
        }
    }
}
