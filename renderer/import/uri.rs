//! Which data a URI may name.

use std::io;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::error::{Fault, Problem, Result, invalid};
use super::limits;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Some exporters write Windows separators.
const SEPARATORS: [char; 2] = ['/', '\\'];

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes in a data URI.
pub(super) fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (_, payload) = uri.split_once(";base64,").ok_or_else(|| invalid("a data URI must be in base64"))?;
    // Some writers escape the payload, or break it into lines.
    let plain = || Vec::from_iter(percent_decode_str(payload).filter(|byte| !byte.is_ascii_whitespace()));
    Ok(BASE64.decode(payload).or_else(|_| BASE64.decode(plain()))?)
}

/// The canonical path of the file that a relative URI names, from the model's canonical `folder`.
pub(super) fn resolve(folder: &Path, uri: &str) -> Result<PathBuf> {
    // Some exporters do not escape a file's name, which may hold a `%` of its own.
    match percent_decode_str(uri).decode_utf8() {
        Ok(path) if path != uri => find(folder, &path).or_else(|fault| find(folder, uri).map_err(|_| fault)),
        _ => find(folder, uri),
    }
}

fn find(folder: &Path, path: &str) -> Result<PathBuf> {
    let refuse = |reason: &str| Fault::from(Problem::Unsupported(reason.into()));
    if path.starts_with(SEPARATORS) || has_scheme(path) {
        return Err(refuse("network URIs and absolute paths are refused: use a path relative to the model"));
    }
    let (mut up, mut down) = (0, Vec::new());
    for segment in path.split(SEPARATORS) {
        match segment {
            "" | "." => {}
            ".." => up += usize::from(down.pop().is_none()),
            name => down.push(name),
        }
    }
    let tree = (folder.ancestors().take(limits::FOLDERS_UP + 1).nth(up))
        .ok_or_else(|| refuse("it climbs too far above the model's folder"))?;
    let file = down.into_iter().try_fold(tree.to_owned(), entry)?.canonicalize()?;
    if !file.starts_with(tree) {
        return Err(refuse("it follows a link out of the model's folder tree"));
    }
    Ok(file)
}

/// Whether it starts with a scheme [RFC 3986, 3.1], as a drive's letter also looks.
fn has_scheme(path: &str) -> bool {
    let is_scheme = |start: &str| start.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    path.split_once(':').is_some_and(|(start, _)| is_scheme(start))
}

/// What a folder holds by a name, or else by that name in another case: a model made on Windows or macOS may rely
/// on their ignoring it.
fn entry(folder: PathBuf, name: &str) -> io::Result<PathBuf> {
    let (exact, lower) = (folder.join(name), name.to_lowercase());
    let Err(absent) = exact.symlink_metadata() else { return Ok(exact) };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let alike = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == lower);
    alike.map(|entry| entry.path()).min().ok_or(absent)
}
