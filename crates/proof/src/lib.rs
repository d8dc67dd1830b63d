//! Proofs of the values of a game, for positions of every size.
//!
//! This crate is internal to [Winnable](https://crates.io/crates/winnable), and any release may
//! change it. Use the `winnable` crate.

mod audit;
mod automatic;
mod automaton;
mod claim;
mod factors;
mod fold;
mod game;
mod kernel;
mod learn;
mod linear;
mod listing;
mod logic;
mod monoid;
mod parametric;
mod period;
mod proof;
mod rays;
mod search;
mod statement;
#[cfg(test)]
mod tests;
mod total;
mod translate;
mod value_automata;
mod winning;
mod work;

pub use automatic::AutomaticProof;
pub use fold::{FoldProof, FoldSearch, SumProof};
pub use listing::{Listing, Naming};
pub use parametric::{ParametricProof, ParametricSearch};
pub use period::{Period, PeriodSearch, read_breaking};
pub use proof::Proof;
pub use rays::{Ray, RayGuess, Rays};
pub use search::ProofSearch;
pub use statement::{Bound, Statement};
pub use total::{Column, Rows, Total};
pub use winning::{WinningMove, WinningMoves, moves_into};
