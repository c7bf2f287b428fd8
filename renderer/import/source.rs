//! The bytes behind a model: its own file, and the buffers and images that it names, each read once on first use.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::bytes::Bytes;
use super::compressed_view::CompressedView;
use super::document::{Document, extension, item};
use super::error::{Locate, Problem, Result, invalid, require};
use super::folders::{Folders, Purpose};
use super::limits::{self, Budget, Cost, Memory};
use super::{container, uri};

pub(super) struct Source {
    path: PathBuf,
    folders: Folders,
    binary_chunk: Option<Bytes>,
    buffers: HashMap<usize, Bytes>,
    decoded_views: HashMap<usize, Bytes>,
    files: HashMap<PathBuf, Bytes>,
    bytes_read: u64,
    accessors: Budget,
    memory: Memory,
}

impl Source {
    /// Reads a `.gltf` or `.glb` file. Its first bytes decide which it is.
    pub fn open(path: &Path, allowed_folders: &[PathBuf]) -> Result<(Document, Self)> {
        let file = read(path)?;
        let bytes_read = file.len() as u64;
        let (text, binary_chunk) = container::split(file)?;
        let (folders, path) = (Folders::new(path, allowed_folders)?, std::path::absolute(path)?);
        let mut memory = Memory::default();
        memory.reserve(Cost::of_json(&text), bytes_read)?;
        let document = Document::parse(&text)?;
        let accessors = Budget::accessors(document.is_packed());
        let (buffers, decoded_views, files) = Default::default();
        let source = Self { path, folders, binary_chunk, buffers, decoded_views, files, bytes_read, accessors, memory };
        Ok((document, source))
    }

    /// The model's own file, and then each that it names, read or not.
    pub fn files(&self, document: &Document) -> Vec<PathBuf> {
        let named = document.uris().flat_map(|(uri, purpose)| uri::meanings(&self.folders, uri, purpose));
        [self.path.clone()].into_iter().chain(BTreeSet::from_iter(named)).collect()
    }

    /// Whether an image's URI names a place that may be read, and no file is there.
    pub fn lacks_image(&self, uri: &str) -> bool {
        let is_absent = |path: PathBuf| {
            path.metadata().is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
        };
        !uri::is_data(uri) && uri::resolve(&self.folders, uri, Purpose::Image).is_ok_and(is_absent)
    }

    /// The bytes that a URI names.
    pub fn fetch(&mut self, uri: &str, purpose: Purpose) -> Result<Bytes> {
        if uri::is_data(uri) {
            return uri::decode_data(uri).map(Bytes::from).within("data URI");
        }
        self.file(uri, purpose).within(format_args!("\"{uri}\""))
    }

    fn file(&mut self, uri: &str, purpose: Purpose) -> Result<Bytes> {
        let path = uri::resolve(&self.folders, uri, purpose)?;
        if let Some(bytes) = self.files.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = read(&path)?;
        self.bytes_read += bytes.len() as u64;
        self.files.insert(path, bytes.clone());
        Ok(bytes)
    }

    /// A buffer view's bytes, decompressed.
    pub fn view(&mut self, document: &Document, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.decoded_views.get(&index) {
            return Ok(bytes.clone());
        }
        let view = item(&document.buffer_views, "bufferViews", index)?;
        let extensions = view.extensions.as_ref().map(|extensions| &extensions.others);
        for name in ["KHR_meshopt_compression", "EXT_meshopt_compression"] {
            if let Some(compressed) = extension(extensions, name).at("bufferViews", index)? {
                let bytes = self.decompress(document, &compressed).within(name).at("bufferViews", index)?;
                self.decoded_views.insert(index, bytes.clone());
                return Ok(bytes);
            }
        }
        (self.buffer(document, view.buffer.value()))
            .and_then(|buffer| buffer.part(view.byte_offset.unwrap_or_default().0, view.byte_length.0, "buffer"))
            .at("bufferViews", index)
    }

    fn decompress(&mut self, document: &Document, view: &CompressedView) -> Result<Bytes> {
        let encoded = self.buffer(document, view.buffer)?.part(view.byte_offset, view.byte_length, "buffer")?;
        self.reserve_accessor_bytes(view.decoded_bytes())?;
        view.decode(&encoded).map(Bytes::from)
    }

    fn buffer(&mut self, document: &Document, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.buffers.get(&index) {
            return Ok(bytes.clone());
        }
        let buffer = item(&document.buffers, "buffers", index)?;
        let data = match &buffer.uri {
            Some(uri) => self.fetch(uri, Purpose::Buffer),
            None => (self.binary_chunk.clone().filter(|_| index == 0))
                .ok_or_else(|| invalid("it has neither a URI nor a binary chunk")),
        };
        let bytes = data.and_then(|data| data.part(0, buffer.byte_length.0, "data")).at("buffers", index)?;
        self.buffers.insert(index, bytes.clone());
        Ok(bytes)
    }

    /// Accounts for decoded vertices, indices or keys, before they are allocated.
    pub fn reserve_accessor_bytes(&mut self, bytes: u64) -> Result<()> {
        self.accessors.reserve(bytes, self.bytes_read)?;
        self.reserve(Cost::of_accessors(bytes))
    }

    /// Accounts for a part of the model, before it is allocated.
    pub fn reserve(&mut self, cost: Cost) -> Result<()> {
        self.memory.reserve(cost, self.bytes_read)
    }
}

pub(super) fn read(path: &Path) -> Result<Bytes> {
    // A pipe or a device could block, or never end.
    let metadata = path.metadata()?;
    require(metadata.is_file(), "it is not a regular file")?;
    if metadata.len() > limits::FILE_BYTES {
        return Err(Problem::TooLarge("a file must be under 4 GiB".into()).into());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize).map_err(std::io::Error::from)?;
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
