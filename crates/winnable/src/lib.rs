//! An exact solver for two-player games: the winner, the move, and the formula with a proof.
//!
//! ```
//! use winnable::{Limits, Outcome, Question, Rules};
//!
//! let rules = Rules::parse("def moves(n):\n    yield from range(max(n - 3, 0), n)")?;
//! let limits = Limits::default();
//! assert_eq!(rules.solve(&Question::new().set("n", 20), &limits)?.outcome(), Outcome::Loss);
//! assert_eq!(rules.guess(&Question::new(), &limits)?.claim(), Some("loses == (n % 4 == 0)"));
//! # Ok::<(), winnable::Error>(())
//! ```
//!
//! - [`Rules`] answers a [`Question`] about a rules file, which is a few lines of Python.
//! - A [`Solver`] solves a [`Game`] that is written in Rust.
//! - [`judge`], [`graph`] and [`octal`] have tuned solvers for particular games.
//!
//! Every answer prints as the `winnable` command does, and serializes as its JSON.

#![warn(missing_docs)]

mod claims;
#[doc(hidden)]
pub mod cli;
mod csv;
mod error;
mod game;
pub mod graph;
pub mod judge;
mod limits;
mod number;
pub mod octal;
mod plot;
mod question;
mod rules;
mod solve;
mod stress;
mod table;
mod value;

pub use claims::{Certainty, Check, Guess};
pub use error::{Error, Result};
pub use game::{Game, Next, Play, Solver};
pub use limits::Limits;
pub use question::{Backend, Question};
pub use rules::Rules;
pub use solve::{Move, Solution};
pub use table::{Row, Table};
pub use value::Value;
pub use winnable_core::{ErrorKind, Outcome, Player, Score};
pub use winnable_rules::{BigInt, Float};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct ManualExamples;
