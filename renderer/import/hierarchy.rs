//! The tree of nodes. Nothing here recurses, so any depth is safe.

use std::collections::HashMap;

use super::animation::{self, Track};
use super::document::{Document, item};
use super::error::{Locate, Result, Warnings, invalid, require};
use super::rig::{Anchor, Rig};
use super::source::Source;
use super::transform::Pose;

/// The nodes of one scene.
pub(super) struct Hierarchy {
    /// Those that carry a mesh, a light or a camera, ascending.
    pub shown: Vec<usize>,
    /// Where each node is, if it is shown, is a joint of a skin that is, or lies above either.
    pub anchors: Vec<Option<Anchor>>,
    /// The animation of each node's morph weights.
    pub weights: HashMap<usize, Track>,
    pub rig: Rig,
}

/// Places the nodes of `scene`, or of the default one.
pub(super) fn place(
    document: &Document,
    source: &mut Source,
    scene: Option<usize>,
    warnings: &mut Warnings,
) -> Result<Hierarchy> {
    let nodes = &document.nodes;
    let parents = parents(document)?;
    let mut shown = descend(document, roots(document, &parents, scene.or(document.scene))?);
    shown.retain(|&index| nodes[index].mesh.or(nodes[index].camera).or(nodes[index].light()).is_some());
    shown.sort_unstable();

    // Other branches are not worth posing. Joints count even where they lie outside the scene.
    let is_joint = joints(document, &shown)?;
    let mut wanted = is_joint.clone();
    shown.iter().for_each(|&index| wanted[index] = true);
    let order = descend(document, parentless(&parents));
    for &index in order.iter().rev() {
        if let Some(parent) = parents[index] {
            wanted[parent] |= wanted[index];
        }
    }

    let (mut tracks, weights) = animation::read(document, source, &wanted, &is_joint, warnings)?;
    let mut rig = Rig::default();
    let mut anchors = vec![None; nodes.len()];
    for index in order.into_iter().filter(|&index| wanted[index]) {
        let parent = parents[index].and_then(|parent| anchors[parent]).unwrap_or(Anchor::Still(Pose::IDENTITY));
        anchors[index] = Some(rig.attach(parent, &nodes[index], tracks.remove(&index)).at("nodes", index)?);
    }
    Ok(Hierarchy { shown, anchors, weights, rig })
}

/// Whether each node is a joint in the skin of one that is `shown`.
fn joints(document: &Document, shown: &[usize]) -> Result<Vec<bool>> {
    let (mut is_joint, mut seen) = (vec![false; document.nodes.len()], vec![false; document.skins.len()]);
    for (node, skin) in shown.iter().filter_map(|&node| Some((node, document.nodes[node].skin?))) {
        let joints = &item(&document.skins, "skins", skin).at("nodes", node)?.joints;
        if !std::mem::replace(&mut seen[skin], true) {
            for &joint in joints {
                item(&document.nodes, "nodes", joint).at("skins", skin)?;
                is_joint[joint] = true;
            }
        }
    }
    Ok(is_joint)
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

/// The roots of `scene`, or else of the first. A file with no scene shows all its nodes.
fn roots(document: &Document, parents: &[Option<usize>], scene: Option<usize>) -> Result<Vec<usize>> {
    if scene.is_none() && document.scenes.is_empty() {
        return Ok(parentless(parents));
    }
    let scene = scene.unwrap_or(0);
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
