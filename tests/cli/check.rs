//! `antumbra check`.

use std::path::Path;

use super::*;

/// The cases that `check` marks with `result`.
fn cases(output: &Output, result: &str) -> Vec<String> {
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines().filter_map(|line| Some(line.split_once(&format!("  {result}"))?.0.trim().into())).collect()
}

/// Runs `check` on a copy of the shaders in which one piece of one file is replaced.
fn check_with_fault(file: &str, right: &str, wrong: &str) -> Output {
    let (folder, root) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for part in ["shaders", "shaders/include"] {
        fs::create_dir(folder.path(part)).unwrap();
        for path in
            fs::read_dir(root.join(part)).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
        {
            fs::write(folder.path(part).join(path.file_name().unwrap()), fs::read(&path).unwrap()).unwrap();
        }
    }
    let text = fs::read_to_string(folder.path(file)).unwrap();
    assert!(text.contains(right), "{file} no longer has {right}");
    folder.write(file, text.replace(right, wrong));
    let output = folder.command("check --shaders shaders").output().unwrap();
    assert_exit(&output, 1, "cases failed");
    output
}

#[test]
fn check_passes_and_prints_what_a_bug_report_needs() {
    let output = Folder::new().command("check --validate").output().unwrap();
    assert_exit(&output, 0, "");
    assert_eq!((cases(&output, "pass").len(), cases(&output, "FAIL").len()), (11, 0));
    let text = String::from_utf8(output.stdout).unwrap();
    for word in [env!("CARGO_PKG_VERSION"), "driver", "Vulkan 1.", "subgroup size", "shadow faces", "penumbra"] {
        assert!(text.contains(word), "{word}: {text}");
    }
}

#[test]
fn check_fails_just_the_cut_out_when_casters_lose_their_holes() {
    let output = check_with_fault("shaders/faces_cutout.frag", "material.shadow_cutoff", "0.0");
    assert_eq!(cases(&output, "FAIL"), ["cut-out"]);
}

#[test]
fn check_fails_when_the_lighting_pass_misreads_a_right_mask() {
    let output = check_with_fault("shaders/lighting.comp", "stored_visibility(pair, points[row].pixel)", "1.0");
    assert_eq!(cases(&output, "FAIL"), ["lighting"]);
}

#[test]
fn check_fails_when_penumbrae_are_too_wide() {
    let output = check_with_fault("shaders/include/taps.glsl", "kernel.axes * offset", "kernel.axes * offset * 2.0");
    assert!(cases(&output, "FAIL").contains(&"soft point light".into()));
}
