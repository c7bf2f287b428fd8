//! Who may use a file that replaces another.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Makes a new file that nobody may read who could not read the `old` one, even for a moment.
#[cfg(unix)]
pub fn create_like(path: &Path, old: &Metadata) -> io::Result<File> {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let file = File::options().write(true).create_new(true).mode(old.mode() & OWNER).open(path)?;
    // Anyone may choose among their own groups, but only root may give a file away.
    let has_group = fchown(&file, None, Some(old.gid())).is_ok();
    _ = fchown(&file, Some(old.uid()), None);
    // A file system that refuses has no modes to keep.
    _ = file.set_permissions(Permissions::from_mode(mode(old.mode(), has_group)));
    Ok(file)
}

/// Makes a new file, with the access that its folder hands down.
#[cfg(not(unix))]
pub fn create_like(path: &Path, _: &Metadata) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(unix)]
const OWNER: u32 = 0o700;

/// The old mode, less the set-ID bits, which writing clears too. In another group than the old one, the group and
/// everyone else get only what both had.
#[cfg(unix)]
fn mode(old: u32, has_group: bool) -> u32 {
    let shared = old >> 3 & old & 0o7;
    if has_group { old & 0o777 } else { old & OWNER | shared << 3 | shared }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn another_group_gains_nothing() {
        assert_eq!([0o640, 0o664, 0o604].map(|old| mode(old, false)), [0o600, 0o644, 0o600]);
        assert_eq!([0o640, 0o104755].map(|old| mode(old, true)), [0o640, 0o755]);
    }
}
