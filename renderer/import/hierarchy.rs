//! The tree of nodes. Nothing here recurses, so any depth is safe.

use super::animation;
use super::document::{Document, item};
use super::error::{Locate, Result, invalid, require};
use super::rig::{Anchor, Pose, Rig};
use super::source::Source;

/// Finds the nodes of the default scene that carry a mesh, a light or a camera: their indices, ascending, and
/// where they are.
pub(super) fn place(document: &Document, source: &mut Source) -> Result<(Vec<(usize, Anchor)>, Rig)> {
    let nodes = &document.nodes;
    let parents = parents(document)?;
    let order = descend(document, roots(document, &parents)?);
    let carries = |index: usize| nodes[index].mesh.or(nodes[index].camera).or(nodes[index].light()).is_some();

    // A branch that carries nothing, such as a skeleton, is not worth posing.
    let mut wanted = vec![false; nodes.len()];
    for &index in order.iter().rev() {
        wanted[index] |= carries(index);
        if let Some(parent) = parents[index] {
            wanted[parent] |= wanted[index];
        }
    }

    let mut tracks = animation::read(document, source, &wanted)?;
    let mut rig = Rig::default();
    let mut anchors = vec![None; nodes.len()];
    for index in order.into_iter().filter(|&index| wanted[index]) {
        let parent = parents[index].and_then(|parent| anchors[parent]).unwrap_or(Anchor::Still(Pose::IDENTITY));
        anchors[index] = Some(rig.attach(parent, &nodes[index], tracks.remove(&index)).at("nodes", index)?);
    }
    let placed = anchors.into_iter().enumerate().filter_map(|(index, anchor)| Some((index, anchor?)));
    Ok((placed.filter(|&(index, _)| carries(index)).collect(), rig))
}

/// Each node's parent. Refuses nodes that do not form trees.
fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (index, node) in document.nodes.iter().enumerate() {
        for &child in &node.children {
            item(&document.nodes, "nodes", child).at("nodes", index)?;
            if let Some(first) = parents[child].replace(index) {
                let problem = format!("it is a child of nodes[{first}] and again of nodes[{index}]: a cycle or a fork");
                return Err(invalid(problem)).at("nodes", child);
            }
        }
    }
    let mut rooted = vec![false; parents.len()];
    descend(document, parentless(&parents)).into_iter().for_each(|index| rooted[index] = true);
    match rooted.iter().position(|rooted| !rooted) {
        Some(index) => Err(invalid("its ancestors form a cycle")).at("nodes", index),
        None => Ok(parents),
    }
}

fn parentless(parents: &[Option<usize>]) -> Vec<usize> {
    (0..parents.len()).filter(|&index| parents[index].is_none()).collect()
}

/// The roots of the default scene, or else of the first. A file with no scene shows all its nodes.
fn roots(document: &Document, parents: &[Option<usize>]) -> Result<Vec<usize>> {
    if document.scene.is_none() && document.scenes.is_empty() {
        return Ok(parentless(parents));
    }
    let scene = document.scene.unwrap_or(0);
    let mut roots = item(&document.scenes, "scenes", scene).within("scene")?.nodes.clone();
    roots.sort_unstable();
    roots.dedup();
    for &root in &roots {
        let parent = item(parents, "nodes", root).at("scenes", scene)?;
        require(parent.is_none(), "it is a root of the scene, yet has a parent").at("nodes", root)?;
    }
    Ok(roots)
}

/// Appends all descendants to distinct roots, parents first. It ends because no node has two parents.
fn descend(document: &Document, mut order: Vec<usize>) -> Vec<usize> {
    let mut visited = 0;
    while let Some(&index) = order.get(visited) {
        order.extend(&document.nodes[index].children);
        visited += 1;
    }
    order
}
