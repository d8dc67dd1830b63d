//! Why there is no proof.

use std::fmt;

use winnable_core::{Error, Place};

/// The result of a method that may not apply.
pub type Attempt<T> = Result<T, Stop>;

/// What ended an attempt at a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The method does not apply. Another may.
    Declined(Refusal),
    /// A limit was reached, or the user interrupted.
    Limit(Error),
}

/// A reason, in lower case and with no full stop, and the text that gave rise to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub reason: String,
    pub place: Option<Place>,
    /// Whether the rules themselves can fail there, as opposed to being beyond the prover.
    pub is_fault: bool,
}

impl Refusal {
    pub(crate) fn fault(cause: &str) -> Self {
        Self { reason: format!("the rules can fail here: {cause}"), place: None, is_fault: true }
    }
}

impl Stop {
    pub fn declined(reason: impl Into<String>) -> Self {
        Self::Declined(Refusal { reason: reason.into(), place: None, is_fault: false })
    }

    /// Points a refusal at `place`, unless it already has a nearer one.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        if let Self::Declined(refusal) = &mut self {
            refusal.place.get_or_insert(place);
        }
        self
    }
}

/// An error of the rules prevents a proof, but it may lie far from the position that was asked.
impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        if error.is_limit() {
            return Self::Limit(error);
        }
        Self::Declined(Refusal {
            reason: error.message().into(),
            place: error.place().cloned(),
            is_fault: false,
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}, line {}: ", place.source.name(), place.line())?;
        }
        f.write_str(&self.reason)
    }
}
