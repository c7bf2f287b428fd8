//! Which data a URI may name.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::error::{Fault, Problem, Result, invalid};
use super::limits;

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes in a data URI.
pub(super) fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (_, payload) = uri.split_once(";base64,").ok_or_else(|| invalid("a data URI must be in base64"))?;
    Ok(BASE64_STANDARD.decode(payload)?)
}

/// The canonical path of the file that a relative URI names, from the model's canonical `folder`.
pub(super) fn resolve(folder: &Path, uri: &str) -> Result<PathBuf> {
    let refuse = |reason: &str| Fault::from(Problem::Unsupported(reason.into()));
    let path = percent_decode_str(uri).decode_utf8().map_err(|_| invalid("its escapes are not UTF-8"))?;
    // Some exporters write Windows separators. A colon marks a scheme or a drive.
    let separators = ['/', '\\'];
    if path.starts_with(separators) || path.contains(':') {
        return Err(refuse("network URIs and absolute paths are refused: use a path relative to the model"));
    }
    let (mut up, mut down) = (0, PathBuf::new());
    for segment in path.split(separators) {
        match segment {
            "" | "." => {}
            ".." => up += usize::from(!down.pop()),
            name => down.push(name),
        }
    }
    let tree = (folder.ancestors().take(limits::FOLDERS_UP + 1).nth(up))
        .ok_or_else(|| refuse("it climbs too far above the model's folder"))?;
    let file = tree.join(down).canonicalize()?;
    if !file.starts_with(tree) {
        return Err(refuse("it follows a link out of the model's folder tree"));
    }
    Ok(file)
}
