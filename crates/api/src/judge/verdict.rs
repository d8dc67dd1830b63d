//! The answer to a contest problem, for people and as JSON.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use winnable_core::Outcome;

use super::Question;

/// The judge's answer, with its explanation if that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    answer: String,
    outcome: Outcome,
    #[serde(flatten)]
    explanation: Option<Explanation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Explanation {
    method: &'static str,
    winning_moves: Vec<Move>,
}

impl Verdict {
    pub(super) fn new(answer: String, outcome: Outcome) -> Self {
        Self { answer, outcome, explanation: None }
    }

    pub(super) fn explained(
        self,
        question: &Question,
        method: &'static str,
        moves: impl Iterator<Item = Move>,
    ) -> Self {
        let explain = || Explanation { method, winning_moves: moves.collect() };
        Self { explanation: (question.explain).then(explain), ..self }
    }

    /// The answer as the judge spells it.
    pub fn answer(&self) -> &str {
        &self.answer
    }

    /// The result for the player to move.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// With [`Question::explain`], how the answer was found.
    pub fn method(&self) -> Option<&str> {
        self.explanation.as_ref().map(|explanation| explanation.method)
    }

    /// With [`Question::explain`], every winning move.
    pub fn winning_moves(&self) -> Option<&[Move]> {
        self.explanation.as_ref().map(|explanation| &explanation.winning_moves[..])
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.answer)?;
        let Some(Explanation { method, winning_moves }) = &self.explanation else { return Ok(()) };
        write!(f, "\nmethod: {method}\nwinning moves:")?;
        if winning_moves.is_empty() {
            return f.write_str(" none");
        }
        winning_moves.iter().try_for_each(|winning| write!(f, "\n  {winning}"))
    }
}

/// A move of a contest problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Move {
    /// Take a divisor card of this value.
    Take(u64),
    /// Remove the cards at these places in the deck, counted from 1.
    Remove(usize, usize),
    /// Add any two numbers with the given parities.
    Add {
        /// How many of the two are odd.
        odd: u8,
    },
    /// Multiply any two numbers with the given parities.
    Multiply {
        /// How many of the two are odd.
        odd: u8,
    },
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parity = |is_odd| if is_odd { "odd" } else { "even" };
        match *self {
            Self::Take(value) => write!(f, "take {value}"),
            Self::Remove(a, b) => write!(f, "remove cards {a} and {b}"),
            Self::Add { odd } => write!(f, "{} + {}", parity(odd > 0), parity(odd > 1)),
            Self::Multiply { odd } => write!(f, "{} * {}", parity(odd > 0), parity(odd > 1)),
        }
    }
}

/// An object with a `name`, as every command gives its moves.
impl Serialize for Move {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(1))?;
        match *self {
            Self::Take(value) => object.serialize_entry("name", &value),
            Self::Remove(a, b) => object.serialize_entry("name", &[a, b]),
            _ => object.serialize_entry("name", &self.to_string()),
        }?;
        object.end()
    }
}
