//! Which data a URI may name.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::error::{Problem, Result, invalid};
use super::folders::{Folders, Purpose};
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

/// The canonical path that a relative URI names, if it may be read. No file need be there.
pub(super) fn resolve(folders: &Folders, uri: &str, purpose: Purpose) -> Result<PathBuf> {
    if uri.len() > limits::URI_BYTES {
        return Err(Problem::TooLarge(format!("a file's URI may have {} bytes at most", limits::URI_BYTES)).into());
    }
    let is_there = |found: &Result<PathBuf>| found.as_ref().is_ok_and(|path| path.exists());
    let mut found = Vec::from_iter(spellings(uri).map(|path| folders.admit(&spell(folders, &path)?, purpose)));
    found.swap_remove(found.iter().position(is_there).unwrap_or(0))
}

/// The paths on this machine that a URI may mean. One that may not be read is as the URI spells it.
pub(super) fn meanings(folders: &Folders, uri: &str, purpose: Purpose) -> Vec<PathBuf> {
    if is_data(uri) || uri.len() > limits::URI_BYTES {
        return Vec::new();
    }
    if let Some(file) = resolve(folders, uri, purpose).ok().filter(|file| file.exists()) {
        return vec![file];
    }
    spellings(uri).filter_map(|path| spell(folders, &path).ok().or_else(|| local_absolute(&path))).collect()
}

/// Some exporters do not escape a file's name, which may hold a `%` of its own.
fn spellings(uri: &str) -> impl Iterator<Item = Cow<'_, str>> {
    percent_decode_str(uri).decode_utf8().ok().filter(|decoded| decoded != uri).into_iter().chain([uri.into()])
}

fn spell(folders: &Folders, path: &str) -> Result<PathBuf> {
    let relative = PathBuf::from_iter(path.split(SEPARATORS));
    // On Windows, a drive's letter anywhere in it starts the path again.
    let has_drive = matches!(relative.components().next(), Some(Component::Prefix(_)));
    if path.starts_with(SEPARATORS) || has_scheme(path) || has_drive {
        let reason = "network URIs and absolute paths are refused: use a path relative to the model";
        return Err(Problem::Unsupported(reason.into()).into());
    }
    Ok(folders.spell(&relative))
}

/// An absolute path or a `file:` URI, unless it names another host, as two separators do on Windows.
fn local_absolute(path: &str) -> Option<PathBuf> {
    let path = path.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }).unwrap_or(path);
    let is_remote = path.strip_prefix(SEPARATORS).is_some_and(|rest| rest.starts_with(SEPARATORS));
    (Path::new(path).is_absolute() && !is_remote).then(|| path.into())
}

/// Whether it starts with a scheme [RFC 3986, 3.1], as a drive's letter also looks.
fn has_scheme(path: &str) -> bool {
    let is_scheme = |start: &str| start.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    path.split_once(':').is_some_and(|(start, _)| is_scheme(start))
}
