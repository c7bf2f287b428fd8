//! Errors and warnings.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use crate::printable;
use crate::scene::SceneError;

/// Why a file was refused. Its message is one line, in which all that comes from the file is [`printable`].
#[derive(Debug, thiserror::Error)]
#[error("{}: {element}{}{problem}", printable(&path.to_string_lossy()), if element.is_empty() { "" } else { ": " })]
#[non_exhaustive]
pub struct ImportError {
    /// The file given to [`load`](super::load) or [`load_environment`](super::load_environment).
    pub path: PathBuf,
    /// Where in its JSON, such as `meshes[2].primitives[0]`. Empty when the whole file is at fault.
    pub element: String,
    /// What is wrong there.
    pub problem: Problem,
}

/// What is wrong with an element of a glTF file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// A file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The text is not JSON, or not in glTF's shape.
    #[error("{}", printable(&.0.to_string()))]
    Json(serde_json::Error),
    /// A data URI's payload is corrupt.
    #[error(transparent)]
    Base64(#[from] base64::DecodeError),
    /// An image is corrupt.
    #[error("{}", printable(&.0.to_string()))]
    Image(image::ImageError),
    /// A KTX2 image's container is corrupt.
    #[error(transparent)]
    Ktx2(#[from] ktx2::ParseError),
    /// A Draco stream is corrupt.
    #[error("{}", printable(&.0.to_string()))]
    Draco(draco_core::DracoError),
    /// A meshopt stream is corrupt.
    #[error("its compressed data is corrupt ({0})")]
    Meshopt(#[from] meshopt::Error),
    /// A value is one that no scene can hold.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A rule of glTF is broken.
    #[error("{}", printable(.0))]
    Invalid(String),
    /// The file needs a version, an extension or a kind of URI that is not supported.
    #[error("{}", printable(.0))]
    Unsupported(String),
    /// A published limit is passed.
    #[error("{0}")]
    TooLarge(String),
    /// A URI leads out of the folders that the model may read. The refusal is the same whether or not a file is there.
    #[error("it lies outside the model's folder, in {}, which has not been allowed", printable(&folder.to_string_lossy()))]
    #[non_exhaustive]
    Outside {
        /// What to add to [`LoadOptions::allowed_folders`](super::LoadOptions::allowed_folders), if the user agrees.
        folder: PathBuf,
    },
}

/// These causes may quote the file, so they are not given as a `source`, which a host would print as it is.
macro_rules! problem_from {
    ($($variant:ident($cause:ty)),*) => {$(
        impl From<$cause> for Problem {
            fn from(cause: $cause) -> Self {
                Self::$variant(cause)
            }
        }
    )*};
}
problem_from!(Json(serde_json::Error), Image(image::ImageError), Draco(draco_core::DracoError));

/// An [`ImportError`] that has yet to learn its file.
#[derive(Debug)]
pub(super) struct Fault {
    element: String,
    problem: Problem,
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn in_file(self, path: &Path) -> ImportError {
        ImportError { path: path.into(), element: printable(&self.element), problem: self.problem }
    }
}

impl<P: Into<Problem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        Self { element: String::new(), problem: problem.into() }
    }
}

pub(super) fn invalid(rule: impl Into<String>) -> Fault {
    Problem::Invalid(rule.into()).into()
}

/// Refuses with `rule` unless it `holds`.
pub(super) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(rule)) }
}

/// Runs another crate's decoder. If corrupt data makes it panic, that is the file's fault.
pub(super) fn contain<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(invalid("it is too corrupt to decode")))
}

/// Says where an error arose. Calls nest, outermost element first.
pub(super) trait Locate<T>: Sized {
    fn within(self, element: impl Display) -> Result<T>;

    fn at(self, array: &str, index: usize) -> Result<T> {
        self.within(format_args!("{array}[{index}]"))
    }
}

impl<T, E: Into<Fault>> Locate<T> for std::result::Result<T, E> {
    fn within(self, outer: impl Display) -> Result<T> {
        self.map_err(|error| {
            let Fault { element, problem } = error.into();
            Fault {
                element: if element.is_empty() { outer.to_string() } else { format!("{outer}, {element}") },
                problem,
            }
        })
    }
}

/// What a file has that is not drawn as its author meant, each said once.
#[derive(Debug, Default)]
pub(super) struct Warnings(BTreeSet<String>);

impl Warnings {
    pub fn add(&mut self, warning: impl AsRef<str>) {
        self.0.insert(printable(warning.as_ref()));
    }

    pub fn into_vec(self) -> Vec<String> {
        self.0.into_iter().collect()
    }
}
