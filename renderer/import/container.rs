//! From a file's bytes to its JSON, however it was saved.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use super::bytes::Bytes;
use super::error::{Locate, Problem, Result, invalid, require};

const GLB_HEADER_BYTES: usize = 12;
const GLB_CHUNK_HEADER_BYTES: usize = 8;

/// A file's text, and its binary chunk if it is a `.glb` that has one.
pub(super) fn split(file: Bytes) -> Result<(Bytes, Option<Bytes>)> {
    if file.starts_with(b"glTF") { split_glb(&file).within("GLB header") } else { Ok((file, None)) }
}

fn split_glb(file: &Bytes) -> Result<(Bytes, Option<Bytes>)> {
    // The crate subtracts the header's size from the stated length without checking it.
    let header = file.part(0, GLB_HEADER_BYTES as u64, "file")?;
    if header[4..8] == 1u32.to_le_bytes() {
        return Err(Problem::Unsupported("it needs glTF 1.0, not 2.0".into()).into());
    }
    let length = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
    require(length as usize >= GLB_HEADER_BYTES, "its length is less than a header's")?;
    let file = file.part(0, length.into(), "file")?;
    let glb = gltf::Glb::from_slice(&file).map_err(|error| invalid(error.to_string()))?;
    let chunk =
        |start: usize, data: &[u8]| file.part((start + GLB_CHUNK_HEADER_BYTES) as u64, data.len() as u64, "file");
    let after_text = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES + glb.json.len();
    Ok((chunk(GLB_HEADER_BYTES, &glb.json)?, glb.bin.map(|data| chunk(after_text, &data)).transpose()?))
}

/// Text as UTF-8, from that or from UTF-16 with a byte-order mark. A name in a legacy encoding loses its accents.
pub(super) fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit))).into()
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            // Before it is copied, as it may be any large file.
            require(rest.trim_ascii_start().starts_with(b"{"), describe_other(rest))?;
            String::from_utf8_lossy(rest)
        }
    };
    Ok(text)
}

/// What people most often have in place of a model.
fn describe_other(bytes: &[u8]) -> &'static str {
    match bytes {
        [] => "it is empty",
        _ if bytes.starts_with(b"version https://git-lfs") => "it is a Git LFS pointer: run `git lfs pull`",
        _ if bytes.starts_with(b"PK\x03\x04") => "it is a ZIP archive: unpack it first",
        _ => "it is not a glTF file: it starts with neither a JSON object nor a GLB header",
    }
}

/// Parses JSON in which an integer may be written as `3.0` or `3e0` [glTF 2.0, 2.7].
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let stream = || Deserializer::from_str(text);
    let parsed = serde_path_to_error::deserialize(&mut stream()).or_else(|error| {
        // A tree of values is slow and large, so only such a file gets one.
        let met_a_float = error.inner().to_string().starts_with("invalid type: floating point");
        let Some(Ok(mut tree)) = met_a_float.then(|| Value::deserialize(&mut stream())) else { return Err(error) };
        make_integers(&mut tree);
        serde_path_to_error::deserialize(tree)
    });
    parsed.or_else(|error| {
        let element = if error.path().iter().len() == 0 { "JSON".into() } else { error.path().to_string() };
        Err(error.into_inner()).within(element)
    })
}

/// The parser's limit on nesting bounds the recursion.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(members) => members.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number == f64::from(number as u32)) {
                *value = (whole as u32).into();
            }
        }
    }
}
