//! What outputs may not replace, and what they keep of a file that they do.

use std::collections::BTreeMap;

use super::*;

/// Its scene also names `used.png`, `unused.png` and the missing `absent.png`. Beside it is `sky.exr`.
fn furnished() -> Folder {
    let (folder, mut scene) = (Folder::new(), scene());
    scene["images"] = json!([{"uri": "used.png"}, {"uri": "unused.png"}, {"uri": "absent.png"}]);
    scene["textures"] = json!([{"source": 0}]);
    scene["materials"][0]["occlusionTexture"] = json!({"index": 0});
    folder.write("scene.gltf", scene.to_string());
    for name in ["used.png", "unused.png"] {
        image::RgbImage::new(2, 1).save(folder.path(name)).unwrap();
    }
    image::Rgb32FImage::new(2, 1).save(folder.path("sky.exr")).unwrap();
    fs::create_dir(folder.path("sub")).unwrap();
    folder
}

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, cause: &str) {
    let contents = || {
        let paths = fs::read_dir(folder.0.path()).unwrap().map(|entry| entry.unwrap().path());
        BTreeMap::from_iter(paths.map(|path| (path.clone(), fs::read(path).ok())))
    };
    let before = contents();
    // No frame of this size can be drawn, so the cause shows that none was tried.
    assert_exit(&folder.command(&format!("{line} --size 99999x1")).output().unwrap(), 1, cause);
    assert_eq!(contents(), before, "{line}");
}

#[test]
fn no_command_writes_over_an_input() {
    let folder = furnished();
    folder.draw("bench scene.gltf --frames 1 --warmup 0 --json old.json");
    fs::hard_link(folder.path("used.png"), folder.path("hard.png")).unwrap();
    for line in [
        "render scene.gltf -o used.png",
        "render scene.gltf -o unused.png",
        "render scene.gltf -o absent.png",
        "render scene.gltf -o sub/../used.png",
        "render scene.gltf -o hard.png",
        "render --lights 1 --environment sky.exr -o ./sky.exr",
        "atlas scene.gltf --json scene.gltf",
        "atlas sub/../scene.gltf --json scene.bin",
        "bench scene.gltf --json scene.bin",
        "bench scene.gltf --trace scene.gltf",
        "bench scene.gltf --save-mask used.png",
        "bench scene.gltf --baseline old.json --json old.json",
        "compare scene.gltf -o used.png",
        "compare scene.gltf -o new.png --save-reference unused.png",
        "capture scene.gltf -o scene.gltf",
    ] {
        assert_refused(&folder, line, "it is the input");
    }
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = furnished();
    folder.write("old.json", "earlier");
    fs::hard_link(folder.path("old.json"), folder.path("hard.json")).unwrap();
    for line in [
        "bench scene.gltf --json new.json --trace sub/../new.json",
        "bench scene.gltf --json new.png --trace other.json --save-mask new.png",
        "bench scene.gltf --json old.json --trace hard.json",
        "compare scene.gltf -o new.png --save-reference ./new.png",
    ] {
        assert_refused(&folder, line, "another output goes to the same file");
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = Folder::new();
    folder.write("out.png", "earlier");
    let mut permissions = fs::metadata(folder.path("out.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("out.png"), permissions).unwrap();
    assert_refused(&folder, "render scene.gltf -o out.png", "it is read-only");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn links_hide_nothing_and_stay_links() {
        let folder = furnished();
        for (link, target) in
            [("link.png", "used.png"), ("here", "."), ("dangling.png", "new.png"), ("loop.png", "loop.png")]
        {
            symlink(target, folder.path(link)).unwrap();
        }
        for (line, cause) in [
            ("render scene.gltf -o link.png", "it is the input"),
            ("render scene.gltf -o here/used.png", "it is the input"),
            ("render here/scene.gltf -o absent.png", "it is the input"),
            ("compare scene.gltf -o new.png --save-reference here/new.png", "another output"),
            ("compare scene.gltf -o new.png --save-reference dangling.png", "another output"),
            ("render scene.gltf -o loop.png", "its links form a loop"),
        ] {
            assert_refused(&folder, line, cause);
        }
        folder.draw("render scene.gltf -o dangling.png");
        assert!(folder.path("dangling.png").is_symlink() && !is_blank(&folder.image("new.png")));
    }

    #[test]
    fn a_replaced_file_keeps_its_mode_and_its_owner() {
        let (folder, names) = (Folder::new(), ["private.json", "shared.json", "open.png"]);
        for (name, mode) in names.into_iter().zip([0o600, 0o640, 0o777]) {
            folder.write(name, "earlier");
            fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
        }
        // Only root can do this. For anyone else the file stays their own, and must still be so afterwards.
        _ = chown(folder.path("shared.json"), Some(12), Some(34));
        let access = || {
            names.map(|name| fs::metadata(folder.path(name)).unwrap()).map(|file| (file.mode(), file.uid(), file.gid()))
        };
        let before = access();
        folder.draw(
            "bench scene.gltf --frames 1 --warmup 0 --json private.json --trace shared.json --save-mask open.png",
        );
        assert_eq!(access(), before);
        assert!(names.iter().all(|name| fs::read(folder.path(name)).unwrap() != b"earlier"));
    }

    #[test]
    #[ignore = "needs RenderDoc"]
    fn an_interrupted_capture_leaves_no_folder() {
        let (folder, temporary) = (Folder::new(), TempDir::new().unwrap());
        let mut capture = folder.command("capture -o frame.rdc").env("TMPDIR", temporary.path()).spawn().unwrap();
        let is_ours = |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with(".tmp");
        let has_folder = || temporary.path().read_dir().unwrap().flatten().any(is_ours);
        while !has_folder() {
            assert!(capture.try_wait().unwrap().is_none(), "it ended before it made its folder");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", capture.id())]).status().unwrap().success());
        assert_eq!(capture.wait().unwrap().signal(), Some(libc::SIGTERM));
        assert!(!has_folder() && !folder.path("frame.rdc").exists());
    }
}
