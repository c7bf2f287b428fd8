//! `antumbra devices`.

use super::*;

#[test]
fn devices_lists_one_that_can_be_chosen() {
    let folder = Folder::new();
    let output = folder.command("devices").output().unwrap();
    assert_exit(&output, 0, "");
    let table = String::from_utf8(output.stdout).unwrap();
    let row = table.lines().find(|line| line.ends_with("usable")).unwrap();
    let index = row.split_whitespace().next().unwrap();
    folder.draw(&format!("bench scene.gltf --frames 1 --warmup 0 --device {index} --json report.json"));
    assert!(row.contains(folder.json("report.json")["device"].as_str().unwrap()));
}

/// The loader treats MoltenVK so. This finds the driver's manifest where the tests' scripts or Debian have it.
#[cfg(target_os = "linux")]
#[test]
fn a_portability_driver_is_found_and_draws() {
    let debians = format!("/usr/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    let original = PathBuf::from(std::env::var("VK_DRIVER_FILES").unwrap_or(debians));
    let mut manifest: Value = serde_json::from_slice(&fs::read(&original).unwrap()).unwrap();
    let library = manifest["ICD"]["library_path"].as_str().unwrap().to_owned();
    if library.contains('/') {
        manifest["ICD"]["library_path"] = json!(original.with_file_name("").join(library));
    }
    (manifest["ICD"]["is_portability_driver"], manifest["file_format_version"]) = (json!(true), json!("1.0.1"));
    let folder = Folder::new();
    folder.write("driver.json", manifest.to_string());
    let mut command = folder.command(&format!("render scene.gltf --size {SIDE}x{SIDE} --validate -o out.png"));
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|variable| (variable, folder.path("driver.json"))));
    assert_exit(&command.output().unwrap(), 0, "");
    assert!(!is_blank(&folder.image("out.png")));
}
