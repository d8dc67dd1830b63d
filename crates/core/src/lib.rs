//! Limits, values, tables and the engines that solve any [`Game`].
//!
//! This crate is internal to [Winnable](https://crates.io/crates/winnable), and any release may
//! change it. Use the `winnable` crate.

mod budget;
mod engine;
mod error;
mod game;
mod moves;
mod outcome;
mod repetition;
mod source;
mod table;
pub mod text;

pub use budget::{Budget, Limits, Meter, Progress, Reservation, Watcher, format_bytes};
pub use engine::{Engine, Statistics};
pub use error::{Error, ErrorKind, Result, closest};
pub use game::{Expansion, Form, Game, Question};
pub use moves::{Moves, Record};
pub use outcome::{Outcome, Player, Score};
pub use repetition::{Repetition, UniformMoves};
pub use source::{Place, Source};
pub use table::{Table, Zeroed};
