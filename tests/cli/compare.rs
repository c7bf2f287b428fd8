//! `antumbra compare`.

use super::*;

#[test]
fn compare_shows_and_scores_the_difference_from_ray_tracing() {
    let folder = Folder::new();
    let printed = folder.draw("compare scene.gltf -o out.png --save-reference truth.png");
    let (panels, truth) = (folder.image("out.png"), folder.image("truth.png").into_luma16());
    assert_eq!((panels.width(), panels.height()), (3 * SIDE, SIDE));
    let (x, y) = SHADOWS[0];
    let share = lux(1, (x, y)) / (lux(0, (x, y)) + lux(1, (x, y)));
    let visibility = |code: u16| f32::from(code - 1) / 65534.0;
    for shown in [grey(&panels, (x, y)), grey(&panels, (SIDE + x, y)), visibility(truth[(x, y)][0])] {
        assert!((shown - share).abs() < 0.005, "{shown}, not {share}");
    }
    assert_eq!(truth[(27, 32)][0], 0, "the plate's silhouette is not scored");

    let mask = folder.render("scene.gltf --show shadow", "mask.png").to_luma32f();
    let scored = truth.iter().zip(mask.iter()).filter(|(code, _)| **code > 0);
    let misses = Vec::from_iter(scored.map(|(&code, ours)| (visibility(code) - ours).abs()));
    let error = 100.0 * misses.iter().sum::<f32>() / misses.len() as f32;
    let words = Vec::from_iter(printed.split_whitespace());
    assert!(words[0] == "error" && (words[1].parse::<f32>().unwrap() - error).abs() < 0.002, "{error}: {printed}");
    folder.assert_fails(&mut folder.command("compare missing.glb -o out.png"), 1, "missing.glb");
}
