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
