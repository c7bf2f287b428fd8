//! Strips, loops and fans to plain lists.

use gltf::json::mesh::Mode;

use crate::scene::Topology;

/// How a primitive's corners join up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Assembly {
    List(Topology),
    LineStrip,
    LineLoop,
    TriangleStrip,
    TriangleFan,
}

impl From<Mode> for Assembly {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Points => Self::List(Topology::Points),
            Mode::Lines => Self::List(Topology::Lines),
            Mode::Triangles => Self::List(Topology::Triangles),
            Mode::LineStrip => Self::LineStrip,
            Mode::LineLoop => Self::LineLoop,
            Mode::TriangleStrip => Self::TriangleStrip,
            Mode::TriangleFan => Self::TriangleFan,
        }
    }
}

impl Assembly {
    pub fn topology(self) -> Topology {
        match self {
            Self::List(topology) => topology,
            Self::LineStrip | Self::LineLoop => Topology::Lines,
            Self::TriangleStrip | Self::TriangleFan => Topology::Triangles,
        }
    }

    /// The most indices that a list of so many corners has.
    pub fn list_length(self, corners: u64) -> u64 {
        if matches!(self, Self::List(_)) { corners } else { corners * self.topology().corners() as u64 }
    }

    /// A list with the same winding. Corners left over at the end are dropped, as a GPU would.
    pub fn list(self, mut corners: Vec<u32>) -> Vec<u32> {
        match self {
            Self::List(topology) => {
                corners.truncate(corners.len() - corners.len() % topology.corners());
                corners
            }
            Self::LineStrip | Self::LineLoop => {
                if self == Self::LineLoop && corners.len() > 2 {
                    corners.push(corners[0]);
                }
                corners.windows(2).flatten().copied().collect()
            }
            Self::TriangleStrip => triangles(&corners, |at| [at, at + 1 + at % 2, at + 2 - at % 2]),
            Self::TriangleFan => triangles(&corners, |at| [at + 1, at + 2, 0]),
        }
    }
}

fn triangles(corners: &[u32], triangle: fn(usize) -> [usize; 3]) -> Vec<u32> {
    (0..corners.len().saturating_sub(2))
        .map(|at| triangle(at).map(|corner| corners[corner]))
        // Strips are joined by repeating a vertex.
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .flatten()
        .collect()
}
