//! Working on a few triangles of a large mesh, in time that follows their number and not the mesh's.

/// Triangles whose vertices are numbered anew, from 0.
pub(super) struct Renumbered {
    pub indices: Vec<u32>,
    /// Each vertex's number in the mesh.
    pub originals: Vec<u32>,
}

impl Renumbered {
    pub fn new(indices: &[u32]) -> Self {
        let (count, local) = meshopt::generate_vertex_remap(indices, None);
        let mut originals = vec![0; count];
        local.iter().zip(indices).for_each(|(&local, &original)| originals[local as usize] = original);
        Self { indices: local, originals }
    }

    /// The mesh's indices for them, in an order that lets triangles share transformed vertices.
    pub fn in_cache_order(&self) -> Vec<u32> {
        let ordered = meshopt::optimize_vertex_cache_fifo(&self.indices, self.originals.len(), 16);
        ordered.into_iter().map(|at| self.originals[at as usize]).collect()
    }
}
