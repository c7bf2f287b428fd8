//! Which files a model may read, and which it is known to name.

use std::fs;
use std::path::{Path, PathBuf};

use image::ImageFormat;
use serde_json::json;
use tempfile::TempDir;

use super::file::{File, data_uri, first_material, image, write};
use crate::import::{ImportError, LoadOptions, Model, Problem, load_with};
use crate::scene::Scene;

/// A folder in which a model is written as `project/model/model.gltf`.
struct Disk {
    root: PathBuf,
    _folder: TempDir,
}

impl Disk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("project/model")).unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    fn add_image(&self, name: &str) -> PathBuf {
        write(&self.root, name, image(ImageFormat::Png, [1, 2, 3]))
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(name)).unwrap();
    }

    fn load(&self, text: &str, allowed: &[&str]) -> Result<(Scene, Model), ImportError> {
        let allowed = Vec::from_iter(allowed.iter().map(|folder| self.root.join(folder)));
        let (path, mut scene) = (write(&self.root, "project/model/model.gltf", text), Scene::new());
        let model = load_with(path, &mut scene, &LoadOptions { allowed_folders: &allowed, ..Default::default() })?;
        Ok((scene, model))
    }

    /// Loads a model whose base colour is the image at `uri`.
    fn load_image(&self, uri: &str, allowed: &[&str]) -> Result<(Scene, Model), ImportError> {
        let mut file = File::furnished();
        file.json["images"][0] = json!({"uri": uri});
        self.load(&file.gltf(&data_uri(&file.buffer)), allowed)
    }

    #[track_caller]
    fn assert_shows(&self, uri: &str, allowed: &[&str]) {
        assert!(first_material(&self.load_image(uri, allowed).unwrap().0).base_color_texture.is_some(), "{uri}");
    }

    /// Gives the message.
    #[track_caller]
    fn assert_needs(&self, uri: &str, allowed: &[&str], needed: &str) -> String {
        let error = self.load_image(uri, allowed).unwrap_err();
        assert!(matches!(&error.problem, Problem::Outside { folder } if *folder == self.root.join(needed)), "{error}");
        error.to_string()
    }
}

#[test]
fn a_file_outside_needs_the_folder_that_its_error_names() {
    let disk = Disk::new();
    for (uri, file, needed) in [
        ("../a.png", "project/a.png", "project"),
        ("..%2Fb%20c.png", "project/b c.png", "project"),
        ("x\\..\\..\\..\\private\\a.png", "private/a.png", "private"),
        ("../model2/a.png", "project/model2/a.png", "project/model2"),
        ("../textures2/a.png", "project/textures2/a.png", "project/textures2"),
        ("../../textures/a.png", "textures/a.png", "textures"),
        ("../textures/../Other/A.PNG", "project/other/a.png", "project/Other"),
    ] {
        let while_absent = disk.assert_needs(uri, &[], needed);
        disk.add_image(file);
        assert_eq!(disk.assert_needs(uri, &["elsewhere"], needed), while_absent);
        disk.assert_shows(uri, &["elsewhere", needed]);
        disk.assert_shows(uri, &["."]);
    }
}

#[test]
fn a_sibling_named_textures_gives_images_and_nothing_else() {
    let (disk, file) = (Disk::new(), File::triangle());
    disk.add_image("project/TexTures/wood/a.png");
    disk.assert_shows("../TexTures/wood/a.png", &[]);
    disk.assert_shows("../textures/wood/a.png", &[]);
    write(&disk.root, "project/TexTures/data.bin", &file.buffer);
    let error = disk.load(&file.gltf("../TexTures/data.bin"), &[]).unwrap_err();
    assert!(matches!(error.problem, Problem::Outside { .. }), "{error}");
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_that_a_uri_may_not() {
    let disk = Disk::new();
    disk.link("project/textures", "../private");
    disk.link("project/model/file.png", "../../private/a.png");
    disk.link("project/model/folder", disk.root.join("private").to_str().unwrap());
    disk.link("project/model/chain.png", "absent/../folder/a.png");
    let uris = ["../textures/a.png", "file.png", "FILE.PNG", "folder/a.png", "chain.png"];
    let while_absent = uris.map(|uri| disk.assert_needs(uri, &[], "private"));
    disk.add_image("private/a.png");
    assert_eq!(uris.map(|uri| disk.assert_needs(uri, &[], "private")), while_absent);
    uris.iter().for_each(|uri| disk.assert_shows(uri, &["private"]));

    // A link outside is not given away, and serves as a name for its folder.
    disk.link("alias", "private");
    disk.assert_needs("../../alias/a.png", &[], "alias");
    disk.assert_shows("../../alias/a.png", &["alias"]);
    disk.link("private/onward.png", "../secret/a.png");
    disk.assert_needs("../../alias/onward.png", &["alias"], "secret");

    disk.link("loop", "loop");
    disk.assert_needs("../../loop/a.png", &[], "loop");
    disk.link("project/model/loop.png", "loop.png");
    assert!(disk.load_image("loop.png", &[]).unwrap_err().to_string().contains("its links form a loop"));
}

#[test]
fn a_missing_image_is_left_out_but_a_corrupt_one_is_refused() {
    let disk = Disk::new();
    for uri in ["absent.png", "no folder/a.png", "model.gltf/a.png", "../textures/a.png"] {
        let (scene, model) = disk.load_image(uri, &[]).unwrap();
        assert_eq!(model.warnings(), [format!("the image \"{uri}\" is missing, so materials are drawn without it")]);
        assert_eq!(first_material(&scene).textures().map(|slot| slot.is_some()), [false, false, true, false, false]);
    }
    write(&disk.root, "project/model/corrupt.png", "not an image");
    assert_eq!(disk.load_image("corrupt.png", &[]).unwrap_err().element, "images[0], \"corrupt.png\"");
}

#[test]
fn a_missing_image_gives_way_to_its_fallback_and_is_left_out_of_a_bake() {
    let mut file = File::furnished();
    let webp = file.push("images", json!({"uri": "absent.webp"}));
    file.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": webp}});
    let (scene, model) = file.load();
    assert!(first_material(&scene).base_color_texture.is_some() && model.warnings()[0].contains("absent.webp"));

    let mut file = File::rigged();
    file.json["images"][1] = json!({"uri": "absent.png"});
    assert!(file.load().1.warnings().iter().any(|warning| warning.contains("absent.png")));
}

#[test]
fn a_model_lists_every_file_that_it_names() {
    let (disk, mut file) = (Disk::new(), File::triangle());
    write(&disk.root, "project/model/data.bin", &file.buffer);
    disk.add_image("project/model/un used.png");
    let absolute = disk.root.join("absolute.png");
    let uris = ["un%20used.png", "absent.png", "../outside.png", absolute.to_str().unwrap(), "//host/a.png", "data:,"];
    file.json["images"] = uris.map(|uri| json!({"uri": uri})).into();
    file.json["extensions"] = json!({"EXT_lights_ies": {"lights": [{"uri": "lamp.ies"}]}});
    let (_, model) = disk.load(&file.gltf("data.bin"), &[]).unwrap();
    let listed = Vec::from_iter(model.files().iter().map(|path| path.strip_prefix(&disk.root).unwrap()));
    let expected = [
        "project/model/model.gltf",
        "absolute.png",
        "project/model/absent.png",
        "project/model/data.bin",
        "project/model/lamp.ies",
        "project/model/un used.png",
        "project/outside.png",
    ];
    assert_eq!(listed, expected.map(Path::new));
}
