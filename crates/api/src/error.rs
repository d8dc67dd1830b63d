//! The public error, which shows only what we promise to keep.

use std::fmt;

use winnable_core::text::printable;
use winnable_core::{ErrorKind, Place};

/// The result of any question.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or a limit. Its `Display` gives the place, the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(#[doc(hidden)] pub winnable_core::Error);

impl Error {
    /// Whether the input is at fault, or which limit was reached.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind()
    }

    /// The cause alone, in one line.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// The line of the source that is at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line()
    }

    /// The text of that line.
    pub fn source_line(&self) -> Option<&str> {
        self.0.place().map(Place::source_line)
    }
}

#[doc(hidden)]
impl From<winnable_core::Error> for Error {
    fn from(error: winnable_core::Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.0.to_string()))
    }
}

impl std::error::Error for Error {}
